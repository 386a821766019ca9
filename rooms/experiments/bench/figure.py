"""An experiment as a figure for a report: a curve for one key, a heat map for two, and otherwise a row for each arm."""

from collections.abc import Mapping, Sequence
from math import isfinite, nan
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from jamroom.engine.text.wording import counted, excerpt
from jamroom.rooms.experiments.bench.grid import Grid
from jamroom.rooms.experiments.bench.measures import figure, is_percentage, title_of
from jamroom.rooms.experiments.bench.results import ArmResult, Bench
from jamroom.rooms.experiments.bench.totals import Interval
from jamroom.rooms.export.drawing import BAND, CALM, DIM, HOT, MARK, svg_of
from jamroom.rooms.io.outputs import replacing

SERIES = (CALM, HOT, MARK, "#1a7f5a", "#7a3fb0", "#0f7f94")
DASHES = ("--", ":", "-.")
LONGEST_LABEL = 48


def write_figure(bench: Bench, grid: Grid, measure: str, path: Path, force: bool) -> None:
    svg = svg_of(lambda: _figure(bench, grid, measure))
    with replacing(path, force) as file:
        file.write(svg.encode())


def _figure(bench: Bench, grid: Grid, measure: str) -> Figure:
    drawn = Figure(layout="constrained")
    if len(grid.values) == 1:
        _curves(drawn, grid, measure)
    elif len(grid.values) == 2:
        _heat_maps(drawn, grid, measure)
    else:
        _rows(drawn, bench, measure)
    seeds = f"seeds {bench.seed} to {bench.seed + bench.rooms - 1}"
    drawn.suptitle(
        _label(f"{Path(bench.room).name}: {title_of(measure)}", 80), x=0.01, ha="left", weight="bold", size=11
    )
    drawn.supxlabel(
        f"{counted(bench.rooms, 'room')} each, {seeds}; 95% intervals", x=0.01, ha="left", color=DIM, size=8
    )
    return drawn


def _label(text: str, most: int = LONGEST_LABEL) -> str:
    return "".join(character if character.isprintable() else "\ufffd" for character in excerpt(text, most))


def _spread(arm: ArmResult, measure: str) -> tuple[float, Interval]:
    mean = arm.means().get(measure, nan)
    return mean, arm.intervals.get(measure) or (mean, mean)


def _reaches(spreads: Sequence[tuple[float, Interval]]) -> list[list[float]]:
    return [[max(0, mean - low) for mean, (low, _) in spreads], [max(0, high - mean) for mean, (_, high) in spreads]]


def _rows(drawn: Figure, bench: Bench, measure: str) -> None:
    """Each arm's own figure, and beside it the difference from the baseline, room by room."""
    arms = bench.arms
    compared = {name: arm.differences[measure] for name, arm in arms.items() if measure in arm.differences}
    drawn.set_size_inches(9 if compared else 6, 1.4 + 0.3 * len(arms))
    own, *paired = drawn.subplots(1, 2 if compared else 1, sharey=True, squeeze=False)[0]
    spreads = [_spread(arm, measure) for arm in arms.values()]
    colours = [DIM if name == bench.baseline and compared else CALM for name in arms]
    means = [mean for mean, _ in spreads]
    own.barh(range(len(arms)), means, 0.6, xerr=_reaches(spreads), color=colours, alpha=0.55, capsize=2.5)
    for row, (mean, (_, high)) in enumerate(spreads):
        if isfinite(mean):
            own.annotate(figure(mean, measure), (high, row), (5, 0), textcoords="offset points", va="center", size=8)
    own.set_yticks(range(len(arms)), map(_label, arms))
    own.set(xlabel=_label(title_of(measure)), ylim=(len(arms) - 0.5, -0.5))
    own.margins(x=0.15)
    if is_percentage(measure):
        own.set(xlim=(0, 114), xticks=range(0, 101, 25))
    for axes in paired:
        spreads = [(each.mean, each.interval or (each.mean, each.mean)) for each in compared.values()]
        rows = [row for row, name in enumerate(arms) if name in compared]
        axes.errorbar(
            [mean for mean, _ in spreads], rows, xerr=_reaches(spreads), fmt="o", ms=4, color=CALM, capsize=2.5
        )
        axes.axvline(0, color=DIM, linewidth=0.8)
        axes.set_xlabel(_label(f"difference from {bench.baseline}, on the same rooms", 70))
        axes.tick_params(left=False)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="y", color=BAND)


