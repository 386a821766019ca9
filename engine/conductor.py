"""One tick of a room.

The conductor is the only thing that adds events to a running log, and it decides nothing that a protocol could. On each
tick exactly one of these happens, and the first that applies wins:

    a stage has ended        -> the next opens, and the operator says its task
    a person has spoken up   -> their line takes the tick
    a person asked an agent  -> that agent answers, out of turn
    a cue is due             -> the cue takes it
    the room is quiet        -> a rest, while a later cue is awaited
    otherwise                -> protocol.prepare     votes, polls, a selector's pick
                                protocol.choose      one Floor with its reason, or a Rest
                                the agent remembers  a summary of what has left its window, if it keeps one
                                the agent answers    given its briefing and its view, and after any calls of its tools
                                protocol.follow_up   grades, tool calls, the lifting of a blind

Then `protocol.ending` and the budgets say whether the stage ends. Each event is folded as it is appended, so every
step sees the state that the steps before it made.

The conductor never waits. Scripted and simulated agents answer at once. For a live seat, `tick` is a generator that
yields the `Turn` and is sent the `Reply`, so the host may take as long as it likes, on any thread.
"""

from collections import deque
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from jamroom.engine.core.asking import BY_HAND
from jamroom.engine.core.events import (
    OPERATOR,
    CueFired,
    DeskMove,
    Event,
    Floor,
    Message,
    Passed,
    Rest,
    Stop,
    ToolUse,
)
from jamroom.engine.core.spec import Cue, RoomSpec
from jamroom.engine.core.turn import Ask, Reply
from jamroom.engine.core.whispers import as_whisper
from jamroom.engine.log.log import Log
from jamroom.engine.protocols.base import Ending, Steps
from jamroom.engine.seats import Seats, Tick
from jamroom.engine.stages import passage
from jamroom.engine.state import State
from jamroom.engine.tool_rounds import ToolRounds


