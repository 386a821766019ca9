"""The metronome bar: the beat, the bar, the phase."""

from rich.text import Text

from jamroom.tui.screens.room.widgets.readout import Readout
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD
from jamroom.tui.text.safe import fitted, line

MOST_DRAWN_BEATS = 12


class Metronome(Readout):
    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        colours, sync = scene.colours, scene.state.metronome
        phases = scene.state.protocol.phases(scene.state)
        if sync.ticks_per_turn > MOST_DRAWN_BEATS:
            beats = line((f"beat {sync.beat + 1}/{sync.ticks_per_turn} ", colours.accent))
        else:
            beats = line(
                ("● " * sync.beat, colours.dim),
                ("◉ ", colours.accent + BOLD),
                ("○ " * (sync.ticks_per_turn - sync.beat - 1), colours.faint),
            )
        divider = ("│ ", colours.faint)
        if not scene.records.rules:
            # The beat is ours, but phases would be invented.
            return [fitted(line(" ", beats, divider, (scene.records.origin, colours.dim)), width)]
        head = line(" ", beats, divider, (f"bar {sync.turn + 1}/{sync.turns_per_sprint} ", colours.dim), divider)
        tail = line(" ", divider, (phases.note, colours.dim)) if phases.note else Text()
        names = [
            line((f"[{name}]", colours.accent + BOLD) if index == phases.current else (name, colours.dim))
            for index, name in enumerate(phases.names)
        ]
        # Phases furthest from the current one give way first.
        for reach in range(min(len(names), 20), -1, -1):
            first, last = max(0, phases.current - reach), phases.current + reach + 1
            shown = ([line(("…", colours.faint))] if first > 0 else []) + names[first:last]
            if last < len(names):
                shown.append(line(("…", colours.faint)))
            whole = line(head, line((" › ", colours.faint)).join(shown), tail)
            if whole.cell_len <= width:
                break
        return [fitted(whole, width)]