def _curves(drawn: Figure, grid: Grid, measure: str) -> None:
    """Points are joined only where the values are numbers, since nothing lies between two words."""
    drawn.set_size_inches(7, 4)
    axes, ((key, values),) = drawn.subplots(), grid.values.items()
    numbers = _numbers(values)
    places = dict(sorted(zip(values, numbers or range(len(values)), strict=True), key=lambda pair: pair[1]))
    for index, (name, cells) in enumerate(grid.cells.items()):
        spreads = [_spread(cells[value,], measure) for value in places]
        aside = 0 if numbers else 0.08 * (index - (len(grid.cells) - 1) / 2)
        axes.errorbar(
            [place + aside for place in places.values()], [mean for mean, _ in spreads], _reaches(spreads),
            fmt="o-" if numbers else "o", ms=4, capsize=3, color=SERIES[index % len(SERIES)], label=_label(name),
        )  # fmt: skip
    controls = {name: arm for name, arm in grid.controls.items() if measure in arm.intervals and measure != "turns"}
    for index, (name, arm) in enumerate(controls.items()):
        mean, (low, high) = _spread(arm, measure)
        label = f"{_label(name)} ({figure(low, measure)} to {figure(high, measure)})"
        axes.axhline(mean, color=DIM, linewidth=1, linestyle=DASHES[index % len(DASHES)], label=label)
    if not numbers:
        axes.set_xticks(list(places.values()), [_label(value, 24) for value in places], rotation=30 * (len(places) > 6))
        axes.set_xlim(-0.5, len(places) - 0.5)
    elif all(number.is_integer() for number in numbers):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=_label(key), ylabel=_label(title_of(measure)))
    bottom, top = axes.get_ylim()
    axes.set_ylim((-3, 103) if is_percentage(measure) else (min(0, bottom), top))
    axes.grid(axis="y", color=BAND)
    if len(grid.cells) + len(controls) > 1:
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def _numbers(values: Sequence[str]) -> list[float]:
    try:
        return [float(value) for value in values]
    except ValueError:
        return []


def _heat_maps(drawn: Figure, grid: Grid, measure: str) -> None:
    """One for each arm, on one scale."""
    rows, columns = grid.values.values()
    drawn.set_size_inches(max(5, 2.6 + 1.15 * len(columns)), 0.7 + len(grid.cells) * (0.9 + 0.55 * len(rows)))
    panels = drawn.subplots(len(grid.cells), squeeze=False)[:, 0]
    scale = grid.scale(measure)
    for axes, (name, cells) in zip(panels, grid.cells.items(), strict=True):
        _heat_map(axes, grid, cells, measure, scale)
        axes.set_title(_label(name) if len(panels) > 1 else "", loc="left", size=9)
    drawn.colorbar(panels[0].collections[0], ax=list(panels), label=_label(title_of(measure))).outline.set_visible(
        False
    )


def _heat_map(
    axes: Axes, grid: Grid, cells: Mapping[tuple[str, ...], ArmResult], measure: str, scale: Interval
) -> None:
    (down, rows), (across, columns) = grid.values.items()
    spreads = [[_spread(cells[row, column], measure) for column in columns] for row in rows]
    means = [[mean for mean, _ in row] for row in spreads]
    axes.pcolormesh(means, cmap="Blues", vmin=scale[0], vmax=scale[1], edgecolors="white", linewidth=2)
    for y, row in enumerate(spreads):
        for x, (mean, (low, high)) in enumerate(row):
            if isfinite(mean):
                ink = "white" if mean - scale[0] > 0.55 * (scale[1] - scale[0]) else "black"
                axes.text(x + 0.5, y + 0.4, figure(mean, measure), color=ink, ha="center", va="center", weight="bold")
                interval = f"{figure(low, measure)} to {figure(high, measure)}"
                axes.text(x + 0.5, y + 0.72, interval, color=ink, ha="center", va="center", size=7)
    axes.set_xticks([x + 0.5 for x in range(len(columns))], [_label(value, 16) for value in columns])
    axes.set_yticks([y + 0.5 for y in range(len(rows))], [_label(value, 24) for value in rows])
    axes.set(xlabel=_label(across), ylabel=_label(down), ylim=(len(rows), 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
