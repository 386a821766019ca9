"""Tabs: a room's desks, with a count of what has not been looked at, or a recorded program's chats."""

from bisect import bisect_left

from rich.text import Text

from jamroom.tui.screens.room.widgets.base import clickable
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, REVERSE
from jamroom.tui.text.safe import fitted, line

MOST_TABS = 30


def desk_tabs(scene: Scene, viewer: str | None, width: int) -> list[Text]:
    colours, chosen = scene.colours, scene.viewpoint.desk
    desks: list[str | None] = [None, *scene.roster.desks]
    if len(desks) < 3:
        return []
    place = desks.index(chosen) if chosen in desks else 0
    first = max(0, place - MOST_TABS // 2)
    tabs = []
    for desk in desks[first : first + MOST_TABS]:
        unread = _unread(scene, desk, viewer) if desk else 0
        label = (
            f" #{desk} " if desk else " all ",
            colours.accent + BOLD + REVERSE if desk == chosen else colours.dim,
        )
        tabs.append(clickable(line(label, (f"({unread:,}) " if unread else "", colours.warn + BOLD)), "desk", desk))
    return [_scrolled_to(place - first, tabs, width)]


def chat_tabs(scene: Scene, width: int) -> list[Text]:
    if scene.chats == 1:
        return []
    colours, chosen = scene.colours, scene.viewpoint.chat or 0
    with_findings = {finding.chat for finding in scene.all_findings}
    first, word = max(0, chosen - MOST_TABS // 2), "chat " if width > 10 * scene.chats + 6 else ""
    tabs = []
    for chat in range(first, min(scene.chats + 1, first + MOST_TABS)):
        label = f" {word or 'chat ' * (chat == 1)}{chat}" if chat else " all"
        style = colours.accent + BOLD + REVERSE if chat == chosen else colours.dim
        mark = ("◆" if chat in with_findings else "", style if chat == chosen else colours.warn)
        tabs.append(clickable(line((label, style), mark, (" ", style)), "chat", chat))
    return [_scrolled_to(chosen - first, tabs, width)]


def _scrolled_to(place: int, tabs: list[Text], width: int) -> Text:
    while place > 0 and sum(tab.cell_len for tab in tabs[: place + 1]) > width - 2:
        tabs, place = tabs[1:], place - 1
    return fitted(line(" ", *tabs), width)


def _unread(scene: Scene, desk: str, viewer: str | None) -> int:
    if scene.viewpoint.desk in (None, desk) or (viewer and viewer not in scene.roster.desks[desk]):
        return 0
    seqs = scene.log.columns.at_desk.get(desk, ())
    return max(0, bisect_left(seqs, scene.messages) - bisect_left(seqs, scene.viewpoint.read_up_to.get(desk, 0)))
