"""One question about one log: the search, the trials that it asks for, and its answer so far."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event
from typing import Literal, NamedTuple

from jamroom.engine.causes.answer import Answer, Candidates, Cause
from jamroom.engine.causes.changes import MessageChange
from jamroom.engine.causes.evidence import Tally
from jamroom.engine.causes.search import Candidate, Probe, ProbeRefused, Search, Step, Verdict
from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.log import Log
from jamroom.rooms.why.experiment import Budget, Experiment, Goal, OutOfCalls, TrialFailed

DEFAULT_MAX_CALLS = 200
MOST_JOBS = 64
TRIES = 4  # of one trial, before its failures end the search
FIRST_WAIT = 0.25  # seconds before the second try; it doubles
MOST_SUSPECTS = 4  # with more left, the search has not come down to anything worth listing


def experiment_for(
    log: Log, name: str, goal: Goal, at: int | None = None, rerun: bool = False, upstream: str | None = None
) -> Experiment:
    """Each kind is imported only when it is needed, since those that call a server are slow to import."""
    if not log.records.requests:
        from jamroom.rooms.why.room import RoomExperiment

        return RoomExperiment(log, name, at, goal, rerun, upstream)
    if rerun:
        from jamroom.rooms.why.program import ProgramExperiment

        return ProgramExperiment(log, name, at, goal, upstream)
    from jamroom.rooms.why.call import CallExperiment

    return CallExperiment(log, at, goal, upstream)


class SearchProgress(NamedTuple):
    step: Step
    control: Tally
    trying: list[MessageChange]  # the changes of the latest trial that had any
    tried: Tally  # how they have done
    suspects: int  # how many changes the search has come down to
    calls: int


class Investigation:
    """`run` blocks. Meanwhile another thread may read `progress`, or call `stop`."""

    def __init__(self, experiment: Experiment, max_calls: int = DEFAULT_MAX_CALLS, jobs: int | None = None) -> None:
        if max_calls < 1 or not 1 <= (jobs if jobs is not None else 1) <= MOST_JOBS:
            raise BadInput(f"--max-calls is 1 or more, and --jobs is from 1 to {MOST_JOBS}.")
        self.experiment, self.budget = experiment, Budget(max_calls)
        self.progress = SearchProgress("control", Tally(), [], Tally(), 0, 0)
        self.on_progress: Callable[[], object] = lambda: None
        candidates = [Candidate(each.do == "deliver", experiment.start_of(each)) for each in experiment.changes]
        self._search = Search(candidates, self._trials, experiment.least_runs)
        self._jobs, self._numbers, self._stopping = jobs or experiment.jobs, count(1), Event()
        self._pool = ThreadPoolExecutor(self._jobs)

    def run(self) -> Answer:
        """However it ends, the answer holds what was learnt, and claims no more."""
        try:
            return self._answer(self._search.run())
        except OutOfCalls:
            return self._answer("budget", "interrupted" if self._stopping.is_set() else "limit")
        except KeyboardInterrupt:
            return self._answer("budget", "interrupted")
        except (TrialFailed, ProbeRefused) as failure:
            return self._answer("budget", "failed", str(failure))
        finally:
            self.stop()
            self._pool.shutdown(cancel_futures=True)

    def stop(self) -> None:
        self._stopping.set()
        self.budget.is_closed = True
        self.experiment.close()

    def _trials(self, probe: Probe, runs: int) -> Iterator[bool]:
        """The very first goes alone, so that a wrong key or address costs one call."""
        numbers = [next(self._numbers) for _ in range(runs)]
        while numbers:
            size = self._jobs if self.budget.calls else 1
            batch, numbers = numbers[:size], numbers[size:]
            ended: BaseException | None = None
            for trial in [self._pool.submit(self._trial, probe, number) for number in batch]:
                if error := trial.exception():
                    ended = ended or error
                else:
                    yield trial.result()
                    self._note_progress(probe)
            if ended:
                raise ended

    def _trial(self, probe: Probe, number: int) -> bool:
        tries = 0
        while True:
            try:
                return self.experiment.trial(sorted(probe.changes), probe.start, number, self.budget)
            except TrialFailed as failure:
                if self._stopping.is_set():
                    raise OutOfCalls from None
                if failure.permanent or (tries := tries + 1) == TRIES or self.budget.calls >= self.budget.limit:
                    raise
                self._stopping.wait(failure.wait or FIRST_WAIT * 2 ** (tries - 1))

    def _note_progress(self, probe: Probe) -> None:
        search, trying, tried = self._search, self.progress.trying, self.progress.tried
        if probe.changes:
            trying = [self.experiment.changes[each] for each in sorted(probe.changes)]
            tried = search.confirming if search.step == "confirm" else search.tallies[probe]
        self.progress = SearchProgress(
            search.step, search.control, trying, tried, len(search.suspects), self.budget.calls
        )
        self.on_progress()

    def _answer(
        self, verdict: Verdict, stopped: Literal["limit", "interrupted", "failed"] | None = None, error: str = ""
    ) -> Answer:
        search, changes = self._search, self.experiment.changes
        suspects, fresh = [changes[each] for each in search.suspects], search.confirming
        low, high = fresh.interval()
        cause = Cause(suspects, fresh.runs, fresh.good, (round(low, 3), round(high, 3))) if verdict == "found" else None
        missing = sum(each.do == "deliver" for each in changes)
        return Answer(
            verdict, search.control, cause, Candidates(missing, len(changes) - missing), self.budget.calls,
            self.budget.tokens, stopped, error, suspects if stopped and len(suspects) <= MOST_SUSPECTS else [],
            list(self.experiment.notes),
        )  # fmt: skip
