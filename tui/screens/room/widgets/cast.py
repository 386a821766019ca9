"""The cast strip: everyone in the room on one line, with who has the floor and where each stands."""

from rich.text import Text

from jamroom.tui.screens.room.widgets.base import SceneWidget, clickable
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, ITALIC, REVERSE, STRIKE, UNDERLINE
from jamroom.tui.text.safe import fitted, line, shorten_middle, spread

MOST_LISTED = 300
LAYOUTS = ((24, False), (24, True), (14, True), (9, True))  # the longest name, and whether to close the gaps


class CastStrip(SceneWidget):
    terms = {
        "cast": "The line of names at the top. A number is the key for that view, and a click does the same.",
        "▲ ▼ …": "For, against, thinking. A lit name has the floor; a dim one lacks the selected message.",
    }

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        listed = scene.participants[:MOST_LISTED]
        for layout in LAYOUTS:
            labels = [_label(scene, who, number, *layout) for number, who in enumerate(listed[:width], 1)]
            if sum(label.cell_len for label in labels) <= width:
                return [_with_legend(scene, line(*labels), width)]
        labels = [_label(scene, who, number, *LAYOUTS[2]) for number, who in enumerate(listed, 1)]
        focus = scene.viewpoint.viewer or _speaker(scene)
        more = clickable(line((f" +{len(scene.participants):,} ", scene.colours.dim)), "command", "details")
        room, first = width - more.cell_len, 0
        place = listed.index(focus) if focus in listed else 0
        while first < place and sum(label.cell_len for label in labels[first : place + 1]) > room:
            first += 1
        shown: list[Text] = []
        for label in labels[first:]:
            if (room := room - label.cell_len) < 0:
                break
            shown.append(label)
        more = clickable(line((f" +{len(scene.participants) - len(shown):,}", scene.colours.dim)), "command", "details")
        return [fitted(line(*shown, more), width)]


def _with_legend(scene: Scene, cast: Text, width: int) -> Text:
    colours = scene.colours
    legend = line(colours.stance(1), (" for  ", colours.dim), colours.stance(-1), (" against ", colours.dim))
    fits = cast.cell_len + legend.cell_len < width
    return spread(cast, legend, width) if fits and any(scene.now.stances.values()) else cast


def _thinking(scene: Scene) -> str | None:
    """Who is working on a reply, unless that reply is private from the viewer."""
    playback = scene.playback
    turn = playback.room and playback.room.asking
    is_private = turn and turn.facts.to and scene.viewpoint.viewer not in (None, turn.agent, *turn.facts.to)
    return playback.thinking if playback.at_end and not is_private else None


def _speaker(scene: Scene) -> str:
    floor = scene.state.floor
    is_private = floor and floor.is_hidden_from(scene.viewpoint.viewer)
    return _thinking(scene) or ("" if is_private else scene.beat(scene.tick).speaker)


def _label(scene: Scene, who: str, number: int, longest: int, tight: bool) -> Text:
    colours, viewer, message = scene.colours, scene.viewpoint.viewer, scene.current
    style = colours.name(who, scene.roster)[1]
    if who in scene.roster.away:
        style = colours.faint + (STRIKE if who in scene.roster.absent else ITALIC)
    elif who == _speaker(scene) and (not viewer or scene.knows(scene.messages - 1)):
        style += REVERSE
    elif message and not viewer and scene.records.views and who != message.author and scene.cause(who, message.seq):
        style = colours.faint
    mark = line(" ")
    if who == _thinking(scene):
        mark = line(("…", colours.accent + BOLD))
    elif stance := scene.now.stances.get(who):
        mark = line(colours.stance(stance))
    key = (f" {number}" if number < 10 else "", style if style.reverse else colours.dim)
    name = (shorten_middle(who, longest), style + UNDERLINE if who == viewer else style)
    gap = line((" ", style if style.reverse else ""))
    end = line(gap, mark, " ") if not tight else gap if mark.plain == " " else mark
    return clickable(line(key, gap, name, end), "viewer", who)
