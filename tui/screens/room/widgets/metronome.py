"""The metronome bar: the beat, the bar, the phase."""

from rich.text import Text

from jamroom.tui.screens.room.widgets.readout import Readout
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD
from jamroom.tui.text.safe import fitted, line

MOST_DRAWN_BEATS = 12


class Metronome(Readout):
    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        look, sync = scene.look, scene.state.metronome
        phases = scene.state.protocol.phases(scene.state)
        if sync.ticks_per_turn > MOST_DRAWN_BEATS:
            beats = line((f"beat {sync.beat + 1}/{sync.ticks_per_turn} ", look.accent))
        else:
            beats = line(
                ("● " * sync.beat, look.dim),
                ("◉ ", look.accent + BOLD),
                ("○ " * (sync.ticks_per_turn - sync.beat - 1), look.faint),
            )
        divider = ("│ ", look.faint)
        if source := scene.log.header.source:
            # The beat is ours, but phases would be invented.
            return [fitted(line(" ", beats, divider, (f"imported from {source.format}", look.dim)), width)]
        head = line(" ", beats, divider, (f"bar {sync.turn + 1}/{sync.turns_per_sprint} ", look.dim), divider)
        tail = line(" ", divider, (phases.note, look.dim)) if phases.note else Text()
        names = [
            line((f"[{name}]", look.accent + BOLD) if index == phases.current else (name, look.dim))
            for index, name in enumerate(phases.names)
        ]
        # Phases furthest from the current one give way first.
        for reach in range(min(len(names), 20), -1, -1):
            first, last = max(0, phases.current - reach), phases.current + reach + 1
            shown = [line(("…", look.faint))] * (first > 0) + names[first:last]
            shown += [line(("…", look.faint))] * (last < len(names))
            whole = line(head, line((" › ", look.faint)).join(shown), tail)
            if whole.cell_len <= width:
                break
        return [fitted(whole, width)]
