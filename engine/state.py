"""The fold: everything that follows from a prefix of the log."""

from collections import deque
from copy import copy
from typing import Any, Self

from msgspec import Struct

from jamroom.engine.events import Changed, Cued, Event, Exchange, Floor, Message, Moved, Stop, Unveiled, Veiled
from jamroom.engine.harmony import CognitiveHarmony, Stances
from jamroom.engine.metronome import WorkSync
from jamroom.engine.protocol import Protocol
from jamroom.engine.protocols.registry import protocol_named, spec_from
from jamroom.engine.roster import Roster
from jamroom.engine.spec import RoomSpec

WINDOW_BARS = 2


class Usage(Struct, frozen=True):
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    millis: int = 0
    failures: int = 0
    failures_in_a_row: int = 0

    def after(self, call: Exchange) -> "Usage":
        return Usage(
            self.calls + 1,
            self.tokens_in + call.tokens_in,
            self.tokens_out + call.tokens_out,
            self.millis + call.millis,
            self.failures + bool(call.error),
            self.failures_in_a_row + 1 if call.error else 0,
        )


class State:
    __slots__ = (
        "_closed", "floor", "harmony", "lines_used", "messages", "protocol", "recent", "roster", "spec", "stance_trail",
        "stop", "tick", "timed_cues_played", "turns", "untimed_cues_played", "usage", "veils",
    )  # fmt: skip

    def __init__(self, spec: RoomSpec) -> None:
        self.spec = spec
        self.roster = Roster.opening(spec)
        self.protocol: Protocol[Any] = protocol_named(spec.protocol)(spec)
        self.tick = 0
        self.messages = 0
        self.turns = 0
        self.floor: Floor | None = None
        self.stop: Stop | None = None
        self.veils: dict[str, Veiled] = {}
        self.lines_used = {agent.id: 0 for agent in spec.agents if agent.script is not None}
        self.timed_cues_played = 0
        self.untimed_cues_played = 0
        self.usage: dict[str, Usage] = {}
        self.harmony = CognitiveHarmony()
        self.recent: deque[Stances] = deque(maxlen=WINDOW_BARS * spec.policy.ticks_per_turn)
        # Where the stances changed, for a reader that wants to follow them. Copies do not keep it.
        self.stance_trail: list[tuple[int, Stances]] | None = None
        self._closed = 0

    def apply(self, event: Event) -> None:
        if event.tick != self.tick:
            self.close_tick()
            self.tick = event.tick
            self.stop = None  # an imported file may hold several chats, each with its own end
        if type(event) is Message:
            self.messages = event.seq + 1
        elif type(event) is Floor:
            self.floor = event
            if event.reason != "cue":
                self.turns += 1
                if event.agent in self.lines_used:
                    self.lines_used[event.agent] += 1
        else:
            self._apply_rarer(event)
        self.protocol.fold(event, self)

    def _apply_rarer(self, event: Event) -> None:
        match event:
            case Cued():
                self.timed_cues_played += event.timed
                self.untimed_cues_played += not event.timed
            case Moved():
                self.roster = self.roster.after(event)
            case Veiled():
                self.veils = self.veils | dict.fromkeys(event.viewers, event)
            case Unveiled():
                self.veils = {who: veil for who, veil in self.veils.items() if who not in event.viewers}
            case Exchange():
                self.usage[event.seat] = self.usage.get(event.seat, Usage()).after(event)
            case Changed():
                self.close_tick()
                spec = spec_from(event.room)
                self.redefine(spec, Roster(spec, self.roster.desks, self.roster.retired))
            case Stop():
                self.stop = event

    def redefine(self, spec: RoomSpec, roster: Roster) -> None:
        scripts = {agent.id: agent.script for agent in self.spec.agents}
        self.lines_used = {
            agent.id: self.lines_used.get(agent.id, 0) if agent.script == scripts.get(agent.id) else 0
            for agent in spec.agents
            if agent.script is not None
        }
        self.spec = self.protocol.spec = spec
        self.roster = roster
        self.recent = deque(self.recent, maxlen=WINDOW_BARS * spec.policy.ticks_per_turn)

    def close_tick(self) -> None:
        """Count the tick in the gauges. The fold does this itself when the next tick begins."""
        if self._closed >= self.tick:
            return
        self._closed = self.tick
        stances = self.protocol.stances(self)
        if stances is None:
            return
        if self.stance_trail is not None and (not self.recent or stances is not self.recent[-1]):
            self.stance_trail.append((self.tick, stances))
        self.harmony.record_stances(stances, len(self.roster.active))
        self.recent.append(stances)

    def copy(self) -> Self:
        twin = copy(self)
        twin.protocol = self.protocol.copy()
        twin.harmony = self.harmony.copy()
        twin.recent = self.recent.copy()
        twin.lines_used = self.lines_used.copy()
        twin.usage = self.usage.copy()
        twin.stance_trail = None
        return twin

    @property
    def metronome(self) -> WorkSync:
        return WorkSync(self.spec.policy.turns_per_sprint, self.spec.policy.ticks_per_turn, self.tick)
