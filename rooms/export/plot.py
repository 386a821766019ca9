"""Export to SVG: the gauges over the whole run, with the phases as bands and the findings and the stop as marks."""

from collections.abc import Iterator, Sequence
from math import nan

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from jamroom.engine.log.log import Log
from jamroom.engine.log.readings import GAUGES, Reading, bands, whole_run, with_signal
from jamroom.engine.text.wording import excerpt
from jamroom.rooms.export.drawing import BAND, CALM, DIM, HOT, MARK, svg_of
from jamroom.rooms.export.wording import facts

MOST_BANDS, MOST_NAMED_BANDS, MOST_FINDINGS = 200, 16, 6


def export(log: Log) -> Iterator[tuple[int, str]]:
    yield log.ticks, svg_of(lambda: _figure(log))


def _figure(log: Log) -> Figure:
    run = whole_run(log, log.ticks)
    names = [name for name in with_signal(run) if name != "cohesion"]  # which is tension upside down
    heights = [0.3 + 0.17 * min(MOST_FINDINGS, len(log.findings)), *[1.0] * len(names)]
    figure = Figure(figsize=(9, 0.9 + 0.95 * sum(heights)), layout="constrained")
    marks, *rows = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    figure.suptitle(excerpt(" · ".join([log.head.spec.name, *facts(log)]), 130), x=0.01, ha="left", weight="bold")
    _mark(marks, log, run)
    for name, axes in zip(names, rows, strict=True):
        _draw(axes, name, run)
    for axes in rows:
        for first, last, _ in bands(run)[1:MOST_BANDS:2]:
            axes.axvspan(first - 0.5, last + 0.5, color=BAND, linewidth=0, zorder=0)
        for finding in log.findings[:MOST_FINDINGS]:
            axes.axvline(finding.ticks[0], color=MARK, linewidth=0.6, linestyle=":")
    bottom = rows[-1] if rows else marks
    bottom.set(xlabel="tick", xlim=(-0.5, log.ticks + 0.5))
    bottom.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def _draw(axes: Axes, name: str, run: Sequence[Reading]) -> None:
    gauge, ticks = GAUGES[name], [reading.tick for reading in run]
    values = [reading.values().get(name, nan) for reading in run]
    colour = HOT if gauge.high_is_bad else CALM
    axes.plot(ticks, values, color=colour, linewidth=1.4)
    axes.fill_between(ticks, values, color=colour, alpha=0.12, linewidth=0)
    axes.set_ylabel(f"{name}, s" if gauge.unit == "seconds" else name, rotation=0, ha="right", va="center")
    if gauge.unit == "share":
        axes.set(ylim=(0, 1.05), yticks=(0, 0.5, 1))
    else:
        axes.set_ylim(bottom=0)


def _mark(axes: Axes, log: Log, run: Sequence[Reading]) -> None:
    """The top strip: a row for each finding, then the stop and the names of the phases."""
    findings = log.findings[:MOST_FINDINGS]
    axes.set_axis_off()
    axes.set_ylim(-0.5, len(findings) + 1.5)
    for row, finding in enumerate(findings, 1):
        first, late = finding.ticks[0], finding.ticks[0] > log.ticks * 0.8
        label = f"{finding.kind} ◆" if late else f"◆ {finding.kind}"
        axes.text(first, row, label, color=MARK, ha="right" if late else "left", va="center")
    if stop := log.head.stop:
        axes.text(log.ticks, len(findings) + 1, f"{stop.reason} ■", ha="right", va="center", weight="bold")
    if len(phases := bands(run)) <= MOST_NAMED_BANDS:
        for first, last, name in phases:
            if (last - first + 1) * 120 >= len(name[:20]) * (log.ticks + 1):  # it fits in its band
                axes.text((first + last) / 2, 0, excerpt(name, 20), color=DIM, ha="center", va="center", size=8)
