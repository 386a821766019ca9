"""Who is in the room, and a piano roll of where each has stood."""

from rich.text import Text

from engine.state import Usage
from tui.look import BOLD, ITALIC, REVERSE
from tui.safe import fitted, line, spread
from tui.scene import Scene
from tui.widgets.readout import Readout, around, clickable

MOST_LISTED = 300


def _listed(scene: Scene, participants: list[str]) -> tuple[list[str], int]:
    """Those to list, and the place of the one that must stay in sight."""
    latest = scene.message(scene.messages - 1)
    focus = scene.viewpoint.viewer or scene.playback.thinking or (latest.author if latest else "")
    listed = participants[:MOST_LISTED]
    return listed, listed.index(focus) if focus in listed else 0


def _label(scene: Scene, who: str, number: int) -> Text:
    look, floor = scene.look, scene.state.floor
    latest = scene.message(scene.messages - 1)
    speaking = any(
        turn is not None and turn.tick == scene.tick and name == who
        for turn, name in ((floor, floor and floor.agent), (latest, latest and latest.author))
    )
    style = look.faint + ITALIC if who in scene.roster.away else look.name(who, scene.roster)[1]
    thinking = scene.playback.thinking if scene.playback.at_end else None
    mark = "…" if who == thinking else "▸" if speaking and not thinking else " "
    return line(
        (str(number) if number < 10 else " ", look.faint),
        (mark, look.accent + BOLD),
        (who, style + REVERSE if who == scene.viewpoint.viewer else style),
    )


def _about(scene: Scene, who: str) -> str:
    agent, usage = scene.roster.agents.get(who), scene.state.usage.get(who)
    if who in scene.roster.away:
        return "retired" if who in scene.roster.retired else "not in the room"
    if usage and (cost := _cost(usage)):
        return cost
    if agent is None:
        return "" if scene.log.header.source else "person"
    kind = agent.model or next(iter(agent.kinds), "")
    return " · ".join(filter(None, [kind, agent.role])) or "scripted" * bool(agent.script)


def _cost(usage: Usage) -> str:
    """Failures, tokens and the mean wait, short enough for the column."""
    tokens = usage.tokens_in + usage.tokens_out
    parts = [f"{usage.failures} failed"] * bool(usage.failures)
    parts += [f"{tokens:,} tok" if tokens < 10_000 else f"{tokens // 1000:,}k tok"] * bool(tokens)
    parts += [f"{usage.millis / usage.calls / 1000:.1f} s"] * bool(usage.millis)
    return " · ".join(parts[:2])


class Seats(Readout):
    def titles(self, scene: Scene) -> tuple[str, str]:
        return "Seats", "click to view as"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        listed, focus = _listed(scene, scene.participants)
        abouts = [_about(scene, who) for who in listed]
        roomy = any(abouts) and (not height or 2 * len(listed) <= height)
        lines = []
        for number, (who, about) in enumerate(zip(listed, abouts, strict=True), 1):
            stance = line(scene.look.stance(scene.now.stances.get(who, 0))) if who in scene.roster.agents else Text()
            rows = [spread(_label(scene, who, number), stance, width)]
            rows += [fitted(line(("  " + about, scene.look.dim)), width)] * roomy
            lines += [clickable(row, "viewer", who) for row in rows]
        return around(lines, focus, height, scene.look.dim)


class Voices(Readout):
    def titles(self, scene: Scene) -> tuple[str, str]:
        return "Voices", "▲ for  ▼ against"

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        listed, focus = _listed(scene, list(scene.roster.agents))
        labels = [_label(scene, who, number) for number, who in enumerate(listed, 1)]
        label_width = min(max((label.cell_len for label in labels), default=0), width * 3 // 5)
        length = max(1, width - label_width - 1)
        moments = scene.history[-length:]
        lines = []
        for who, label in zip(listed, labels, strict=True):
            roll = line(*(scene.look.stance(moment.stances.get(who, 0)) for moment in moments))
            row = line(fitted(label, label_width), " " * (1 + length - len(moments)), roll)
            lines.append(clickable(row, "viewer", who))
        return around(lines, focus, height, scene.look.dim)
