"""The state of a room: what follows from a prefix of its log, in any protocol.

Nothing is known about a room but its definition and its events. A state starts from the definition, and `apply` takes
it past one event at a time. This is the *fold*. It never draws a random number, runs a rule or asks an agent, since
whatever those decided is in the events. So the same events always give the same state, whether they are being played,
replayed or imported.

    State(spec) --apply(event)--> ... --apply(event)--> the state after any event
                                   |
                                 copy()   a checkpoint: to step back, fold again from the nearest one

A tick is several events, and the gauges count whole ticks. A tick is closed when the first event of a later one
arrives, or by `close_tick` for a reader who wants the gauges now.

This class holds what all protocols share. Each protocol folds its own events beside it, and `log.fold.Fold` joins
the two.
"""

from collections import deque
from collections.abc import Mapping
from copy import copy
from typing import Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.asking import ANSWER
from jamroom.engine.core.events import (
    CueFired,
    DeskMove,
    Event,
    Exchange,
    Floor,
    Handover,
    Message,
    MessagesHidden,
    NewChat,
    Scored,
    SpecChanged,
    StageOpened,
    StageStop,
    Stop,
    TeammateAsked,
    ToolUse,
)
from jamroom.engine.core.metronome import WorkSync
from jamroom.engine.core.roster import Roster
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.gauges.relations import GaugeUpdate, Relations
from jamroom.engine.gauges.totals import GaugeTotals
from jamroom.engine.questions.state import QuestionState
from jamroom.engine.visibility.rules import Sent, ViewRules, Visibility, VisibilityEvent

WINDOW_BARS = 2


class Usage(Struct, frozen=True):
    calls: int = 0
    tokens_in: int | None = None  # None until a call reports a count
    tokens_out: int | None = None
    millis: int = 0
    failures: int = 0
    failures_in_a_row: int = 0

    @property
    def tokens(self) -> int:
        return (self.tokens_in or 0) + (self.tokens_out or 0)

    def after(self, call: Exchange) -> "Usage":
        is_counted = self.tokens or call.tokens
        return Usage(
            self.calls + 1,
            (self.tokens_in or 0) + call.tokens_in if is_counted else None,
            (self.tokens_out or 0) + call.tokens_out if is_counted else None,
            self.millis + call.millis,
            self.failures + 1 if call.error else self.failures,
            self.failures_in_a_row + 1 if call.error else 0,
        )


class ToolCount(Struct, frozen=True):
    calls: int = 0
    results: int = 0
    failures: int = 0

    def after(self, use: ToolUse) -> "ToolCount":
        calls, results = (self.calls, self.results + 1) if use.result else (self.calls + 1, self.results)
        return ToolCount(calls, results, self.failures + 1 if use.failed else self.failures)

    @property
    def share_failed(self) -> float | None:
        """A source may record the calls, their results, or both."""
        return self.failures / max(self.calls, self.results, self.failures) if self.calls or self.results else None


class StagePlayed(Struct, frozen=True):
    """A stage that has opened, and how things stood when it did."""

    name: str
    number: int = 0
    first: int = 0  # its first tick
    messages: int = 0
    turns: int = 0
    handed: Handover = Handover()
    estimates_stances: bool = False
    stop: Stop | None = None


