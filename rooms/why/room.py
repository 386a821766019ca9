"""Trials of a room: each is a fork on a fresh seed."""

import os
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from jamroom.engine.causes.changes import MessageChange, changes_to_room
from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Exchange, MessagesDelivered, MessagesWithheld
from jamroom.engine.core.spec import MasterSeat, RoomSpec, ToolSeat
from jamroom.engine.log.log import Log
from jamroom.engine.stages.kinds import bench_rules_of
from jamroom.engine.text.wording import named
from jamroom.rooms.experiments.fork import Fork
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.roomfile.loader import Options
from jamroom.rooms.roomfile.schema import tables_of
from jamroom.rooms.run.room import Room
from jamroom.rooms.seats.seating import needs_consent, seats_for
from jamroom.rooms.seats.server import address_of
from jamroom.rooms.why.experiment import Budget, Experiment, Goal, OutOfCalls, TrialFailed, fork_with, without_conflicts

MOST_TICKS = 2_000  # each trial plays the room again
STAND_INS = (
    "this log holds no requests, and simulated stand-ins would prove nothing about its agents. "
    "Run the program under `jamroom record`, and ask about the recording."
)


class RoomExperiment(Experiment):
    if_none = "The cause may be in the rules, or in what an agent knew and never said."

    def __init__(self, log: Log, name: str, at: int | None, goal: Goal, rerun: bool, upstream: str | None) -> None:
        spec = log.head.spec
        refuse_to_replay(log, rerun)
        self._log, self._name, self._at, self._goal = log, name, at, goal
        self._in_play: set[Room] = set()
        self._seating = _with_server(spec, upstream)
        self._seats = self._seating.live_seats()
        self._recorded = measure_of(log)
        if not goal and self._recorded is None:
            raise BadInput("this room has no answer or score, so give --want, --avoid or --check.")
        self.subject = f"{spec.name} · {goal or f'wanted: {_aim(log, self._recorded)}'}"
        self.changes = changes_to_room(log, log.checked_tick(at))
        self.actions = needs_consent(self._seating, folder=log.header.folder)
        self.destination = named(dict.fromkeys(address_of(seat) for seat in self._seats.values() if seat.model))
        self.least_runs = 6 if spec.has_live_players else 20
        was_good = ["The recorded run was already good."] if not goal and self._recorded is True else []
        self.notes = [*was_good, *_limits_of(spec)]

    def trial(self, changes: Sequence[int], start: int, number: int, budget: Budget) -> bool:
        log = self._play([self.changes[each] for each in changes], start, number, budget)
        if self._goal:
            return self._goal.is_met_by_run(log, self._at)
        if log.head.score and log.head.score.error:
            raise TrialFailed(log.head.score.in_words, permanent=True)
        measure = measure_of(log)
        return measure if type(measure) is bool else measure is not None and measure > (self._recorded or 0)

    def _play(self, changes: list[MessageChange], start: int, number: int, budget: Budget) -> Log:
        """A change to a message after `start` falls on whichever is said in its place. No cause is confirmed so."""
        changes = without_conflicts(changes)
        change = fork_with([each for each in changes if each.tick <= start], start)
        change = replace(change, options=Options(seed=self._log.head.spec.seed + number))
        fork = Fork(parent=self._log, parent_name=self._name, **msgspec.structs.asdict(change))
        seats = seats_for(self._seating, self._log.header.folder)
        for seat in seats.values():
            seat.may_retry = budget.try_to_spend
        room, calls = fork.open(seats), 0
        self._in_play.add(room)
        try:
            for later in (each for each in changes if each.tick > start and each.seq is not None):
                kind = MessagesDelivered if later.do == "deliver" else MessagesWithheld
                room.log.append(kind(start, (later.seq or 0,), later.to))
            while room.can_go_on:
                turn = room.begin()
                while turn:
                    if turn.agent in self._seats and type(self._seats[turn.agent]) not in (MasterSeat, ToolSeat):
                        budget.spend()
                        calls += 1
                    reply = seats[turn.agent].answer(turn, lambda text: None)
                    turn = room.answer(reply)
                if budget.is_closed:
                    raise OutOfCalls
        finally:
            self._in_play.discard(room)
            room.close()
            exchanges = [event for event in room.log.between(start + 1, room.log.ticks) if type(event) is Exchange]
            budget.add_tokens(sum(each.tokens for each in exchanges))
        if failed := next((each for each in exchanges if each.error and each.purpose != "tool"), None):
            raise TrialFailed(f"{failed.seat}: {failed.error}")
        if not calls:
            budget.spend()  # a run that asks no model counts as one call, so that the limit still bounds the work
        return room.log

    def fork_for(self, changes: Sequence[MessageChange]) -> Change | None:
        """A simulated room's fork is given a seed on which the change does its work, the recorded one if it can."""
        fork, spec = super().fork_for(changes), self._log.head.spec
        if fork is None or spec.has_live_players:
            return fork
        numbers = [self.changes.index(each) for each in changes]
        runs = range(self.least_runs)
        step = next((each for each in runs if self.trial(numbers, fork.tick, each, Budget(spec.policy.max_ticks))), 0)
        return replace(fork, options=Options(seed=spec.seed + step)) if step else fork

    def explain(self, change: MessageChange) -> str:
        assert change.seq is not None
        states = self._log.state_at(change.tick), self._log.head
        causes = {who: [self._log.lazy_view(who, state).cause(change.seq) for state in states] for who in change.to}
        distinct = dict.fromkeys(cause for each in causes.values() for cause in each if cause)
        return f"It was hidden from {named(change.to)} ({', '.join(distinct)})." if distinct else ""

    def close(self) -> None:
        for room in list(self._in_play):
            for seat in room.seats.values():
                seat.close()


