"""What every kind of trial must offer, what counts as a good outcome, and the limit on calls."""

import os
import runpy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from threading import Lock

from jamroom.engine.causes.changes import MessageChange
from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.log import Log
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.seats.function import describe_error

Check = Callable[[Log], object]


class OutOfCalls(Exception):
    pass


class TrialFailed(Exception):
    """The trial is no sample. `permanent` means that another try would fail too."""

    def __init__(self, why: str, permanent: bool = False, wait: float = 0) -> None:
        super().__init__(why)
        self.permanent, self.wait = permanent, wait


class Budget:
    """Each call is counted before it is made. Any thread may use it."""

    def __init__(self, limit: int) -> None:
        self.limit, self.calls, self.tokens = limit, 0, 0
        self.is_closed = False
        self._lock = Lock()

    def spend(self) -> None:
        if not self.try_to_spend():
            raise OutOfCalls

    def try_to_spend(self) -> bool:
        with self._lock:
            allowed = not self.is_closed and self.calls < self.limit
            self.calls += allowed
        return allowed

    def add_tokens(self, tokens: int) -> None:
        with self._lock:
            self.tokens += tokens


@dataclass(frozen=True)
class Goal:
    """What the user says a good outcome is. All that is given must hold."""

    want: str | None = None
    avoid: str | None = None
    check: Check | None = None

    def __post_init__(self) -> None:
        if any(text is not None and not text.strip() for text in (self.want, self.avoid)):
            raise BadInput("--want and --avoid need some words.")

    def __bool__(self) -> bool:
        return bool(self.want or self.avoid or self.check)

    def __str__(self) -> str:
        parts = [self.want and f'wanted: "{self.want}"', self.avoid and f'not wanted: "{self.avoid}"']
        return " · ".join(filter(None, [*parts, self.check and f"check: {getattr(self.check, '__name__', 'yours')}"]))

    def is_met(self, said: Iterable[str], log: Callable[[], Log]) -> bool:
        text = "\n".join(said)
        if (self.want and not holds(text, self.want)) or (self.avoid and holds(text, self.avoid)):
            return False
        if self.check is None:
            return True
        trial = log()
        try:
            return bool(self.check(trial))
        except Exception as error:
            raise TrialFailed(f"the check raised {describe_error(error)}", permanent=True) from None

    def is_met_by_run(self, log: Log, at: int | None) -> bool:
        """It reads all that agents say from a tick on, or with none their last message."""
        agents = log.head.roster.agents
        said = [m for m in log.messages if m.author in agents and not m.is_result]
        return self.is_met((m.text for m in (said[-1:] if at is None else said) if m.tick >= (at or 0)), lambda: log)


def holds(text: str, phrase: str) -> bool:
    """In any letter case, and however it is spaced."""
    return " ".join(phrase.casefold().split()) in " ".join(text.casefold().split())


def load_check(reference: str) -> Check:
    path, _, name = reference.rpartition(":")
    if not path:
        raise BadInput("--check: name a file and a function in it, as in checks.py:refunded.")
    if not os.path.isfile(path):
        raise BadInput(f"--check: there is no file {path}.")
    try:
        function: Check | None = runpy.run_path(path).get(name)
    except Exception as error:
        raise BadInput(f"--check: {path} raised {describe_error(error)}") from None
    if not callable(function):
        raise BadInput(f"--check: {path} has no function {name}.")
    return function


class Experiment(ABC):
    """One outcome in one log, and how to try it again with changes. Making one runs nothing."""

    subject: str  # what is asked about, in a few words
    changes: Sequence[MessageChange]  # all that could be tried
    notes: Sequence[str] = ()
    if_none = ""  # where else to look, if no cause is found
    actions: Sequence[str] = ()  # what needs the user's consent
    destination = ""  # where its calls go; none if it makes none
    can_fork = True
    least_runs = 10  # of the control, and of a cause
    jobs = 1  # how many trials it runs at once, unless the user says

    def start_of(self, change: MessageChange) -> int:
        """The last tick that a trial of this change keeps."""
        return change.tick

    @abstractmethod
    def trial(self, changes: Sequence[int], start: int, number: int, budget: Budget) -> bool:
        """Whether the outcome is good with these of `self.changes`. Each trial has a `number` of its own."""

    def fork_for(self, changes: Sequence[MessageChange]) -> Change | None:
        """The fork that shows a cause, if a fork can make these changes."""
        is_possible = self.can_fork and all(each.whole for each in changes)
        return fork_with(changes, max(map(self.start_of, changes))) if is_possible else None

    def explain(self, change: MessageChange) -> str:
        """Why a message that mends the outcome was missing, if the log says."""
        return ""

    def close(self) -> None:  # noqa: B027
        """Give up the trials in progress. Any thread may call it."""


def without_conflicts(changes: Sequence[MessageChange]) -> list[MessageChange]:
    """In a whole run, some agents may lack a message that others have. If a trial has both changes, it is delivered."""
    delivered = {each.seq for each in changes if each.do == "deliver"}
    return [each for each in changes if each.do == "deliver" or each.seq not in delivered]


def fork_with(changes: Sequence[MessageChange], tick: int) -> Change:
    def numbers(do: str) -> tuple[int, ...]:
        return tuple(each.seq for each in changes if each.do == do and each.seq is not None)

    viewers = {who for each in changes for who in each.to}
    to = viewers.pop() if len(viewers) == 1 else None
    return Change(tick=tick, deliver=numbers("deliver"), withhold=numbers("withhold"), to=to)