class State:
    def __init__(self, spec: RoomSpec, measured: bool = True) -> None:
        self.measured = measured  # False skips the gauges and the reasons for each turn, for speed
        self.spec = spec
        self.stage = StagePlayed(spec.programme[0].name)
        self.earlier_stages: tuple[StagePlayed, ...] = ()
        self.stage_spec = spec.at_stage(0, self.stage.handed)  # the definition that holds in this stage
        self.roster = Roster.opening(spec, self.stage_spec)
        self.tick = 0
        self.messages = 0
        self.turns = 0
        self.floor: Floor | None = None
        self.stop: Stop | None = None
        self.score: Scored | None = None
        self.chats = 1  # the separate runs so far
        self.visibility = Visibility()
        self.lines_used = {agent.id: 0 for agent in spec.agents if agent.script is not None}
        self.timed_cues_played = 0
        self.untimed_cues_played = 0
        self.usage: dict[str, Usage] = {}
        self.last_call: Exchange | None = None
        self.sent: dict[str, Sent] = {}  # replaced, never changed
        self.tools = ToolCount()
        self.clock: tuple[float, float] | None = None  # the first and the latest time that a message recorded
        self.question_state = QuestionState(spec, self.stage_spec.policy) if spec.question else None
        self.relations = Relations(WINDOW_BARS * self.stage_spec.policy.ticks_per_turn)
        self.harmony = GaugeTotals()
        self.recent: deque[GaugeUpdate] = deque(maxlen=self.relations.lasting)
        # The ticks on which a stance or a pair changed, until the detectors have read them. Copies do not keep it.
        self.stance_changes: list[GaugeUpdate] | None = None
        self.counts_tick = True  # a protocol may leave the open tick out of the gauges
        self._closed = 0

    def apply(self, event: Event) -> None:
        if event.tick != self.tick:
            self.close_tick()
            self.tick = event.tick
            if self.stop:  # a quiet chat was woken, or an imported file holds several chats
                self.stop, self.score, self.stage = None, None, replace(self.stage, stop=None)
        if type(event) is Message:
            self.messages = event.seq + 1
            if event.tick and event.kind != "note" and event.author in self.roster.agents:
                self.relations.turn_taken = True
            if event.time is not None:
                self.clock = self.clock[0] if self.clock else event.time, event.time
            if event.tool:
                self.tools = self.tools.after(event.tool)
            if self.question_state:
                self.question_state.read_message(event, self.roster, self.relations)
        elif type(event) is Floor:
            self.floor = event
            if event.reason != "cue":
                self.turns += event.reason != ANSWER
                self.relations.turn_taken = True
                if event.agent in self.lines_used:
                    self.lines_used[event.agent] += 1
        else:
            self._apply_other(event)

    def _apply_other(self, event: Event) -> None:
        if type(event) is CueFired:
            self.timed_cues_played += event.timed
            self.untimed_cues_played += not event.timed
        elif type(event) is DeskMove:
            self.roster = self.roster.after(event)
            if event.agent in self.roster.away:
                self.relations.withdraw(event.agent)
        elif isinstance(event, VisibilityEvent):
            self.visibility = self.visibility.after(event)
            if type(event) is not MessagesHidden:
                self.relations.reveal(self.visibility.can_see)
        elif type(event) is Exchange:
            self.usage[event.seat] = self.usage.get(event.seat, Usage()).after(event)
            self.last_call = event
            if event.wire:
                self.sent = self.sent | {event.seat: Sent(event.wire, self.messages)}
            if event.error:
                self.relations.withdraw(event.seat, only_support=True)
        elif type(event) is SpecChanged:
            self.close_tick()
            self.redefine(msgspec.convert(event.room, type(self.spec)))
        elif type(event) is TeammateAsked:
            if event.agent in self.lines_used:
                self.lines_used[event.agent] += 1
        elif type(event) is Scored:
            self.score = event
        elif type(event) is NewChat:
            self.chats, self.stop = event.number, None
            for who in self.roster.names:
                self.relations.withdraw(who)
        elif type(event) is StageOpened:
            self.open_stage(StagePlayed(event.name, event.number, event.tick, self.messages, self.turns, event.handed))
        elif type(event) is Stop or type(event) is StageStop:
            if type(event) is Stop:
                self.stop = event
            if not self.is_between_stages:
                self.stage = replace(self.stage, stop=event)

    def open_stage(self, stage: StagePlayed) -> None:
        """Stances are cleared, because the new stage is about something else."""
        self.earlier_stages, self.stage, self.counts_tick = self.stages, stage, True
        for who in self.roster.agents:
            self.relations.withdraw(who)
        self.redefine(self.spec)
        if self.question_state and self.stage_spec.takes_a_question:
            self.question_state.decision = None

    def redefine(self, spec: RoomSpec) -> None:
        """Take up a fork's new definition of the room, or the definition of a stage that has just opened."""
        scripts = {agent.id: agent.script for agent in self.spec.agents}
        self.lines_used = {
            agent.id: self.lines_used.get(agent.id, 0) if agent.script == scripts.get(agent.id) else 0
            for agent in spec.agents
            if agent.script is not None
        }
        self.spec = spec
        self.stage_spec = spec.at_stage(self.stage.number, self.stage.handed)
        self.roster = self.roster.recast(spec, self.stage_spec)
        self.relations.lasting = WINDOW_BARS * self.stage_spec.policy.ticks_per_turn
        self.recent = deque(self.recent, maxlen=self.relations.lasting)
        self.question_state = (
            QuestionState(spec, self.stage_spec.policy, self.question_state) if spec.question else None
        )

    def view_rules(self, viewer: str) -> ViewRules:
        """What decides a participant's view now."""
        return self.visibility.rules_for(viewer, self.window_of(viewer))

    def window_of(self, viewer: str) -> int:
        agent = self.roster.agents.get(viewer)
        return self.stage_spec.policy.window if agent is None or agent.window is None else agent.window

    @property
    def veils(self) -> Mapping[str, MessagesHidden]:
        return self.visibility.veils

    @property
    def stages(self) -> tuple[StagePlayed, ...]:
        """The stages that have opened so far."""
        return (*self.earlier_stages, self.stage)

    @property
    def is_last_stage(self) -> bool:
        return self.stage.number + 1 == len(self.spec.programme)

    @property
    def is_between_stages(self) -> bool:
        return type(self.stage.stop) is StageStop

    @property
    def stage_tick(self) -> int:
        return self.tick - self.stage.first

    @property
    def stage_turns(self) -> int:
        return self.turns - self.stage.turns

    def is_simulated(self, message: Message) -> bool:
        """Whether jamroom wrote it, and not a script, a model, a person or another program."""
        floor, agent = self.floor, self.roster.agents.get(message.author)
        is_a_turn = floor is not None and floor.tick == message.tick and floor.reason not in ("cue", "source")
        return is_a_turn and agent is not None and agent.simulated and agent.id not in self.usage

    def back(self, message: Message, option: str) -> None:
        """Record that its author backs an option. Only those who can see the message know that."""
        if not self.measured:
            return
        who, backing = message.author, self.relations.backing
        if who in backing and backing[who].option != option:
            self.relations.novel(who, "a changed vote")
        elif all(other.option != option for other in backing.values()):
            self.relations.novel(who, f"the option {option}")
        unseen_by = [viewer for viewer in self.roster.agents if not self.visibility.can_see(message, viewer)]
        self.relations.back(who, option, message, unseen_by)

    def decide(self, option: str) -> None:
        self.relations.decide(option)
        if self.question_state:
            self.question_state.decision = option

    def close_tick(self) -> None:
        """Count the tick in the gauges. The fold does this itself when the next tick begins."""
        if self._closed >= self.tick:
            return
        self._closed = self.tick
        if not (self.counts_tick and self.measured):
            return
        update = self.relations.close(self.tick, len(self.roster.active))
        if self.stance_changes is not None and update.changed:
            self.stance_changes.append(update)
        self.harmony.add(update)
        self.recent.append(update)

    def copy(self) -> Self:
        other = copy(self)
        other.harmony = self.harmony.copy()
        other.recent = self.recent.copy()
        other.lines_used = self.lines_used.copy()
        other.usage = self.usage.copy()
        other.relations = self.relations.copy()
        other.question_state = self.question_state and self.question_state.copy()
        other.stance_changes = None
        return other

    @property
    def tokens(self) -> int:
        """Of every call so far."""
        return sum(seat.tokens for seat in self.usage.values())

    @property
    def metronome(self) -> WorkSync:
        """A room that stops on the first beat of a bar never plays that bar, so it ended in the one before."""
        policy, tick = self.stage_spec.policy, self.stage_tick
        if (self.stop or self.is_between_stages) and tick and not tick % policy.ticks_per_turn:
            tick -= 1
        return WorkSync(policy.turns_per_sprint, policy.ticks_per_turn, tick)
