"""An experiment's results as lines of text, for printing and for the screen."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from jamroom.engine.text.wording import counted
from jamroom.rooms.experiments.bench.measures import Grid, formatted, headline_of, is_percentage, measures_of, title_of
from jamroom.rooms.experiments.bench.results import ArmResult, Bench, PairedDifference
from jamroom.rooms.io.escaping import command_line
from jamroom.tui.text.charts import bar
from jamroom.tui.text.colours import BOLD, Colours
from jamroom.tui.text.prose import hanging, wrapped
from jamroom.tui.text.safe import fitted, line

GAP = "   "
WIDEST_BAR = 40
SHOWN_SEEDS = 5


class BenchReport:
    def __init__(self, bench: Bench, colours: Colours, width: int, measure: str = "", grid: Grid | None = None) -> None:
        self.bench, self.colours, self.width, self.grid = bench, colours, width, grid
        self.measures, self.headline = measures_of(bench), measure or headline_of(bench)
        self.name_width = min(max(line(name).cell_len for name in bench.arms), max(8, width // 2))

    def figures(self) -> list[Text]:
        """Everything but the rooms that went wrong."""
        bench, colours = self.bench, self.colours
        seeds = f"seeds {bench.seed} to {bench.seed + bench.rooms - 1}" if bench.rooms > 1 else f"seed {bench.seed}"
        size, interval = f"{counted(bench.rooms, 'room')} each", "± is a 95% interval"
        if bench.cases:
            size = counted(bench.cases, "case") + (f" × {bench.repeats} repeats" if bench.repeats > 1 else "")
            seeds, interval = f"seeds from {bench.seed}", f"{interval} over cases"
        title = line((bench.room, BOLD), f" · {size}")
        small_print = line((f"{seeds} · {interval}", colours.dim))
        whole = line(title, (" · ", colours.dim), small_print)
        return [
            *([whole] if whole.cell_len <= self.width else [title, small_print]),
            *self._tables(),
            *self._chart(),
            *self._stops(),
            *self._tokens(),
            *self._legend(),
        ]

    def wrong_rooms(self) -> list[Text]:
        """Commands are never wrapped, so that they can be copied."""
        lines = []
        for name, arm in self.bench.arms.items():
            if arm.watch:
                noun, numbers = ("case", arm.wrong_cases) if arm.wrong_cases else ("seed", arm.wrong_seeds)
                shown = list(dict.fromkeys(numbers[:SHOWN_SEEDS]))
                listed = ", ".join(map(str, shown)) + (", …" if arm.wrong > SHOWN_SEEDS else "")
                plural = "s" if len(shown) > 1 else ""
                lines.append(line(self._name(name), f"{GAP}{counted(arm.wrong, 'room')}: {noun}{plural} {listed}"))
                lines.append(line("  ", (arm.watch, self.colours.accent)))
        return [Text(), line(("went wrong", self.colours.dim)), *lines] if lines else []

    def _name(self, name: str) -> Text:
        return fitted(line((name, BOLD)), self.name_width)

    def _tables(self) -> Iterator[Text]:
        """Columns that do not fit go in another table below."""
        arms = self.bench.arms
        names = [line(" " * self.name_width), *map(self._name, arms)]
        rows = names
        for measure in self.measures:
            column = self._column(title_of(measure), [self._cell(arm, measure) for arm in arms.values()])
            if rows is not names and rows[0].cell_len + len(GAP) + column[0].cell_len > self.width:
                yield from (Text(), *rows)
                rows = names
            rows = [line(row, GAP, cell) for row, cell in zip(rows, column, strict=True)]
        yield from (Text(), *rows)

    def _column(self, title: str, cells: Sequence[tuple[str, str]]) -> list[Text]:
        """Means lined up on the right, with their margins beside them."""
        margins = max(len(margin) for _, margin in cells)
        means = max(len(title) - margins, *(len(mean) for mean, _ in cells))
        body = [line(mean.rjust(means), (margin.ljust(margins), self.colours.dim)) for mean, margin in cells]
        return [line((title.rjust(means + margins), self.colours.dim)), *body]

    def _cell(self, arm: ArmResult, measure: str) -> tuple[str, str]:
        if (mean := arm.means().get(measure)) is None:
            return "–", ""
        low, high = arm.intervals[measure] or (mean, mean)
        margin = formatted(max(high - mean, mean - low), measure)
        sign = "−" if high == mean else "+" if low == mean else "±"  # at 100% and at 0% it has one side
        return formatted(mean, measure), f" {sign}{margin}" if margin.strip("0.") else ""

    def _chart(self) -> Iterator[Text]:
        bench, colours, measure = self.bench, self.colours, self.headline
        if len(bench.arms) < 2:
            return
        if self.grid and len(self.grid.values) == 2:
            yield from heat_maps(self.grid, measure, colours, self.width)
            return
        means = {name: arm.means()[measure] for name, arm in bench.arms.items() if measure in arm.intervals}
        top = 100 if is_percentage(measure) else max(0, *means.values()) or 1
        figures = {name: formatted(mean, measure) for name, mean in means.items()}
        verdicts = {name: self._verdict(name, arm.differences.get(measure)) for name, arm in bench.arms.items()}
        figure_width = max(map(len, figures.values()))
        taken = self.name_width + figure_width + max(text.cell_len for text in verdicts.values()) + 2 * len(GAP) + 1
        bar_width = max(0, min(WIDEST_BAR, self.width - taken))
        yield Text()
        same = "cases" if bench.cases else "rooms"
        against = f", against {bench.baseline} on the same {same}" if bench.baseline in means else ""
        yield from wrapped(line((title_of(measure) + against, colours.dim)), self.width)
        for name, mean in means.items():
            colour = colours.dim if name == bench.baseline else colours.accent
            drawn = bar(max(0, mean) / top, bar_width, colour, colours)
            yield line(self._name(name), GAP, drawn, " ", figures[name].rjust(figure_width), GAP, verdicts[name])

    def _verdict(self, name: str, difference: PairedDifference | None) -> Text:
        colours = self.colours
        if difference is None:
            return line(("  baseline" if name == self.bench.baseline else "", colours.dim))
        low, high = difference.interval or (-1, 1)
        glyph, colour = colours.stance(1 if low > 0 else -1 if high < 0 else 0)
        signed = f"{'−' if difference.mean < 0 else '+'}{formatted(abs(difference.mean), self.headline)}"
        below, above = (formatted(abs(end - difference.mean), self.headline) for end in (low, high))
        span = " to ".join(formatted(end, self.headline) for end in (low, high))
        margin = f" ±{above}" if below == above else f" ({span})"
        margin = margin if difference.interval else ""
        clear = low > 0 or high < 0
        return line((f"{glyph} {signed}", colour if clear else colours.dim), (margin, colours.dim))

    def _legend(self) -> Iterator[Text]:
        arms = self.bench.arms
        if len({arm.about for arm in arms.values()}) == len(arms) > 1:
            yield from (Text(), line(("arms", self.colours.dim)))
            for name, arm in arms.items():
                yield from hanging(line(self._name(name), GAP), line(arm.about.partition(". ")[0]), self.width)
        elif len(arms) == 1:
            sweep = command_line(["jamroom", "sweep", self.bench.room])
            advice = f"Nothing to compare it with. For that: {sweep} --vary KEY=A,B"
            yield from (Text(), *wrapped(line((advice, self.colours.dim)), self.width))

    def _tokens(self) -> Iterator[Text]:
        used = {name: arm.tokens for name, arm in self.bench.arms.items() if arm.tokens}
        if used:
            yield from (Text(), line(("tokens", self.colours.dim)))
        for name, tokens in used.items():
            each = f" · {tokens / self.bench.rooms:,.0f} a room"
            yield line(self._name(name), GAP, f"{tokens:,}", (each, self.colours.dim))

    def _stops(self) -> Iterator[Text]:
        played = {name: arm for name, arm in self.bench.arms.items() if arm.engine != "formula"}
        if played:
            yield from (Text(), line(("stops", self.colours.dim)))
        for name, arm in played.items():
            stops = " · ".join(f"{reason} {count:,}" for reason, count in arm.stops.items())
            yield from hanging(line(self._name(name), GAP), line(stops), self.width)


SHADES = "·░▒▓█"
PATCH = 4
LONGEST_VALUE = 24


def heat_maps(grid: Grid, measure: str, colours: Colours, width: int) -> Iterator[Text]:
    (down, rows), (across, columns) = grid.values.items()
    low, high = grid.scale(measure)
    side = min(LONGEST_VALUE, max(line(name).cell_len for name in (down, *rows)))
    figures = max(len(formatted(end, measure)) for end in (low, high))
    cell = max(PATCH + 1 + figures, *(min(LONGEST_VALUE, line(name).cell_len) for name in columns))
    abreast = max(1, (width - side) // (cell + 2))

    def shaded(mean: float | None) -> Text:
        if mean is None:
            return fitted(line(("–", colours.dim)), cell)
        shade = SHADES[round((mean - low) / (high - low) * (len(SHADES) - 1))]
        return fitted(line((shade * PATCH, colours.accent), " ", formatted(mean, measure).rjust(figures)), cell)

    lowest, highest = formatted(low, measure), formatted(high, measure)
    key = line((f" · {lowest} ", colours.dim), (SHADES, colours.accent), (f" {highest}", colours.dim))
    for name, cells in grid.cells.items():
        title = f"{title_of(measure)}{f' of {name}' if len(grid.cells) > 1 else ''}, by {down} and {across}"
        yield from (Text(), *wrapped(line((title, colours.dim), key), width))
        for first in range(0, len(columns), abreast):  # columns that do not fit go in another table below
            shown = columns[first : first + abreast]
            yield line(" " * (side + 2), (across, colours.dim))
            headings = (fitted(line((column, BOLD)), cell) for column in shown)
            yield Text("  ").join([fitted(line((down, colours.dim)), side), *headings])
            for row in rows:
                patches = (shaded(cells[row, column].means().get(measure)) for column in shown)
                yield Text("  ").join([fitted(line((row, BOLD)), side), *patches])
