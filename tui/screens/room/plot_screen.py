"""The gauges over the whole run. The chosen one is drawn large, with the messages that moved it; the cursor seeks."""

from bisect import bisect_left, bisect_right
from itertools import groupby

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual_plot import HiResMode, PlotWidget

from jamroom.engine.log.gauge_moves import GaugeMove, movers
from jamroom.engine.log.readings import GAUGES, SAMPLES, Reading, bands, plotted_ticks, readings, whole_run, with_signal
from jamroom.tui.screens.room.widgets.base import clickable
from jamroom.tui.session.scene import Scene
from jamroom.tui.settings.keys import binding
from jamroom.tui.settings.themes import colours_of
from jamroom.tui.text.charts import figure
from jamroom.tui.text.colours import BOLD, ITALIC, REVERSE
from jamroom.tui.text.safe import line
from jamroom.tui.text.tick_scale import TickScale
from jamroom.tui.widgets.basic import DrawnLines, hints, masthead

MARGIN = 17  # cells before the chart's frame, for a gauge's name and value
NEARBY_TICKS = 300  # of a sampled run, in which the movers are looked for
CHART_FROM = 40, 18  # the library fails with no room to draw in
KEYS = {"←→": "seek", "↑↓": "gauge", "n N": "what moved it", "h": "span", "esc": "back, at this tick"}


class PlotScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("up,k", "choose(-1)", show=False),
        Binding("down,j", "choose(1)", show=False),
        Binding("enter", "dismiss", show=False),
        binding("step", "step(1)"),
        binding("back", "step(-1)"),
        binding("start", "seek(0)"),
        binding("end", "seek(-1)"),
        binding("find_next", "mover(True)"),
        binding("find_previous", "mover(False)"),
        binding("gauge_span"),
        *(binding(command, "dismiss") for command in ("plot", "leave", "quit")),
    ]

    def __init__(self, scene: Scene, gauge: str) -> None:
        super().__init__()
        self._playback, self._log, self._whole = scene.playback, scene.log, scene.viewpoint.whole_run
        self._last = min(scene.playback.last_tick, self._log.head.tick)
        self._viewer, self._findings = scene.viewpoint.viewer, scene.all_findings
        self._knowledge = scene.knowledge_at(self._log.state_at(self._last))
        self._run = self._whole_room = whole_run(self._log, self._last)
        if self._knowledge:
            self._run = [reading for stretch in plotted_ticks(self._last) for reading in self._read(*stretch)]
        self._names = with_signal(self._run)
        self._gauge = gauge if gauge in self._names else next(iter(self._names), "")
        self._chart = PlotWidget(allow_pan_and_zoom=False)
        self._chart.can_focus = False
        self._nearby: list[Reading] = []
        self._movers: list[GaugeMove] = []

    def _read(self, first: int, last: int) -> list[Reading]:
        if self._knowledge:
            return list(readings(self._log, self._knowledge.states(first, last), self._knowledge.knows))
        return list(readings(self._log, self._log.states(first, last)))

    def compose(self) -> ComposeResult:
        yield DrawnLines(self._title, "masthead")
        yield DrawnLines(self._phases, "phases")
        yield self._chart
        yield DrawnLines(self._strips, "strips")
        yield DrawnLines(self._moved_by, "movers")
        yield DrawnLines(lambda width, height: [hints(KEYS, colours_of(self.app))], "keys")

    def on_mount(self) -> None:
        self._chart.margin_top, self._chart.margin_bottom, self._chart.margin_left = 0, 1, MARGIN
        self._update()

    def on_resize(self) -> None:
        self._update()

    @property
    def _tick(self) -> int:
        return min(self._playback.tick, self._last)

    def _track(self, width: int) -> TickScale:
        return TickScale(self._last, width - MARGIN - 2)

    def _update(self) -> None:
        self._nearby = self._run
        if len(self._run) <= self._last:
            first, last = max(0, self._tick - NEARBY_TICKS), min(self._last, self._tick + NEARBY_TICKS)
            self._nearby = self._read(first, last)
        self._movers = movers(self._gauge, self._nearby) if self._gauge else []
        fits = self.app.size.width >= CHART_FROM[0] and self.app.size.height >= CHART_FROM[1] + len(self._names) // 2
        self._chart.display = fits and bool(self._gauge and self._last)
        if self._chart.display:
            self._draw_chart()
        self.query(DrawnLines).refresh(layout=True)

    def _draw_chart(self) -> None:
        chart, colours, gauge = self._chart, colours_of(self.app), GAUGES[self._gauge]
        points = [(reading.tick, reading.values(self._whole).get(self._gauge)) for reading in self._run]
        top = 1.0 if gauge.unit == "share" else max(value or 0 for _, value in points) or 1.0
        style = str(colours.warn if gauge.high_is_bad else colours.accent)
        chart.clear()
        for measured, stretch in groupby(points, lambda point: point[1] is not None):
            ticks, values = zip(*stretch, strict=True)
            if measured:
                chart.plot([*ticks, ticks[-1]], [*values, values[-1]], style, HiResMode.BRAILLE)
        chart.add_v_line(self._tick, str(colours.dim))
        chart.set_xlimits(0, self._last)
        chart.set_ylimits(0, top)
        chart.set_xticks(list(self._track(self.app.size.width).round_ticks()))
        chart.set_yticks([0, top])

    def _title(self, width: int, height: int) -> list[Text]:
        span = "from the start" if self._whole else "over the latest ticks"
        span += f", as {self._viewer} knows" if self._knowledge else ""
        return [masthead(f"harmony {span} · tick {self._tick:,} of {self._last:,}", colours_of(self.app))]

    def _phases(self, width: int, height: int) -> list[Text]:
        if not (bands(self._whole_room) and self._log.records.rules):
            return []
        return [line(" " * (MARGIN + 1), self._track(width).phases(self._whole_room, colours_of(self.app)))]

    def _strips(self, width: int, height: int) -> list[Text]:
        colours, track, cell = colours_of(self.app), self._track(width), self._track(width).cell(self._tick)
        now = self._nearby[max(0, bisect_right(self._nearby, self._tick, key=lambda reading: reading.tick) - 1)]
        values, lines = now.values(self._whole), []
        for name in self._names:
            chosen = name == self._gauge
            value = figure(name, values[name]) if name in values else "–"
            label = line((f"{'▸' if chosen else ' '} {name:<10} {value:>4} ", colours.accent + BOLD if chosen else ""))
            strip = track.gauge(name, self._run, self._whole, colours)
            strip.stylize(colours.selected, cell, cell + 1)
            lines.append(line(clickable(label, "gauge", name), strip))
        marks = track.marks(self._findings, self._log.head.stop is not None, colours)
        marks.stylize(colours.accent + REVERSE, cell, cell + 1)
        here = [finding.kind for finding in self._findings if finding.ticks[0] <= self._tick <= finding.ticks[1]]
        if self._log.head.stop and self._tick == self._last:
            here.append(self._log.head.stop.reason)
        return [*lines, line((f"  {here[-1] if here else '':<15.15} ", colours.warn), marks)]

    def _moved_by(self, width: int, height: int) -> list[Text]:
        colours, rows = colours_of(self.app), max(2, self.app.size.height // 7)
        if not self._gauge:
            return [line((" There is nothing to measure yet.", colours.dim + ITALIC))]
        reached = bisect_right(self._movers, self._tick, key=lambda mover: mover.tick)
        first = max(0, min(reached - rows + 1, len(self._movers) - rows))
        lines = [line((f" {GAUGES[self._gauge].meaning}", colours.dim + ITALIC))]
        for mover in self._movers[first : first + rows]:
            style = BOLD if mover.tick == self._tick else "" if mover.tick < self._tick else colours.dim
            lines.append(clickable(line((f" {self._gauge}: ", colours.dim), (mover.words, style)), "tick", mover.tick))
        if not self._movers:
            lines.append(line((" No one message moved it much.", colours.dim)))
        return lines + [Text()] * (1 + rows - len(lines))

    def action_seek(self, tick: int) -> None:
        self._playback.seek(self._last if tick < 0 else min(tick, self._last))
        self._update()

    def action_step(self, by: int) -> None:
        self.action_seek(max(0, self._tick + by * max(1, self._last // SAMPLES)))

    def action_choose(self, by: int) -> None:
        if self._names:
            self._gauge = self._names[(self._names.index(self._gauge) + by) % len(self._names)]
            self._update()

    def action_mover(self, later: bool) -> None:
        if ticks := [mover.tick for mover in self._movers]:
            place = bisect_right(ticks, self._tick) if later else bisect_left(ticks, self._tick) - 1
            self.action_seek(ticks[place % len(ticks)])

    def action_gauge_span(self) -> None:
        self._whole = not self._whole
        self._update()

    def on_click(self, event: events.Click) -> None:
        if "tick" in event.style.meta:
            self.action_seek(event.style.meta["tick"])
            self.dismiss()
        elif "gauge" in event.style.meta:
            self._gauge = event.style.meta["gauge"]
            self._update()
        elif event.screen_x > MARGIN:
            self.action_seek(self._track(self.size.width).tick(event.screen_x - MARGIN - 1))
