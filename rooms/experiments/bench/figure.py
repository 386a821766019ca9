"""Draws a bench as SVG: curves if it varies one key, heat maps for two, and otherwise a bar for each arm."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle, product
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from jamroom.engine.text.wording import counted
from jamroom.rooms.experiments.bench.measures import Grid, formatted, is_percentage, title_of
from jamroom.rooms.experiments.bench.results import ArmResult, Bench
from jamroom.rooms.export.drawing import AMBER, BLUE, GREY, INK, MARGIN, RED, Canvas, Scale, label, text_width
from jamroom.rooms.io.outputs import replacing

COLOURS = (BLUE, RED, AMBER, "#1a7f5a", "#7a3fb0", "#0f7f94")
DASHES = ("6 4", "2 3", "8 3 2 3")
LIGHTEST, DARKEST = (238, 243, 253), (23, 58, 140)
TOP = 76
ROW_HEIGHT, PANEL_WIDTH, CELL_HEIGHT = 28, 340, 52

Size = tuple[float, float]


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


def write_figure(bench: Bench, grid: Grid, measure: str, path: Path, force: bool) -> None:
    canvas = Canvas(
        f"{Path(bench.room).name}: {title_of(measure)}",
        f"{counted(bench.rooms, 'room')} each, seeds {bench.seed} to {bench.seed + bench.rooms - 1}; 95% intervals",
    )
    if len(grid.values) == 1:
        size = _draw_curves(canvas, grid, measure)
    elif len(grid.values) == 2:
        size = _draw_heat_maps(canvas, grid, measure)
    else:
        size = _draw_bars(canvas, bench, measure)
    with replacing(path, force) as file:
        file.write(canvas.svg(*size).encode())


def _estimate(arm: ArmResult, measure: str) -> Estimate | None:
    mean = arm.means().get(measure)
    return None if mean is None else Estimate(mean, *(arm.intervals.get(measure) or (mean, mean)))


def _scale(estimates: Iterable[Estimate | None], start: float, end: float, percentage: bool = False) -> Scale:
    """A scale that includes zero and every interval."""
    values = [0, 100 * percentage, *(value for estimate in estimates for value in estimate or ())]
    low, high = min(values), max(values)
    return Scale(low, high if low < high else 1, start, end)


def _draw_bars(canvas: Canvas, bench: Bench, measure: str) -> Size:
    """Each arm's own figure, and beside it the paired difference from the baseline."""
    rows = {name: TOP + ROW_HEIGHT * (row + 0.5) for row, name in enumerate(bench.arms)}
    own = {name: _estimate(arm, measure) for name, arm in bench.arms.items()}
    differences = {
        name: Estimate(each.mean, *(each.interval or (each.mean, each.mean)))
        for name, arm in bench.arms.items()
        if (each := arm.differences.get(measure))
    }
    left, bottom = MARGIN + text_width(map(label, rows)) + 10, TOP + ROW_HEIGHT * len(rows) + 4
    x = _scale(own.values(), left, left + PANEL_WIDTH, is_percentage(measure))
    canvas.x_axis(x, bottom, x.ticks(), label(title_of(measure)), grid_from=TOP)
    for name, y in rows.items():
        canvas.text(left - 10, y, label(name), "end")
        if estimate := own[name]:
            start, end = sorted([x(0), x(estimate.mean)])
            colour = GREY if differences and name == bench.baseline else BLUE
            canvas.add("rect", x=start, y=y - 9, width=end - start, height=18, rx=2, fill=colour, opacity=0.45)
            canvas.error_bar((x(estimate.low), y), (x(estimate.high), y), INK)
            canvas.text(max(end, x(estimate.high)) + 7, y, formatted(estimate.mean, measure), font_size=11)
    if differences:
        x = _scale(differences.values(), x.end + 90, x.end + 90 + PANEL_WIDTH)
        title = f"difference from {label(str(bench.baseline), 24)}, on the same rooms"
        canvas.x_axis(x, bottom, x.ticks(), title, grid_from=TOP)
        canvas.line([(x(0), TOP), (x(0), bottom)], GREY)
        for name, (mean, low, high) in differences.items():
            canvas.error_bar((x(low), rows[name]), (x(high), rows[name]), BLUE)
            canvas.add("circle", cx=x(mean), cy=rows[name], r=3.5, fill=BLUE)
            canvas.text(x.end + 56, rows[name], "+" * (mean > 0) + formatted(mean, measure), "end", font_size=11)
    return x.end + 76, bottom + 56