class Conductor:
    """Only the turns of `live` seats reach the host. If `patient`, it leaves a quiet room open for a person."""

    def __init__(self, log: Log, live: Collection[str] = (), patient: bool = False) -> None:
        self.log = log
        self.state = log.head
        self.quiet: Ending | None = None
        self.halted = False  # set by a signal; `play_alone` checks it between ticks
        self._seats = Seats(log, live)
        self._patient = patient
        self._last_tick = passage.last_tick(self.state)
        self._cues = CueSheet(self.state.spec)
        self._interjections: deque[Cue] = deque()

    @property
    def waiting(self) -> bool:
        """The room is quiet, and only a person can make it go on."""
        state = self.state
        return self.quiet is not None and not (self._interjections or state.next_answer or self._cues.any_left(state))

    @property
    def can_go_on(self) -> bool:
        if self.state.stop is not None:
            return bool(self._interjections) and self.can_be_woken
        return self.quiet is None or not self.waiting

    @property
    def can_be_woken(self) -> bool:
        """The chat has only fallen quiet, so a person's line would start it again, even after its stop."""
        return self.quiet is not None and self.state.protocol.waits_for_people and self.state.tick < self._last_tick

    def open(self) -> None:
        """Play tick 0."""
        self._set_task(0, "the task opens the room")
        self.check_ending()

    def _open_next_stage(self, tick: int) -> None:
        self._append_each(passage.opening(self.state, self.state.protocol, tick))
        self._last_tick = passage.last_tick(self.state)
        self._set_task(tick, f"the task opens the stage {self.state.stage.name}")

    def _set_task(self, tick: int, why: str) -> None:
        state = self.state
        if state.stage_spec.task:
            self.log.append(Floor(tick, OPERATOR, "cue", why))
            self.log.append(state.roster.address(tick, state.messages, OPERATOR, state.stage_spec.task))
        self._append_each(state.protocol.opening(state))

    def _append_each(self, events: Iterable[Event]) -> None:
        for event in events:
            self.log.append(event)

    def interject(self, cue: Cue) -> None:
        """Queue a person's line for the next tick."""
        self._interjections.append(cue)

    def tick(self) -> Tick:
        state, append = self.state, self.log.append
        protocol, tick = state.protocol, state.tick + 1
        quiet, self.quiet = self.quiet, None
        if state.stage.stop and state.is_between_stages:
            self._open_next_stage(tick)
        elif self._interjections:
            yield from self._play_cue(self._interjections.popleft(), tick, BY_HAND)
        elif state.owed and (owed := state.next_answer):
            self._append_each(protocol.before_answer(state, tick, owed.agent))
            yield from self._play_floor(owed.floor(tick))
        elif state.spec.cues and (cue := self._cues.due(state, tick, quiet is not None)):
            append(CueFired(tick, cue.tick is not None))
            when = "once the room fell quiet" if cue.tick is None else f"for tick {cue.tick}"
            yield from self._play_cue(cue, tick, f"a cue in the room file, {when}")
        elif quiet is not None:
            append(Rest(tick, "waiting for the next cue"))
        else:
            if steps := protocol.prepare(state, tick):
                yield from self._run(steps, tick)
            yield from self._play_floor(protocol.choose(state, tick))
        self.check_ending()

    def play_alone(self, ticks: int) -> None:
        """Play up to `ticks` ticks of a room with no live seat."""
        for _ in range(ticks):
            if self.halted or not self.can_go_on:
                return
            next(self.tick(), None)

    def reword(self, original: Message, text: str) -> Tick:
        """Finish a tick that a fork cut just before its message, with the edited text. The room does not stop."""
        floor = self.state.floor
        if floor is None or floor.tick != original.tick:
            floor = Floor(original.tick, original.author, "cue", "", original.desk, original.to)
        if steps := self._say(floor, Reply(text)):
            yield from self._run(steps, floor.tick)
        if floor.tick == self.state.stage.first:
            self._append_each(self.state.protocol.opening(self.state))

    def check_ending(self) -> None:
        state, seats = self.state, self._seats
        ending = state.protocol.ending(state)
        if seats.live and (final := seats.failure or seats.over_token_budget(ending if state.is_last_stage else None)):
            self.quiet = None
            self.log.append(Stop(state.tick, final.reason, final.detail))
            return
        self.quiet = ending if ending and ending.quiet else None
        if ending is None and state.tick < self._last_tick:
            return
        waits_for_a_person = self._patient and state.protocol.waits_for_people and state.is_last_stage
        has_a_line_due = self._interjections or state.next_answer
        if has_a_line_due or (self.quiet and (waits_for_a_person or self._cues.any_left(state))):
            ending = None
        if ending is None and state.tick >= self._last_tick:
            ending = self.quiet if self.waiting else passage.out_of_ticks(state)
        if ending:
            self.quiet = self.quiet if state.is_last_stage else None
            self._append_each(passage.closing(state, state.protocol, ending))

    def close(self) -> None:
        """Log a stop, if the room has none yet."""
        if self.state.stop is None:
            left = Ending("interrupted", f"It was closed by hand at tick {self.state.tick}.")
            ending = self.quiet if self.quiet and self.waiting else left
            self.log.append(Stop(self.state.tick, ending.reason, ending.detail))
        self.quiet = None

    def _play_cue(self, cue: Cue, tick: int, detail: str) -> Tick:
        if cue.move:
            self.log.append(DeskMove(tick, cue.move[1], cue.move[0], cue.desk))
            return
        floor = Floor(tick, cue.author, "cue", detail, cue.desk, cue.to)
        self.log.append(floor)
        away = cue.author in self.state.roster.absent
        if steps := self._say(floor, Reply(None, excuse="it is not in the room") if away else Reply(cue.text or "")):
            yield from self._run(steps, tick)

    def _play_floor(self, floor: Floor | Rest) -> Tick:
        seats = self._seats
        agent = self.state.roster.agents.get(floor.agent) if type(floor) is Floor else None
        if agent and agent.memory == "summary":
            yield from seats.summarise(agent.id, floor.tick)
        self.log.append(floor)
        if type(floor) is Floor:
            if agent and (agent.tools or agent.asks):
                reply = yield from ToolRounds(seats).reply(floor, seats.turn(floor))
            elif floor.agent in seats.live:
                reply = yield from seats.ask_live(seats.turn(floor), "turn")
            else:
                reply = seats.scripted(floor.agent) or seats.simulated(seats.turn(floor))
            if steps := self._say(floor, reply):
                yield from self._run(steps, floor.tick)

    def _say(self, floor: Floor, reply: Reply) -> Steps | None:
        """Log a reply's tool calls and then its message or its pass. Returns the protocol's follow-up."""
        state, tick, who = self.state, floor.tick, floor.agent
        for tool in reply.tool_calls:  # a tool call is its caller's alone
            message = state.roster.address(tick, state.messages, who, "", floor.desk, (who,))
            self.log.append(replace(message, text=str(tool), kind="tool", tool=ToolUse(tool.name)))
        if state.stage_spec.policy.whispers:
            reply = as_whisper(reply, who, state.roster)
        if reply.text is None:
            self.log.append(Passed(tick, who, reply.excuse or "it replied with nothing", blank=not reply.excuse))
        elif (spoken := state.protocol.spoken(reply.text)) is not None:
            message = state.roster.address(tick, state.messages, who, spoken, floor.desk, reply.to or floor.to)
            cut = reply.exchange and reply.exchange.cut
            self.log.append(replace(message, cut=cut) if cut else message)
        return state.protocol.follow_up(state, floor, reply.text)

    def _run(self, steps: Steps, tick: int) -> Tick:
        try:
            step = next(steps, None)
            while step is not None:
                answer = None
                if not isinstance(step, Ask):
                    self.log.append(step)
                elif step.seat in self._seats.live:
                    reply = yield from self._seats.ask_live(self._seats.question(step, tick), step.purpose)
                    answer = reply.text or ""
                step = steps.send(answer)
        except StopIteration:
            return


class CueSheet:
    """Picks the next of the lines and moves that a room file scripts."""

    def __init__(self, spec: RoomSpec) -> None:
        self._timed = sorted((cue for cue in spec.cues if cue.tick is not None), key=lambda cue: cue.tick or 0)
        self._untimed = [cue for cue in spec.cues if cue.tick is None]

    def due(self, state: State, tick: int, quiet: bool) -> Cue | None:
        if state.timed_cues_played < len(self._timed):
            cue = self._timed[state.timed_cues_played]
            if (cue.tick or 0) <= tick:
                return cue
        if quiet and state.untimed_cues_played < len(self._untimed):
            return self._untimed[state.untimed_cues_played]
        return None

    def any_left(self, state: State) -> bool:
        """Whether a cue is worth waiting for. Before the last stage a timed one is not: a later stage will reach it."""
        timed = state.timed_cues_played < len(self._timed) and state.is_last_stage
        return timed or state.untimed_cues_played < len(self._untimed)
