"""The top line: which room this is, and whether it is playing."""

import math

from rich.text import Text

from jamroom.engine.text.words import excerpt
from jamroom.rooms.fork import has_stand_ins
from jamroom.tui.screens.room.widgets.readout import Readout, clickable
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, REVERSE
from jamroom.tui.text.safe import line, spread


class TopBar(Readout):
    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        look, spec, header, playback = scene.look, scene.state.spec, scene.log.header, scene.playback
        about = [header.source.format] if header.source else [spec.protocol, f"seed {spec.seed}"]
        if header.forks:
            about.append(f"fork at {header.forks[-1].tick}{', simulated' * has_stand_ins(scene.log)}")
        left = line(
            (" jamroom ", look.accent + BOLD + REVERSE),
            " ",
            (excerpt(spec.name, max(16, width // 3)), BOLD),
            "  ",
            (" · ".join(about), look.dim),
        )
        tempo = "top tempo" if playback.rushing or playback.bpm == math.inf else f"{playback.bpm:g} bpm"
        found = len(scene.all_findings)
        right = line(
            ("not saved  ", look.bad + BOLD) if playback.unsaved else "",
            clickable(line((f"◆ {found}  " * bool(found), look.warn)), "command", "next_finding"),
            clickable(_status(scene), "command", "play"),
            (f"  {tempo}  ", look.dim),
            (f"tick {scene.tick:,} ", BOLD),
        )
        return [spread(left, right, width)]


def _status(scene: Scene) -> Text:
    look, playback = scene.look, scene.playback
    if playback.progress:
        return line((f"{playback.progress.doing} {playback.progress.done:.0%}", look.warn))
    if playback.your_turn:
        return line((f"your turn ({scene.key('say')})", look.accent + BOLD))
    if playback.waiting:
        return line(("○ quiet", look.warn))
    if playback.playing:
        return line(("► following" if playback.following and playback.at_end else "► playing", look.good))
    if scene.state.stop and playback.at_end:
        return line(("■ stopped", look.dim))
    return line(("‖ paused", look.warn))
