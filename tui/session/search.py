"""Finding a text in the whole log, later ticks too, within what the current pane can show."""

import re
from collections.abc import Iterator

from jamroom.engine.core.events import Message
from jamroom.engine.log.log import Log
from jamroom.engine.visibility.rules import why_hidden
from jamroom.tui.session.rows import PaneRows
from jamroom.tui.session.scene import Scene


def matches(scene: Scene, step: int) -> Iterator[Message | None]:
    """Search forward if `step` is 1, backward if -1, or from the current message itself if 0. It wraps around.

    None comes after each page, so that the caller can break off a long search to answer keys.
    """
    log, viewpoint, viewer = scene.log, scene.viewpoint, scene.viewpoint.viewer
    filtered = PaneRows(log, log.state_at(scene.playback.last_tick), None, viewpoint)

    delivered = log.head.visibility.overrides

    def may_see(message: Message, who: str) -> bool:
        return not why_hidden(message, who) or message.seq in delivered.get(who, ())

    def listed(message: Message) -> bool:
        if message.seq not in filtered or (viewer and not may_see(message, viewer)):
            return False
        if message.tick <= scene.tick or not viewer:
            return not viewer or message.seq in scene.rows(viewer)
        return message.seq in PaneRows(log, log.state_at(message.tick), viewer, viewpoint, log.is_loaded(message.tick))

    here = scene.current or Message(scene.tick, scene.messages - 1, "", "")
    pages = range(len(log.pages.first_ticks))
    onward, backward = pages[log.page_of(here.tick - 1) :], pages[: log.page_of(here.tick) + 1]
    cut = here.seq + 1 if step > 0 else here.seq
    laps = [(onward, range(cut, len(log.messages))), (backward, range(cut))]
    order = -1 if step < 0 else 1
    for numbers, seqs in laps[::order]:
        for number in numbers[::order]:
            for message in _matches_on_page(log, number, viewpoint.search_text)[::order]:
                if message.seq in seqs:
                    yield message if listed(message) else None
            yield None


def _matches_on_page(log: Log, page: int, text: str) -> list[Message]:
    if not log.pages.may_say(page, text):
        return []
    says = re.compile(re.escape(text), re.IGNORECASE).search
    return [event for event in log.pages.page(page) if type(event) is Message and says(event.text)]
