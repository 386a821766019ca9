"""A sweep of two keys as a table of shades. They are glyphs, so that it reads with no colour too."""

from collections.abc import Iterator

from rich.text import Text

from jamroom.rooms.experiments.bench.measures import Grid, figure, title_of
from jamroom.tui.text.colours import BOLD, Colours
from jamroom.tui.text.prose import wrapped
from jamroom.tui.text.safe import fitted, line

SHADES = "·░▒▓█"
PATCH = 4
LONGEST_VALUE = 24


def heat_maps(grid: Grid, measure: str, colours: Colours, width: int) -> Iterator[Text]:
    (down, rows), (across, columns) = grid.values.items()
    low, high = grid.scale(measure)
    side = min(LONGEST_VALUE, max(line(name).cell_len for name in (down, *rows)))
    figures = max(len(figure(end, measure)) for end in (low, high))
    cell = max(PATCH + 1 + figures, *(min(LONGEST_VALUE, line(name).cell_len) for name in columns))
    abreast = max(1, (width - side) // (cell + 2))

    def shaded(mean: float | None) -> Text:
        if mean is None:
            return fitted(line(("–", colours.dim)), cell)
        shade = SHADES[round((mean - low) / (high - low) * (len(SHADES) - 1))]
        return fitted(line((shade * PATCH, colours.accent), " ", figure(mean, measure).rjust(figures)), cell)

    lowest, highest = figure(low, measure), figure(high, measure)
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
