"""Who is in the room, and a piano roll of where each has stood."""

from math import ceil

from rich.cells import set_cell_size
from rich.text import Text

from jamroom.engine.core.events import GENERAL
from jamroom.engine.state import Usage
from jamroom.tui.screens.room.widgets.base import SceneWidget, around, clickable
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, ITALIC, REVERSE
from jamroom.tui.text.prose import hanging
from jamroom.tui.text.safe import fitted, line, safe_line, shorten_middle, spread

MOST_LISTED = 300
DETAILS = (4, 2, 1, 0)  # lines about each seat: the first that fits


def _listed(scene: Scene, participants: list[str]) -> tuple[list[str], int]:
    """Those to list, and the place of the one that must stay in sight."""
    latest = scene.message(scene.messages - 1)
    focus = scene.viewpoint.viewer or scene.playback.thinking or (latest.author if latest else "")
    listed = participants[:MOST_LISTED]
    return listed, listed.index(focus) if focus in listed else 0


def _label(scene: Scene, who: str, number: int, width: int) -> Text:
    colours, floor = scene.colours, scene.state.floor
    latest = scene.message(scene.messages - 1)
    speaking = any(
        turn is not None and turn.tick == scene.tick and name == who
        for turn, name in ((floor, floor and floor.agent), (latest, latest and latest.author))
    )
    is_away = who in scene.roster.away
    style = colours.faint + ITALIC if is_away else colours.name(who, scene.roster)[1]
    thinking = scene.playback.thinking if scene.playback.at_end else None
    mark = "…" if who == thinking else "▸" if speaking and not thinking else " "
    return line(
        (str(number) if number < 10 else " ", colours.faint),
        (mark, colours.accent + BOLD),
        (shorten_middle(who, width - 2), style + REVERSE if who == scene.viewpoint.viewer else style),
    )


def _about(scene: Scene, who: str) -> str:
    agent, usage = scene.roster.agents.get(who), scene.known.usage.get(who)
    if who in scene.roster.away:
        gone = "retired" if who in scene.roster.retired else "not in the room"
        return gone if who in scene.roster.absent else "sits out this stage"
    if usage and (cost := _cost(usage)):
        return cost
    if agent is None:
        return "person" if scene.records.rules else ""
    kind = agent.model or next(iter(agent.kinds), "")
    return " · ".join(filter(None, [kind, agent.role if agent.role != who else ""])) or (
        "scripted" if agent.script else ""
    )


def _desks(scene: Scene, who: str) -> list[str]:
    return [f"#{desk}" for desk, members in scene.roster.desks.items() if desk != GENERAL and who in members]


def _cost(usage: Usage) -> str:
    """Failures, tokens and the mean wait, short enough for the column."""
    tokens = usage.tokens_in + usage.tokens_out
    parts = [f"{usage.failures} failed"] if usage.failures else []
    if tokens:
        parts.append(f"{tokens:,} tok" if tokens < 10_000 else f"{tokens // 1000:,}k tok")
    if usage.millis:
        parts.append(f"{usage.millis / usage.calls / 1000:.1f} s")
    return " · ".join(parts[:2])


class SeatsPanel(SceneWidget):
    def titles(self, scene: Scene) -> tuple[str, str]:
        return "Seats · % of talk", "click to view as"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        listed, focus = _listed(scene, scene.participants)
        lines: list[Text] = []
        for detail in (detail for detail in DETAILS if detail == 0 or 2 * len(listed) <= height):
            seats = [_seat(scene, who, number, width, detail) for number, who in enumerate(listed, 1)]
            lines = [row for seat in seats for row in seat]
            if len(lines) + len(seats) <= height:
                return [row for seat in seats for row in (*seat, Text())]
            if len(lines) <= height:
                break
        return around(lines, focus, height, scene.colours.dim)


def _seat(scene: Scene, who: str, number: int, width: int, detail: int) -> list[Text]:
    colours, share = scene.colours, scene.shares.get(who, 0.0)
    rows = [spread(_label(scene, who, number, width - 4), line((f"{share:.0%}" if share else "", colours.dim)), width)]
    if detail and (about := _about(scene, who)):
        rows += hanging(line("  "), line((about, colours.dim)), width, detail)
    if detail > 1 and (desks := _desks(scene, who)):
        rows += hanging(line("  "), line((" ".join(desks), colours.accent + ITALIC)), width, 1)
    return [clickable(row, "viewer", who) for row in rows]


class VoicesPanel(SceneWidget):
    def titles(self, scene: Scene) -> tuple[str, str]:
        return "Voices", "▲ for  ▼ against"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        listed, _ = _listed(scene, list(scene.roster.agents))
        if 0 < height < len(listed):
            return _side_by_side(scene, listed, width, height)
        labels = [_label(scene, who, number, width * 3 // 5) for number, who in enumerate(listed, 1)]
        label_width = max((label.cell_len for label in labels), default=0)
        length = max(1, width - label_width - 1)
        moments = scene.history[-length:]
        lines = []
        for who, label in zip(listed, labels, strict=True):
            roll = line(*(scene.colours.stance(moment.stances.get(who, 0)) for moment in moments))
            row = line(fitted(label, label_width), " " * (1 + length - len(moments)), roll)
            lines.append(clickable(row, "viewer", who))
        return lines


def _side_by_side(scene: Scene, voices: list[str], width: int, height: int) -> list[Text]:
    """With no row for each voice, only where each stands now, under as much of its name as fits."""
    colours, across = scene.colours, ceil(len(voices) / height)
    cell = max(1, (width + 1) // across)
    cells = []
    for who in voices:
        name = line((set_cell_size(safe_line(who), max(0, cell - 2)), colours.voice(who, scene.roster)))
        stance = colours.stance(scene.now.stances.get(who, 0))
        cells.append(clickable(fitted(line(stance, name), cell), "viewer", who))
    return [line(*cells[first : first + across]) for first in range(0, len(cells), across)]
