"""Choosing one of the runs in a file, a folder or an archive."""

from functools import partial

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import OptionList, Static
from textual.worker import get_current_worker

from jamroom.engine.findings.suspect import went_wrong
from jamroom.engine.text.wording import counted
from jamroom.rooms.experiments.survey import Run, Survey, survey
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.reports.runs import run_lines
from jamroom.tui.screens.base import BaseApp
from jamroom.tui.screens.room.screen import RoomScreen
from jamroom.tui.session.playback import Playback
from jamroom.tui.settings.keys import binding, labels
from jamroom.tui.settings.themes import colours_of
from jamroom.tui.text.colours import BOLD
from jamroom.tui.text.safe import fitted, line, safe_line, shorten_middle
from jamroom.tui.widgets.basic import LIST_FROM, ChoiceList, hints, masthead

MOST_LISTED = 2000
FRAME = 5  # columns that the box and its scrollbar take


class _Cancelled(Exception):
    """The reader has left the screen while the runs were being read."""


class RunChooser(Screen[None]):
    AUTO_FOCUS = "OptionList"
    HORIZONTAL_BREAKPOINTS = [(0, "-tiny"), (LIST_FROM, "-narrow")]
    BINDINGS = [
        Binding("escape", "leave", show=False),
        binding("theme", "app.toggle_dark"),
        binding("quit", "app.quit"),
    ]
    app: BaseApp

    def __init__(self, name: str, format: str | None = None) -> None:
        super().__init__()
        self._file, self._format = name, format
        self._survey: Survey | None = None
        self._heading, self._choices, self._about = (
            Static(id="heading"),
            ChoiceList(classes="box"),
            Static(classes="box"),
        )

    def compose(self) -> ComposeResult:
        yield Static(id="masthead")
        yield self._heading
        yield self._choices
        yield self._about
        yield Static(id="keys")

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda theme: self.on_resize())
        self._choices.border_title = "Reading"
        self._read()

    @work(thread=True)
    def _read(self) -> None:
        def report(done: float) -> None:
            if get_current_worker().is_cancelled:
                raise _Cancelled
            self.app.call_from_thread(setattr, self._choices, "border_title", f"Reading {done:.0%}")

        try:
            self._survey = survey([self._file], self._format, 1, report)  # a process must not be forked from a screen
        except _Cancelled:
            return
        self.app.call_from_thread(self.on_resize)

    def on_resize(self) -> None:
        colours, width = colours_of(self.app), max(1, self.size.width - FRAME)
        self.query_one("#masthead", Static).update(masthead(shorten_middle(safe_line(self._file), width - 12), colours))
        keys = {"↑↓": "choose", "enter": "replay", "esc": "come back here"}
        keys |= {labels(command, self.app.keymap)[0]: command for command in ("theme", "quit")}
        self.query_one("#keys", Static).update(hints(keys, colours))
        if self._survey is None:
            return
        runs, unread = self._survey.runs, self._survey.unread
        heading, *rows = (fitted(row, width) for row in run_lines(runs[:MOST_LISTED], colours, width))
        self._heading.update(heading)
        self._choices.border_title = counted(len(runs), "run")
        notes = [f"the first {MOST_LISTED:,} are listed" if len(runs) > MOST_LISTED else ""]
        notes.append(f"{counted(len(unread), 'file')} not read: `jamroom report` says why" if unread else "")
        self._choices.border_subtitle = "; ".join(filter(None, notes))
        chosen = self._choices.highlighted or 0
        self._choices.set_options(rows)
        self._choices.highlighted = chosen if rows else None

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if self._survey:
            lines = self._about_lines(self._survey.runs[event.option_index])
            self._about.update(Text("\n").join(fitted(each, max(1, self.size.width - 4)) for each in lines))

    def _about_lines(self, run: Run) -> list[Text]:
        colours = colours_of(self.app)
        lines = [line((run.title, BOLD), (f"  {run.format} · {counted(run.messages, 'message')}", colours.dim))]
        lines += [line((f"◆ {found.kind} ", colours.warn), found.detail) for found in run.findings[:2]]
        if (suspect := run.suspect) and run.stop and went_wrong(run.stop.reason):
            lines.append(line(("▸ suspect ", colours.accent), f"{suspect.who} at tick {suspect.tick:,}: {suspect.why}"))
        return [*lines, line((run.stop.detail if run.stop else "Its stop is not recorded.", colours.dim))][:4]

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self._survey:
            run = self._survey.runs[event.option_index]
            read = partial(TranscriptReader, run.file, self._format, chat=run.chat)
            self.app.read_then(run.title, read, lambda reader: self.app.push_screen(RoomScreen(Playback(reader))))

    def action_leave(self) -> None:
        if len(self.app.screen_stack) > 2:
            self.app.pop_screen()
