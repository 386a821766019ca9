"""A run laid along one line: sparklines, phases, marks and an axis that share the same cells."""

from bisect import bisect_right
from collections.abc import Sequence

from rich.text import Text

from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.readings import GAUGES, Reading, bands
from jamroom.tui.text.charts import shares, sparkline
from jamroom.tui.text.colours import REVERSE, Colours
from jamroom.tui.text.safe import fitted, line

SHORTEST_CUT_NAME = 3  # in fewer cells, letters say more than an ellipsis


class TickScale:
    """Ticks 0 to `last`, spread over so many cells."""

    def __init__(self, last: int, cells: int) -> None:
        self.last, self.cells = last, max(2, cells)

    def cell(self, tick: int) -> int:
        return min(self.cells - 1, round(tick / self.last * (self.cells - 1))) if self.last else 0

    def tick(self, cell: int) -> int:
        return max(0, min(self.last, round(cell / (self.cells - 1) * self.last)))

    def round_ticks(self) -> range:
        """As many as have room for their labels."""
        steps = (step * 10**power for power in range(19) for step in (1, 2, 5))
        step = next(step for step in steps if step * self.cells >= self.last * (len(f"{self.last:,}") + 4))
        return range(0, self.last + 1, step)

    def axis(self, colours: Colours) -> Text:
        text = ""
        for tick in self.round_ticks():
            if self.cell(tick) + len(label := f"{tick:,}") <= self.cells:
                text = text.ljust(self.cell(tick)) + label
        return line((text, colours.dim))

    def gauge(self, name: str, run: Sequence[Reading], whole_run: bool, colours: Colours) -> Text:
        ticks = [reading.tick for reading in run]
        shown = (run[max(0, bisect_right(ticks, self.tick(cell)) - 1)] for cell in range(self.cells))
        values = shares(name, [reading.values(whole_run).get(name) for reading in shown])
        return line((sparkline(values), colours.warn if GAUGES[name].high_is_bad else colours.accent))

    def phases(self, run: Sequence[Reading], colours: Colours) -> Text:
        """Every other band is reversed, so that they stay apart without colour."""
        text = Text()
        stretches = bands(run)
        ends = [self.cell(first) for first, _, _ in stretches[1:]] + [self.cells]
        for number, ((_, _, name), end) in enumerate(zip(stretches, ends, strict=False)):
            cells = end - text.cell_len
            band = fitted(line(name if cells > SHORTEST_CUT_NAME else name[:cells]), cells)
            band.stylize(colours.dim + REVERSE if number % 2 else colours.dim)
            text.append_text(band)
        return text

    def marks(self, findings: Sequence[Finding], stopped: bool, colours: Colours) -> Text:
        cells = [("─", colours.faint)] * self.cells
        if stopped:
            cells[-1] = "■", colours.dim
        for finding in findings:
            cells[self.cell(finding.ticks[0])] = "◆", colours.warn
        return line(*cells)