def refuse_to_replay(log: Log, rerun: bool) -> None:
    seats = log.head.spec.live_seats().values()
    if not log.records.rules and any(agent.simulated for agent in log.head.spec.agents):
        raise BadInput(STAND_INS)
    if log.ticks > MOST_TICKS:
        raise BadInput(f"it has {log.ticks:,} ticks, and a room of over {MOST_TICKS:,} is too long to play many times.")
    if any(seat.human for seat in seats):
        raise BadInput("a person plays in this room, so it cannot be played again by itself.")
    if not rerun and any(type(seat) is ToolSeat for seat in seats):
        raise BadInput("each trial would run this room's tools again. Give --rerun to allow that.")


def _with_server(spec: RoomSpec, upstream: str | None) -> RoomSpec:
    """The room with its models on the user's server, and with the user's key: a transcript must not choose either."""
    seats = spec.live_seats().values()
    if any(seat.base_url for seat in seats) and not (upstream or os.environ.get("OPENAI_BASE_URL")):
        raise BadInput("`why` calls no server that a transcript names. Give its address with --upstream URL.")

    def moved(value: Any) -> Any:
        if type(value) is not dict:
            return list(map(moved, value)) if isinstance(value, list | tuple) else value
        if value.get("model") and type(value["model"]) is str:
            return value | {"base_url": upstream or "", "api_key_env": ""}
        return {key: inner if key == "case" else moved(inner) for key, inner in value.items()}

    if not any(seat.model for seat in seats):
        return spec
    return msgspec.convert(moved(tables_of(spec)), type(spec))


def measure_of(log: Log) -> bool | float | None:
    """Whether the room got it right, as a bench would say; or else its scorer's one number."""
    spec, summary = log.head.spec, log.summary
    score = bench_rules_of(spec).score(summary)
    values = summary.score.values if summary.score else {}
    for stage in summary.result["stages"] if spec.has_master and "correct" not in values else ():
        score = score.with_values({"correct": stage["result"].get("correct")})
    correct = score.with_values(values).correct
    return correct if correct is not None else next(iter(values.values())) if len(values) == 1 else None


def _aim(log: Log, recorded: bool | float | None) -> str:
    if type(recorded) is not bool:
        return f"a score above {recorded:g}"
    result = log.summary.result
    if log.head.score and log.head.score.values:
        return "a correct score"
    if result.get("truth"):
        return f'the answer "{result["truth"]}"'
    return "the job delivered" if "delivered" in result else "a correct result"


def _limits_of(spec: RoomSpec) -> list[str]:
    scripted = [agent.id for agent in spec.agents if agent.script is not None]
    return [f"No message can change what a scripted agent says ({named(scripted)})."] if scripted else []
