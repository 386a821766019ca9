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
from copy import copy
from typing import Self

import msgspec
from msgspec import Struct

from jamroom.engine.events import Changed, Cued, Event, Exchange, Floor, Message, Moved, Stop, Unveiled, Veiled
from jamroom.engine.harmony import CognitiveHarmony, Stances
from jamroom.engine.metronome import WorkSync
from jamroom.engine.roster import Roster
from jamroom.engine.sight import veils_after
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
            self.failures + 1 if call.error else self.failures,
            self.failures_in_a_row + 1 if call.error else 0,
        )


class State:
    __slots__ = (
        "_closed", "estimates_stances", "floor", "harmony", "lines_used", "messages", "recent", "roster", "spec",
        "stance_trail", "stop", "tick", "timed_cues_played", "turns", "untimed_cues_played", "usage", "veils",
    )  # fmt: skip

    def __init__(self, spec: RoomSpec) -> None:
        self.spec = spec
        self.roster = Roster.opening(spec)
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
        self.estimates_stances = False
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

    def _apply_rarer(self, event: Event) -> None:
        match event:
            case Cued(timed=True):
                self.timed_cues_played += 1
            case Cued():
                self.untimed_cues_played += 1
            case Moved():
                self.roster = self.roster.after(event)
            case Veiled() | Unveiled():
                self.veils = veils_after(self.veils, event)
            case Exchange():
                self.usage[event.seat] = self.usage.get(event.seat, Usage()).after(event)
            case Changed():
                self.close_tick()
                spec = msgspec.convert(event.room, type(self.spec))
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
        self.spec = spec
        self.roster = roster
        self.recent = deque(self.recent, maxlen=WINDOW_BARS * spec.policy.ticks_per_turn)

    def close_tick(self) -> None:
        """Count the tick in the gauges. The fold does this itself when the next tick begins."""
        if self._closed >= self.tick:
            return
        self._closed = self.tick
        stances = self.stances()
        if stances is None:
            return
        if self.stance_trail is not None and (not self.recent or stances is not self.recent[-1]):
            self.stance_trail.append((self.tick, stances))
        self.harmony.record_stances(stances, len(self.roster.active))
        self.recent.append(stances)

    def stances(self) -> Stances | None:
        """Where each voice stands, or None if this tick does not count. Only a protocol can tell."""
        return None

    def copy(self) -> Self:
        twin = copy(self)
        twin.harmony = self.harmony.copy()
        twin.recent = self.recent.copy()
        twin.lines_used = self.lines_used.copy()
        twin.usage = self.usage.copy()
        twin.stance_trail = None
        return twin

    @property
    def metronome(self) -> WorkSync:
        return WorkSync(self.spec.policy.turns_per_sprint, self.spec.policy.ticks_per_turn, self.tick)