def _draw_curves(canvas: Canvas, grid: Grid, measure: str) -> Size:
    """Points are joined only if the values are numbers, since nothing lies between two words."""
    ((key, values),) = grid.values.items()
    numbers = _as_numbers(values)
    places = dict(sorted(zip(values, numbers or range(len(values)), strict=True), key=lambda pair: pair[1]))
    series = {name: [_estimate(cells[value,], measure) for value in places] for name, cells in grid.cells.items()}
    controls = {
        name: estimate
        for name, arm in grid.controls.items()
        if measure != "turns" and (estimate := _estimate(arm, measure))
    }
    estimates = [*controls.values(), *(estimate for each in series.values() for estimate in each)]
    y = _scale(estimates, TOP + 300, TOP + 24, is_percentage(measure))
    left = MARGIN + text_width(y.ticks().values()) + 8
    if numbers:
        padding = (max(numbers) - min(numbers)) * 0.04
        x = Scale(min(numbers) - padding, max(numbers) + padding, left, left + 520)
        ticks = x.ticks(8, whole=all(number.is_integer() for number in numbers))
    else:
        ticks = {place: label(value, 24) for value, place in places.items()}
        x = Scale(-0.5, len(values) - 0.5, left, left + max(520, len(values) * (text_width(ticks.values()) + 4)))
    canvas.text(MARGIN, TOP + 2, label(title_of(measure)))
    canvas.y_axis(x, y, y.ticks())
    canvas.x_axis(x, y.start + 10, ticks, label(key))

    legend: list[tuple[str, str, str]] = []
    for (name, (mean, low, high)), dashes in zip(controls.items(), cycle(DASHES)):
        canvas.line([(x.start, y(mean)), (x.end, y(mean))], GREY, stroke_dasharray=dashes)
        legend.append((f"{label(name)} ({formatted(low, measure)} to {formatted(high, measure)})", GREY, dashes))
    for index, (name, points) in enumerate(series.items()):
        colour = COLOURS[index % len(COLOURS)]
        shift = 0 if numbers else min(0.08, 0.7 / len(series)) * (index - (len(series) - 1) / 2)
        drawn = [(x(place + shift), each) for place, each in zip(places.values(), points, strict=True) if each]
        if numbers:
            canvas.line([(at, y(each.mean)) for at, each in drawn], colour, stroke_width=2)
        for at, (mean, low, high) in drawn:
            canvas.error_bar((at, y(low)), (at, y(high)), colour)
            canvas.add("circle", cx=at, cy=y(mean), r=4, fill=colour, stroke="white")
        legend.insert(index, (label(name), colour, "none"))
    if len(legend) == 1:
        return x.end + 2 * MARGIN, y.start + 66
    for row, (text, colour, dashes) in enumerate(legend):
        at = y.end + 22 * row
        canvas.line([(x.end + 20, at), (x.end + 44, at)], colour, stroke_width=2, stroke_dasharray=dashes)
        canvas.text(x.end + 52, at, text)
    width = x.end + 52 + text_width(text for text, _, _ in legend) + MARGIN
    return width, max(y.start + 66, y.end + 22 * len(legend))


def _as_numbers(values: Sequence[str]) -> list[float]:
    """Empty unless every value is a finite number."""
    try:
        numbers = [float(value) for value in values]
    except ValueError:
        return []
    return numbers if all(map(isfinite, numbers)) else []


def _draw_heat_maps(canvas: Canvas, grid: Grid, measure: str) -> Size:
    """One map for each arm, all shaded on one scale. Each cell states its figure, so there is no colour key."""
    (row_key, rows), (column_key, columns) = grid.values.items()
    row_names, column_names = [label(row, 24) for row in rows], [label(column, 24) for column in columns]
    left = MARGIN + text_width([label(row_key, 24), *row_names]) + 14
    width, top = max(120, text_width(column_names) + 8), TOP
    for name, cells in grid.cells.items():
        if len(grid.cells) > 1:
            canvas.text(MARGIN, top + 4, label(name), font_weight=600, font_size=14, fill=BLUE)
            top += 18
        canvas.text(left + width * len(columns) / 2, top + 4, label(column_key), "middle", font_weight=600)
        canvas.text(left - 10, top + 24, label(row_key, 24), "end", font_weight=600)
        for column, text in enumerate(column_names):
            canvas.text(left + width * (column + 0.5), top + 24, text, "middle", fill=GREY)
        top += 36
        for row, text in enumerate(row_names):
            canvas.text(left - 10, top + CELL_HEIGHT * (row + 0.5), text, "end", fill=GREY)
        _draw_cells(canvas, grid, cells, measure, left, top, width)
        top += CELL_HEIGHT * len(rows) + MARGIN
    return left + width * len(columns) + MARGIN, top


def _draw_cells(
    canvas: Canvas, grid: Grid, cells: Mapping[tuple[str, ...], ArmResult], measure: str,
    left: float, top: float, width: float,
) -> None:  # fmt: skip
    darkness = Scale(*grid.scale(measure), 0, 1)
    for (row, row_value), (column, column_value) in product(*map(enumerate, grid.values.values())):
        if estimate := _estimate(cells[row_value, column_value], measure):
            x, y, shade = left + width * column, top + CELL_HEIGHT * row, min(1, max(0, darkness(estimate.mean)))
            fill = "#" + "".join(f"{round(a + (b - a) * shade):02x}" for a, b in zip(LIGHTEST, DARKEST, strict=True))
            mean, low, high = (formatted(value, measure) for value in estimate)
            ink = "white" if shade > 0.58 else INK
            canvas.add("rect", x=x + 1, y=y + 1, width=width - 2, height=CELL_HEIGHT - 2, rx=4, fill=fill)
            canvas.text(x + width / 2, y + 19, mean, "middle", fill=ink, font_size=14, font_weight=600)
            canvas.text(x + width / 2, y + 37, f"{low} to {high}", "middle", fill=ink, font_size=10)
