"""The top line: which room this is, and whether it is playing."""

import math

from rich.text import Text

from jamroom.engine.text.wording import excerpt
from jamroom.rooms.experiments.fork import has_stand_ins
from jamroom.tui.screens.room.widgets.base import SceneWidget, clickable
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, REVERSE
from jamroom.tui.text.safe import line, spread


class TopBar(SceneWidget):
    needs_state = False

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        colours, spec, header, playback = scene.colours, scene.state.spec, scene.log.header, scene.playback
        about = (
            [scene.state.stage_spec.protocol, f"seed {spec.seed}"] if scene.records.rules else [scene.records.format]
        )
        if not scene.is_loaded:  # a later stage or a fork may have changed them
            about = []
        if header.forks:
            about.append(f"fork at {header.forks[-1].tick}{', simulated' if has_stand_ins(scene.log) else ''}")
        left = line(
            (" jamroom ", colours.accent + BOLD + REVERSE),
            " ",
            (excerpt(spec.name, max(16, width // 3)), BOLD),
            "  ",
            (" · ".join(about), colours.dim),
        )
        tempo = "top tempo" if playback.rushing or playback.bpm == math.inf else f"{playback.bpm:g} bpm"
        if playback.own_pace and not playback.rushing:
            tempo = "own pace"
        found = len(scene.findings_counted)
        right = line(
            ("not saved  ", colours.bad + BOLD) if playback.unsaved else "",
            clickable(line((f"◆ {found}  " if found else "", colours.warn)), "command", "next_finding"),
            clickable(_status(scene), "command", "play"),
            (f"  {tempo}  ", colours.dim),
            (f"tick {scene.tick:,} ", BOLD),
        )
        return [spread(left, right, width)]


def _status(scene: Scene) -> Text:
    colours, playback = scene.colours, scene.playback
    if playback.progress:
        return line((f"{playback.progress.doing} {playback.progress.done:.0%}", colours.warn))
    if playback.your_turn:
        return line((f"your turn ({scene.key('say')})", colours.accent + BOLD))
    if playback.waiting:
        return line(("○ quiet", colours.warn))
    if playback.playing and playback.recording and playback.at_end:
        return line(("● recording", colours.good))
    if playback.playing:
        return line(("► following" if playback.following and playback.at_end else "► playing", colours.good))
    if scene.state.stop and playback.at_end:
        return line(("■ stopped", colours.dim))
    return line(("‖ paused", colours.warn))
