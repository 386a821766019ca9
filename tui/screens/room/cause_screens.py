"""The sheets that show a search for a cause as it goes, and a fork beside its original."""

import asyncio
from itertools import groupby, zip_longest
from operator import attrgetter

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen

from jamroom.engine.causes.answer import Answer
from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Message, Stop
from jamroom.engine.core.roster import Roster
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import excerpt
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.why.investigation import Investigation
from jamroom.tui.reports.why import WhyReport
from jamroom.tui.screens.base import BaseApp
from jamroom.tui.screens.sheet import SheetBody
from jamroom.tui.session.playback import Playback
from jamroom.tui.settings.themes import colours_of
from jamroom.tui.text.colours import BOLD, ITALIC, Colours
from jamroom.tui.text.prose import wrapped
from jamroom.tui.text.safe import fitted, line

REDRAW_SECONDS = 0.1
MOST_TICKS = 200  # that are shown side by side
SHOWN_CHARACTERS = 240


class CauseSheet(ModalScreen[Change | None]):
    """Runs a search on another thread. It is dismissed with the fork that shows the cause, if that is asked for."""

    BINDINGS = [Binding("escape,q", "leave", show=False), Binding("enter", "open_fork", show=False)]
    app: BaseApp

    def __init__(self, investigation: Investigation, roster: Roster) -> None:
        super().__init__()
        self._investigation, self._roster = investigation, roster
        self._answer: Answer | None = None
        self._fork: Change | None = None
        self._body = SheetBody(self._lines)

    def compose(self) -> ComposeResult:
        self._body.border_title, self._body.border_subtitle = "Why", "esc stops"
        yield self._body

    def on_mount(self) -> None:
        self.run_worker(self._search())

    def on_unmount(self) -> None:
        self._investigation.stop()

    async def _search(self) -> None:
        timer = self.set_interval(REDRAW_SECONDS, self._body.redraw)
        try:
            self._answer, self._fork = await asyncio.to_thread(self._run)
        except BadInput as error:
            self.app.show_error(error)
            self.dismiss(None)
            return
        timer.stop()
        self._body.border_subtitle = (
            "enter opens that fork beside the original · esc closes" if self._fork else "esc closes"
        )
        self._body.redraw()

    def _run(self) -> tuple[Answer, Change | None]:
        answer = self._investigation.run()
        return answer, self._investigation.experiment.fork_for(answer.cause.changes) if answer.cause else None

    def _lines(self, width: int) -> list[Text]:
        search = self._investigation
        report = WhyReport(search.experiment, self._roster, colours_of(self.app), width)
        if self._answer:
            return list(report.answer(self._answer))
        return list(report.progress(search.progress, search.budget.limit))

    def action_leave(self) -> None:
        """The first press stops the search, and shows what it had learnt."""
        if self._answer:
            self.dismiss(None)
        else:
            self._investigation.stop()

    def action_open_fork(self) -> None:
        if self._fork:
            self.dismiss(self._fork)


class BesideSheet(ModalScreen[None]):
    """A fork and its original from the tick at which they part. It fills in as the fork is played beneath it."""

    DEFAULT_CSS = "BesideSheet SheetBody { max-width: 160; }"
    BINDINGS = [Binding("escape,q,enter", "dismiss", show=False)]

    def __init__(self, original: Log, fork: Playback, tick: int, change: str) -> None:
        super().__init__()
        self._original, self._fork, self._tick, self._change = original, fork, tick, change
        self._body = SheetBody(self._lines)
        self._shown: object = None

    def compose(self) -> ComposeResult:
        self._body.border_title = f"After tick {self._tick:,}"
        self._body.border_subtitle = "↑↓ scroll · enter goes into the fork"
        yield self._body

    def on_mount(self) -> None:
        self.set_interval(REDRAW_SECONDS, self._follow)

    def _follow(self) -> None:
        if (now := (self._fork.log, self._fork.log.appended)) != self._shown:
            self._shown = now
            self._body.redraw()

    def _lines(self, width: int) -> list[Text]:
        colours, logs = colours_of(self.app), (self._original, self._fork.log)
        digits = len(str(self._tick + MOST_TICKS))
        column = (width - digits - 4) // 2

        def row(label: str, sides: list[Text]) -> list[Text]:
            left, right = (wrapped(side, column) for side in sides)
            return [
                line((f"{'' if at else label:>{digits}} ", colours.dim), fitted(a, column), (" │ ", colours.faint), b)
                for at, (a, b) in enumerate(zip_longest(left, right, fillvalue=Text()))
            ]

        rule = line((f"{'─' * (digits + column + 2)}┼{'─' * (column + 1)}", colours.faint))
        lines = row("", [line(("as recorded", BOLD)), line((self._change, colours.accent + BOLD))])
        lines += [*row("", [_outcome(log, colours) for log in logs]), rule]
        said = [_said_by_tick(log, self._tick + 1, colours) for log in logs]
        for tick in sorted(said[0].keys() | said[1].keys()):
            lines += row(str(tick), [side.get(tick, Text()) for side in said])
        return lines


def _outcome(log: Log, colours: Colours) -> Text:
    stop: Stop | None = log.head.stop
    if stop is None:
        return line(("it has not ended", colours.dim + ITALIC))
    correct = log.summary.result.get("correct")
    mark = ("", colours.dim) if correct is None else ("✓ ", colours.good) if correct else ("✗ ", colours.bad)
    return line(mark, (f"{stop.reason}: {stop.detail}", mark[1]))


def _said_by_tick(log: Log, first: int, colours: Colours) -> dict[int, Text]:
    def described(message: Message) -> Text:
        text = excerpt(message.text, SHOWN_CHARACTERS)
        return line(colours.name(message.author, log.head.roster), "  ", (text, colours.dim) if message.tool else text)

    messages = (event for event in log.between(first, first + MOST_TICKS) if type(event) is Message)
    return {tick: Text("\n").join(map(described, own)) for tick, own in groupby(messages, attrgetter("tick"))}
