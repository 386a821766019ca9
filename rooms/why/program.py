"""Trials of a whole recorded program: each is a fork that runs it again, with its tools."""

import signal
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from jamroom.engine.causes.changes import changes_to_program
from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.log import Log
from jamroom.rooms.recording.flow import CallRefused, Flow, Hook
from jamroom.rooms.recording.program import check_runnable
from jamroom.rooms.recording.recording import Recording, fork_plan
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.why.experiment import Budget, Experiment, Goal, OutOfCalls, TrialFailed, fork_with, without_conflicts
from jamroom.rooms.why.sender import destinations


class ProgramExperiment(Experiment):
    least_runs = 6  # the fewest with which a cause can be confirmed; a trial here costs several calls

    def __init__(self, log: Log, name: str, at: int | None, goal: Goal, upstream: str | None) -> None:
        plan = fork_plan(log, name, Change())
        check_runnable(plan.command, plan.folder)
        if not goal and not (log.head.stop and log.head.stop.reason == "failed"):
            raise BadInput("the program did not fail, so say what a good run is, with --want, --avoid or --check.")
        self._log, self._name, self._at, self._goal, self._upstream = log, name, at, goal, upstream
        self._running: set[Recording] = set()
        self.subject = f"{log.header.room.name}, run again · {goal or 'wanted: exit status 0'}"
        self.changes = changes_to_program(log, log.checked_tick(at))
        self.actions = [f"{plan.action}, once for each trial"]
        self.destination = destinations(log, upstream)

    def trial(self, changes: Sequence[int], start: int, number: int, budget: Budget) -> bool:
        if budget.is_closed or budget.calls >= budget.limit:
            raise OutOfCalls
        meter, change = _Meter(budget), fork_with(without_conflicts([self.changes[each] for each in changes]), start)
        with TemporaryDirectory(prefix="jamroom-") as folder:
            plan = fork_plan(self._log, self._name, change, ahead=True)
            save = Path(folder, "trial.jsonl")
            recording = Recording(replace(plan, upstream=self._upstream, save=save, output="kept", hooks=[meter]))
            self._running.add(recording)
            try:
                recording.wait()
            finally:
                recording.close()
                self._running.discard(recording)
        if meter.ran_out or budget.is_closed:
            raise OutOfCalls
        if recording.replay_failure:
            raise TrialFailed(recording.replay_failure, permanent=True)
        if meter.error:
            raise TrialFailed(meter.error)
        if not meter.calls:
            budget.spend()  # or a program that never calls would be run without limit
        return self._goal.is_met_by_run(recording.log, self._at) if self._goal else recording.status == 0

    def close(self) -> None:
        for recording in list(self._running):
            recording.send(signal.SIGKILL)


class _Meter(Hook):
    """Counts the calls that are not replayed, and refuses those past the limit."""

    def __init__(self, budget: Budget) -> None:
        self.calls, self.ran_out = 0, False
        self.error = ""  # of the latest call; one that the program tried again with success spoils nothing
        self._budget = budget
        self._sent: set[Flow] = set()

    async def request(self, flow: Flow) -> None:
        if flow.outcome is not None:
            return
        if not self._budget.try_to_spend():
            self.ran_out = True
            raise CallRefused("--max-calls has been reached")
        self.calls += 1
        self._sent.add(flow)

    def response(self, flow: Flow) -> None:
        if flow in self._sent:
            outcome = flow.saved_outcome
            self.error = outcome.error
            if type(outcome.response) is dict and not outcome.error:
                usage = flow.request.api.reply(outcome.response).usage
                self._budget.add_tokens((usage.input or 0) + (usage.output or 0))
