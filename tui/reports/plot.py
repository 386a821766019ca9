"""The gauges over the whole run, small enough for a report."""

from rich.text import Text

from jamroom.engine.log.log import Log
from jamroom.engine.log.readings import GAUGES, bands, whole_run, with_signal
from jamroom.tui.text.charts import figure
from jamroom.tui.text.colours import Colours
from jamroom.tui.text.safe import line
from jamroom.tui.text.tick_scale import TickScale

LABEL_WIDTH = 12
NOTE_WIDTH = 11
MOST_CELLS_A_TICK = 4


def plot_lines(log: Log, colours: Colours, width: int) -> list[Text]:
    run = whole_run(log, log.ticks)
    names = [name for name in with_signal(run) if name != "cohesion"]  # which is tension upside down
    if not names or not log.ticks:
        return []
    track = TickScale(log.ticks, min(width - LABEL_WIDTH - NOTE_WIDTH, MOST_CELLS_A_TICK * log.ticks + 1))

    def row(label: str, text: Text, note: str = "") -> Text:
        return line((label.ljust(LABEL_WIDTH), colours.dim), text, (note, colours.dim))

    lines = []
    if bands(run) and log.records.rules:
        lines.append(row("stage" if log.head.spec.stages else "phase", track.phases(run, colours)))
    for name in names:
        top = max(reading.values().get(name, 0) for reading in run)
        scale = "" if GAUGES[name].unit == "share" else f" top {figure(name, top)}"
        lines.append(row(name, track.gauge(name, run, False, colours), scale))
    marks = track.marks(log.findings, log.head.stop is not None, colours)
    return [*lines, row("", marks), row("tick", track.axis(colours)), Text()]
