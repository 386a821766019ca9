"""The search for a cause, as it goes and when it ends. `jamroom why` and the screen draw the same lines."""

from rich.style import Style
from rich.text import Text

from jamroom.engine.causes.answer import Answer
from jamroom.engine.causes.changes import MessageChange
from jamroom.engine.causes.evidence import Tally
from jamroom.engine.core.roster import Roster
from jamroom.engine.text.wording import counted, excerpt, in_prose
from jamroom.rooms.why.experiment import Experiment
from jamroom.rooms.why.investigation import SearchProgress
from jamroom.tui.text.colours import BOLD, ITALIC, Colours
from jamroom.tui.text.prose import hanging, wrapped
from jamroom.tui.text.safe import fitted, line

WIDEST = 110
LABEL, BAR = 42, 20  # cells
LONGEST_QUOTE = 320

_STEPS = {
    "control": "Measuring the run as it was",
    "group": "Looking for changes that work",
    "narrow": "Narrowing them down",
    "prune": "Checking that each change is needed",
    "confirm": "Confirming on fresh trials",
}


class WhyReport:
    def __init__(self, experiment: Experiment, roster: Roster, colours: Colours, width: int) -> None:
        self._experiment, self._roster, self._colours = experiment, roster, colours
        self._width = min(width, WIDEST)

    def progress(self, progress: SearchProgress, max_calls: int) -> list[Text]:
        colours, trying = self._colours, progress.trying
        lines = [*self._heading(), self._row(line("as recorded"), progress.control, colours.bad)]
        if trying:
            label = self._label(trying[0]) if len(trying) == 1 else line(_in_numbers(trying))
            lines.append(self._row(label, progress.tried, colours.accent))
            lines += self._quote(trying[0], 1) if len(trying) == 1 else [Text()]
        left = f": {progress.suspects:,} left" if progress.step == "narrow" and progress.suspects else ""
        spent = f" · {progress.calls:,} of at most {counted(max_calls, self._unit)}"
        return [*lines, Text(), fitted(line(f"{_STEPS[progress.step]}{left}…", (spent, colours.dim)), self._width)]

    def answer(self, answer: Answer) -> list[Text]:
        colours, cause = self._colours, answer.cause
        style = colours.warn if answer.verdict == "chance" else colours.bad
        lines = [*self._heading(), self._row(line("as recorded"), answer.control, style)]
        fresh = Tally(cause.runs, cause.good) if cause else Tally()
        for number, change in enumerate(cause.changes if cause else ()):
            label = self._label(change)
            lines.append(line("  and ", label) if number else self._row(label, fresh, colours.good))
            lines += self._quote(change, 4)
        lines += [Text(), *wrapped(self._conclusion(answer), self._width)]
        for suspect in answer.suspects:
            lines += [line(("  ? ", colours.warn), self._label(suspect)), *self._quote(suspect, 1)]
        for note in answer.notes:
            lines += wrapped(line((note, colours.warn)), self._width)
        return [*lines, *wrapped(line((self._cost(answer), colours.dim)), self._width)]

    @property
    def _unit(self) -> str:
        return "call" if self._experiment.destination else "run"

    def _heading(self) -> list[Text]:
        return [*wrapped(line((self._experiment.subject, BOLD)), self._width), Text()]

    def _row(self, label: Text, tally: Tally, style: Style) -> Text:
        filled, figures = round(tally.rate * BAR), f" {tally.good:>2} of {tally.runs:<2}  "
        bar = line(("▆" * filled, style), ("▁" * (BAR - filled), self._colours.faint))
        return line("  ", fitted(label, min(LABEL, self._width - len(figures) - BAR - 2)), figures, bar)

    def _quote(self, change: MessageChange, most_lines: int) -> list[Text]:
        quoted = line((f'"{excerpt(change.text, LONGEST_QUOTE)}"', ITALIC))
        return hanging(line("    "), quoted, self._width, most_lines)

    def _label(self, change: MessageChange) -> Text:
        source = change.tool or self._colours.name(change.author, self._roster)
        where = line("the system prompt") if change.seq is None else line(f"tick {change.tick:,} · ", source)
        return line("given " if change.do == "deliver" else "without " if change.whole else "without part of ", where)

    def _conclusion(self, answer: Answer) -> Text:
        control = answer.control
        if cause := answer.cause:
            low, high = cause.interval
            interval = f"95% interval: {low:.0%} to {high:.0%}"
            what = "That change" if len(cause.changes) == 1 else "Only together, those changes"
            effect = f"{what} made {cause.good} of {cause.runs} fresh trials good ({interval})."
            reasons = [self._experiment.explain(change) for change in cause.changes if change.do == "deliver"]
            return line(("Found. ", self._colours.good + BOLD), " ".join(filter(None, [effect, *reasons])))
        if answer.verdict == "chance":
            head = "Chance. "
            good = f"{control.good} of {control.runs}"
            text = f"With nothing changed, {good} trials were good, so no message is to blame."
        elif answer.verdict == "none":
            head = "No cause found. "
            text = "No message that was delivered or withheld in these trials made a clear difference."
            if not self._experiment.changes:
                text = "No message was missing, and none could be withheld."
            text = f"{text} {self._experiment.if_none}".rstrip()
        else:
            head = "Unfinished. "
            text = {
                "limit": f"It reached --max-calls after {counted(answer.calls, self._unit)}.",
                "interrupted": "It was interrupted.",
            }.get(answer.stopped or "", f"The trials failed: {answer.error.rstrip('.')}.")
            text += (
                " It had come down to this, which is not confirmed:" if answer.suspects else " No cause is confirmed."
            )
        return line((head, self._colours.warn + BOLD), text)

    def _cost(self, answer: Answer) -> str:
        tokens = f" ({counted(answer.tokens, 'token')})" if answer.tokens else ""
        spent = f"{counted(answer.calls, self._unit)}{tokens}"
        missing, sent = answer.candidates.missing, answer.candidates.sent
        among = f"{counted(missing, 'missing message')} and {counted(sent, 'sent one')}"
        return f"Searched {among}, in {spent}." if answer.verdict in ("found", "none") else f"It took {spent}."


def _in_numbers(changes: list[MessageChange]) -> str:
    given = sum(change.do == "deliver" for change in changes)
    parts = {"given": given, "without": len(changes) - given}
    return in_prose([f"{verb} {counted(number, 'message')}" for verb, number in parts.items() if number])
