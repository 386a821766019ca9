"""Export to SVG: the gauges over the whole run, with the phases as bands and the findings and the stop as marks."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from jamroom.engine.log.log import Log
from jamroom.engine.log.readings import GAUGES, Reading, bands, whole_run, with_signal
from jamroom.rooms.export.drawing import AMBER, BLUE, GREY, MARGIN, PALE, RED, Canvas, Scale, label, text_width
from jamroom.rooms.export.wording import facts

WIDTH, PLOT_LEFT, MARKS_TOP = 900, 160, 72
LINE_HEIGHT, GAUGE_HEIGHT, GAUGE_GAP = 18, 62, 22
MOST_BANDS, MOST_FINDINGS = 200, 6


def export(log: Log) -> Iterator[tuple[int, str]]:
    run, findings = whole_run(log, log.ticks), log.findings[:MOST_FINDINGS]
    names = [name for name in with_signal(run) if name != "cohesion"]  # it is 1 minus tension
    canvas = Canvas(log.head.spec.name or "A room", " · ".join(facts(log)))
    x = Scale(-0.5, log.ticks + 0.5, PLOT_LEFT, WIDTH - MARGIN - 10)
    bands_top = MARKS_TOP + LINE_HEIGHT * len(findings)
    top = bands_top + 30
    bottom = top + len(names) * (GAUGE_HEIGHT + GAUGE_GAP) - 12

    for number, (first, last, name) in enumerate(bands(run)[:MOST_BANDS]):
        left, width = x(first - 0.5), x(last + 0.5) - x(first - 0.5)
        if number % 2:
            canvas.add("rect", x=left, y=bands_top, width=width, height=bottom - bands_top, fill=PALE, opacity=0.7)
        if text_width([name := label(name, 20)], 11) <= width:
            canvas.text(left + width / 2, bands_top + 12, name, "middle", fill=GREY, font_size=11)
    for row, finding in enumerate(findings):
        at, y = x(finding.ticks[0]), MARKS_TOP + LINE_HEIGHT * row
        canvas.line([(at, y), (at, bottom)], AMBER, stroke_dasharray="2 3", opacity=0.6)
        canvas.line([(at - 4, y), (at, y - 4), (at + 4, y), (at, y + 4)], "none", AMBER)
        offset, anchor = (-9, "end") if at > WIDTH * 0.75 else (9, "start")
        canvas.text(at + offset, y, finding.kind, anchor, fill=AMBER)
    if stop := log.head.stop:
        canvas.text(x.end, 26, f"{stop.reason} at tick {stop.tick:,}", "end", font_weight=600, fill=GREY)
    for row, name in enumerate(names):
        _draw_gauge(canvas, name, run, x, top + row * (GAUGE_HEIGHT + GAUGE_GAP))
    canvas.x_axis(x, bottom, x.ticks(10, whole=True), "tick")
    yield log.ticks, canvas.svg(WIDTH, bottom + 56)


def _draw_gauge(canvas: Canvas, name: str, run: Sequence[Reading], x: Scale, top: float) -> None:
    gauge, values = GAUGES[name], [(reading.tick, reading.values().get(name)) for reading in run]
    highest = 1 if gauge.unit == "share" else max(value or 0 for _, value in values) or 1
    y, colour = Scale(0, highest, top + GAUGE_HEIGHT, top), RED if gauge.high_is_bad else BLUE
    canvas.y_axis(x, y, y.ticks(2 if gauge.unit == "share" else 3, whole=gauge.unit == "tokens"))
    title = f"{name}, s" if gauge.unit == "seconds" else name
    canvas.text(MARGIN, top + GAUGE_HEIGHT / 2, title, fill=colour, font_weight=600)
    for _, stretch in groupby(values, lambda pair: pair[1] is None):  # the line breaks where there is no value
        points = [(x(tick), y(value)) for tick, value in stretch if value is not None]
        if len(points) == 1:
            canvas.add("circle", cx=points[0][0], cy=points[0][1], r=2, fill=colour)
        elif points:
            canvas.line([(points[0][0], y(0)), *points, (points[-1][0], y(0))], "none", colour, opacity=0.12)
            canvas.line(points, colour, stroke_width=1.6)
