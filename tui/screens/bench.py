"""A bench run from the lobby, and the rooms that went wrong, ready to open."""

from time import monotonic

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.geometry import Size
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from jamroom.engine.text.wording import counted
from jamroom.rooms.experiments.bench.chunks import BenchRunner, Cancelled
from jamroom.rooms.experiments.bench.experiment import run_plan
from jamroom.rooms.experiments.bench.plan import plan_for
from jamroom.rooms.experiments.bench.results import Bench
from jamroom.tui.reports.bench import BenchReport
from jamroom.tui.screens.base import BaseApp
from jamroom.tui.screens.room.opening import play
from jamroom.tui.session.launching import RoomRequest
from jamroom.tui.settings.keys import binding, labels
from jamroom.tui.settings.themes import colours_of
from jamroom.tui.text.charts import bar
from jamroom.tui.text.colours import BOLD, ITALIC
from jamroom.tui.text.safe import line
from jamroom.tui.widgets.basic import LIST_FROM, ChoiceList, hints, masthead

PLAYED_ROOMS = 300  # over all arms, so that a first answer comes in seconds
LISTED_SEEDS = 5
REDRAW_SECONDS = 0.1


class BenchFigures(Widget):
    bench: Bench | None = None
    doing = ""
    done = 0.0

    def _lines(self, width: int) -> list[Text]:
        colours = colours_of(self.app)
        if self.bench:
            return BenchReport(self.bench, colours, width).figures()
        progress = line(bar(self.done, max(0, min(60, width - 5)), colours.accent, colours), f" {self.done:.0%}")
        return [line((self.doing, colours.dim + ITALIC)), progress]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Text:
        return Text("\n").join(self._lines(self.size.width))


class BenchScreen(Screen[None]):
    AUTO_FOCUS = "OptionList"
    HORIZONTAL_BREAKPOINTS = [(0, "-tiny"), (LIST_FROM, "-normal")]
    BINDINGS = [
        Binding("plus,equals_sign", "more", show=False),
        Binding("pagedown", "page(1)", show=False, priority=True),
        Binding("pageup", "page(-1)", show=False, priority=True),
        binding("leave", "app.pop_screen"),
        binding("theme", "app.toggle_dark"),
        binding("quit", "app.quit"),
    ]
    app: BaseApp

    def __init__(self, room: str) -> None:
        super().__init__()
        self._room_request = RoomRequest.read(room)
        plan = plan_for(self._room_request.file, self._room_request.options)
        if played := sum(not variant.kernel for variant in plan.variants):
            plan = plan.with_rooms(min(len(plan.seeds), max(1, PLAYED_ROOMS // played)))
        self._plan = plan
        self._runner = BenchRunner()
        self._figures = BenchFigures()
        self._wrong = ChoiceList(classes="box")

    def compose(self) -> ComposeResult:
        self._wrong.border_title = "Went wrong"
        yield Static(id="masthead")
        with Horizontal():
            yield VerticalScroll(self._figures, classes="box", can_focus=False)
            yield self._wrong
        yield Static(id="keys")

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda theme: self._draw())
        self._start()

    def on_unmount(self) -> None:
        self._runner.cancel()

    def _start(self) -> None:
        self._figures.bench, self._figures.done = None, 0.0
        self._figures.doing = f"Running {counted(len(self._plan.seeds) * len(self._plan.variants), 'room')}…"
        self._draw()
        self._run()

    @work(thread=True)
    def _run(self) -> None:
        drawn = monotonic()

        def progress(done: float) -> None:
            nonlocal drawn
            self._figures.done = done
            if monotonic() - drawn > REDRAW_SECONDS:
                drawn = monotonic()
                self.call_later(self._figures.refresh)

        try:
            self._figures.bench = run_plan(self._plan, jobs=1, on_progress=progress, runner=self._runner)
        except Cancelled:
            return
        self.call_later(self._draw)

    def _draw(self) -> None:
        colours, keymap, bench = colours_of(self.app), self.app.keymap, self._figures.bench
        title = "bench: the same seeded rooms under each arm"
        self.query_one("#masthead", Static).update(masthead(title, colours))
        keys = {"↑↓": "choose", "enter": "watch it", "+": "more rooms", "pgdn": "scroll"}
        keys |= {labels("leave", keymap)[0]: "lobby", labels("quit", keymap)[0]: "quit"}
        self.query_one("#keys", Static).update(hints(keys, colours))
        self._figures.refresh(layout=True)

        options = []
        for index, arm in enumerate(bench.arms.values() if bench else ()):
            if arm.watch:
                options.append(Option(line((self._plan.variants[index].name, colours.dim + BOLD)), disabled=True))
                for seed in arm.wrong_seeds[:LISTED_SEEDS]:
                    case = self._plan.case_for(seed)
                    options.append(Option(line(f" case {case.number}" if case else f" seed {seed}"), f"{index} {seed}"))
        chosen = self._wrong.highlighted or 1
        self._wrong.set_options(
            options or [Option(line(("none" if bench else "", colours.dim + ITALIC)), disabled=True)]
        )
        self._wrong.highlighted = chosen if options else None

    def action_more(self) -> None:
        if self._figures.bench:
            self._plan = self._plan.with_rooms(5 * len(self._plan.seeds))
            self._start()

    def action_page(self, direction: int) -> None:
        figures = self.query_one(VerticalScroll)
        figures.scroll_relative(y=direction * max(1, figures.size.height - 1), animate=False)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        index, seed = map(int, (event.option.id or "").split())
        options = self._plan.variants[index].options_for(self._plan.case_for(seed), seed)
        play(self.app, RoomRequest(self._room_request.source, self._room_request.file, options))
