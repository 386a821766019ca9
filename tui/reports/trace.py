"""A trace as `jamroom trace` prints it."""

from rich.text import Text

from jamroom.engine.log.log import Log
from jamroom.tui.text.colours import PRINTED
from jamroom.tui.text.safe import line
from jamroom.tui.text.tick_scale import TickScale
from jamroom.tui.text.trace_lanes import TraceLanes

NARROWEST_TRACK = 16
MOST_CELLS_A_TICK = 3


def trace_lines(log: Log, text: str, width: int) -> list[Text]:
    lanes = TraceLanes(log, text, PRINTED)
    if not lanes.names:
        return lanes.heading()
    spare = width - lanes.name_width - max(lanes.verdict(who).cell_len for who in lanes.names) - 2
    track = TickScale(log.ticks, min(max(NARROWEST_TRACK, spare), MOST_CELLS_A_TICK * log.ticks + 1))
    rows = [line(lanes.name(who), lanes.drawn(who, track), "  ", lanes.verdict(who)) for who in lanes.names]
    return [*lanes.heading(), Text(), *rows, line(" " * lanes.name_width, track.axis(PRINTED)), lanes.legend()]
