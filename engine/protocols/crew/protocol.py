"""The crew protocol: agents poll, think on what they saw, and act on a room that has moved on."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from jamroom.engine.core.asking import ANSWER, OUT_OF_TURN
from jamroom.engine.core.events import (
    GENERAL,
    Event,
    Floor,
    Heading,
    Message,
    MessagesDelivered,
    MessagesHidden,
    MessagesWithheld,
    Rest,
)
from jamroom.engine.gauges.free_text import FreeTextScorer
from jamroom.engine.protocols.base import Ending, Phases, Protocol, Steps
from jamroom.engine.protocols.crew import schedule
from jamroom.engine.protocols.crew.agent import simulated_answer, simulated_line
from jamroom.engine.protocols.crew.beliefs import Beliefs, assigned
from jamroom.engine.protocols.crew.bench_rules import CrewBenchRules
from jamroom.engine.protocols.crew.board import Board
from jamroom.engine.protocols.crew.member import Listening, MemberState, Thinking
from jamroom.engine.protocols.crew.relating import relate_call, relate_words
from jamroom.engine.protocols.crew.rules import rules_for
from jamroom.engine.protocols.crew.spec import CrewAgent, CrewSpec
from jamroom.engine.protocols.crew.workspace import (
    MOST_CALLS,
    ToolOutcome,
    Workspace,
    attempt,
    calls_in,
    use_of,
    without_calls,
)
from jamroom.engine.state import State
from jamroom.engine.text.markers import Marker, markers_in
from jamroom.engine.text.wording import counted

PHASES = ("design", "plan", "build", "review")


class _Said(NamedTuple):
    """A message that the boards have taken in. Each points to the one before, so that copying a state copies none."""

    before: "_Said | None"
    message: Message
    seen: int


class CrewProtocol(Protocol[CrewSpec]):
    spec_type = CrewSpec
    summary = "Agents build together, each on a stale view"
    events = (Thinking, Listening, ToolOutcome)
    bench_rules = CrewBenchRules()

    def __init__(self, spec: CrewSpec) -> None:
        super().__init__(spec)
        self.board = Board()
        self.heard: dict[str, Board] = {}  # for each member who has missed a message, the board without those
        self.said: _Said | None = None  # kept so that a board can be built again with a message more or less
        self.made = Workspace()
        self.members = {agent.id: MemberState(Listening(0, agent.id, 0)) for agent in spec.agents}
        self._talk = FreeTextScorer()

    @property
    def workspace(self) -> Workspace:
        """What is really there: all that the crew has made, and the folder that it may have been given."""
        policy, made = self.spec.policy, self.made
        return replace(made, folders=made.folders | {policy.folder}) if policy.folders_exist else made

    @property
    def built(self) -> list[str]:
        return [part for part in self.spec.policy.job if self.made.is_finished(self.spec.policy.path_of(part))]

    def working(self, state: State) -> dict[str, MemberState]:
        return {who: self.members[who] for who in state.roster.active if who not in self.board.gone}

    def fold(self, event: Event, state: State) -> None:
        members, policy = self.members, self.spec.policy
        match event:
            case Thinking() | Listening() if event.agent in members:
                members[event.agent] = replace(members[event.agent], doing=event)
            case MessagesHidden():
                for who in members.keys() & event.viewers:
                    board, files = self.heard.get(who, self.board), self._known_files(who, state)
                    members[who] = members[who].polling(event.tick, event.since, board, files, policy)
            case MessagesDelivered() | MessagesWithheld():
                for who in members.keys() & event.viewers:
                    self._read_again(who, state)
            case Floor() if event.reason not in OUT_OF_TURN and (me := members.get(event.agent)):
                members[event.agent] = replace(me, turns=me.turns + 1, turns_since_poll=me.turns_since_poll + 1)
            case Message() if event.kind == "message" and event.author in members:
                if event.desk == GENERAL and not event.to:
                    self._read_message(event, state)
            case ToolOutcome():
                relate_call(event, self.workspace, state.relations)
                self._record(event)

    def _read_again(self, who: str, state: State) -> None:
        """Build a member's boards anew: the one that it has, and the one that its next poll will give it."""
        overrides, me, policy = state.visibility.overrides[who], self.members[who], self.spec.policy
        said, chain = self.said, []
        while said:
            chain.append(said)
            said = said.before
        heard = known = Board()
        for _, message, seen in reversed(chain):
            if overrides.get(message.seq, who not in message.unlinked):
                markers = markers_in(message.text)
                heard = heard.after(message, markers, seen, policy)
                if message.seq < me.seen or message.author == who or message.seq in overrides:
                    known = known.after(message, markers, seen, policy)
        self.heard[who], self.members[who] = heard, replace(me, board=known)

    def _known_files(self, who: str, state: State) -> Workspace:
        """What a poll can tell a member. One who never lists the files learns of writes only from those it hears."""
        if self.spec.policy.workspace != "never" or not state.roster.unlinked:
            return self.workspace
        announced = {path: file for path, file in self.made.files.items() if state.roster.hears(who, file.writer)}
        return replace(self.workspace, files={**self.members[who].workspace.files, **announced})

    def _read_message(self, message: Message, state: State) -> None:
        who, markers, policy = message.author, markers_in(message.text), self.spec.policy
        me = self.members[who]
        seen = message.seq if state.floor and state.floor.reason == "cue" else me.seen
        for reader in self.members.keys() & {*self.heard, *message.unlinked}:
            heard = self.heard.get(reader, self.board)
            shown = state.visibility.overrides.get(reader, {}).get(message.seq, reader not in message.unlinked)
            self.heard[reader] = heard.after(message, markers, seen, policy) if shown else heard
        self.said = _Said(self.said, message, seen)
        before, self.board = self.board, self.board.after(message, markers, seen, policy)
        board = me.board.after(message, markers, seen, policy)
        reported = {name for marker in markers if marker.name == "ready" for name in marker.about}
        signals = any(marker.name != "end" for marker in markers)
        messages_after_done = me.messages_after_done + (not signals and not me.unbuilt(policy))
        unreported = tuple(part for part in me.unreported if part not in reported)
        self.members[who] = replace(me, board=board, unreported=unreported, messages_after_done=messages_after_done)
        if signals:
            relate_words(who, markers, before, self.board, self.made, state.relations)
        else:
            self._talk.read_stance(message, state.roster, state.relations, state.is_simulated(message))
        self._talk.remember(message)

    def _record(self, call: ToolOutcome) -> None:
        self.made = self.made.after(call)
        if self.spec.policy.workspace == "live":
            self.members = {who: replace(member, workspace=self.workspace) for who, member in self.members.items()}
        if call.agent not in self.members:
            return
        self.members[call.agent] = self.members[call.agent].calling(call, self.workspace, self.spec.policy)

    def opening(self, state: State) -> Iterator[Event]:
        policy, crew, tick = self.spec.policy, state.roster.active, state.stage.first
        if policy.assign:
            shares = (f"{who} {policy.listed(parts)}" for who in crew if (parts := assigned(who, crew, policy.job)))
            yield Heading(tick, f"assigned: {'; '.join(shares)}")
        yield from schedule.polls(self.working(state), self.spec, tick, state.messages)
        if waiting := tuple(who for who in self.members if who not in state.veils):
            yield MessagesHidden(tick, waiting, schedule.STALE, state.messages)

    def prepare(self, state: State, tick: int) -> Steps:
        yield from schedule.polls(self.working(state), self.spec, tick, state.messages)

    def choose(self, state: State, tick: int) -> Floor | Rest:
        return schedule.next_floor(self.working(state), tick, state.messages)

    def before_answer(self, state: State, tick: int, agent: str) -> Iterator[Event]:
        """The agent polls, or it would not have read the question."""
        if agent in self.members:
            yield MessagesHidden(tick, (agent,), schedule.STALE, state.messages)

    def has_left(self, agent: str) -> bool:
        return agent in self.board.gone

    def spoken(self, reply: str) -> str | None:
        words = without_calls(reply)
        if words == reply:
            return reply
        return words.strip() if words.strip() not in ("", "§end") else None

    def follow_up(self, state: State, floor: Floor, reply: str | None) -> Steps:
        who, tick, policy = floor.agent, floor.tick, self.spec.policy
        markers = markers_in(reply or "")
        calls = [*calls_in(reply or ""), *(("write", policy.path_of(p)) for p in self._to_build(who, markers))]
        for tool, path in list(dict.fromkeys(calls))[:MOST_CALLS]:
            yield from self._call(ToolOutcome(tick, who, tool, path), state)
        if floor.reason == "cue" or (floor.reason == ANSWER and who not in self.board.gone):
            return
        me = self.members[who]
        ends = policy.listen_signal and any(marker.name == "end" for marker in markers)
        if reply is None or ends or me.turns_since_poll >= policy.stint or who in self.board.gone:
            yield Listening(tick, who, tick + policy.poll_ticks, reply is None and me.turns_since_poll == 1)
        else:
            yield schedule.thought(who, self.spec, tick)

    def _to_build(self, who: str, markers: Sequence[Marker]) -> Iterator[str]:
        """`!build` writes the parts that it names, or else those that its author has claimed."""
        for marker in markers:
            if marker.name == "build":
                claimed = [c.part for c in self.board.claims if c.agent == who and c.part not in self.built]
                yield from self.spec.policy.parts_among(marker.about) or claimed

    def _call(self, call: ToolOutcome, state: State) -> Iterator[Event]:
        policy, actual, who = self.spec.policy, self.workspace, call.agent
        part = next((part for part in policy.job if policy.path_of(part) == call.path), "")
        believed = self.members[who].workspace if who in self.members else actual
        call, printed = attempt(replace(call, part=part), policy, actual, believed)
        to = () if policy.announce_writes and call.changes_a_file else (who,)
        text, use = f"{call.tool} {call.path}: {printed}", use_of(call, policy, actual)
        yield call
        message = Message(call.tick, state.messages, who, text, GENERAL, to, (), to or None, "tool", use)
        yield state.roster.along_links(message)

    def ending(self, state: State) -> Ending | None:
        working = self.working(state)
        if not all(schedule.is_resting(member, state.messages) for member in working.values()):
            return None
        built = f"{len(self.built)} of {counted(len(self.spec.policy.job), 'part')} built"
        if working:
            return Ending("idle", f"Nobody has anything left to do or say, with {built}.", quiet=True)
        if self.board.gone:
            return Ending("finished", f"The whole crew of {len(self.board.gone)} has despawned, with {built}.")
        return Ending("idle", f"No agent is left in the room, with {built}.", quiet=True)

    def notes(self, state: State, agent: str) -> Beliefs:
        defined = state.roster.agents[agent]
        assert isinstance(defined, CrewAgent)
        return Beliefs(self.spec.policy, defined, self.members[agent], state.roster.active)

    simulate = staticmethod(simulated_line)
    simulate_answer = staticmethod(simulated_answer)
    rules = staticmethod(rules_for)

    def phases(self, state: State) -> Phases:
        policy, built = self.spec.policy, len(self.built)
        note = f"{built} of {len(policy.job)} built"
        if policy.phases:
            phase = self.board.phase(self.working(state), policy.job)
            return Phases(tuple(name.title() for name in PHASES), PHASES.index(phase), note)
        names = ("Talk", "Build", "Built")
        current = "Talk" if not built else "Build" if built < len(policy.job) else "Built"
        return Phases(names, names.index(current), note)

    def result(self, state: State, events: Iterable[Event]) -> dict[str, Any]:
        parts, built, files = len(self.spec.policy.job), len(self.built), self.made.files.values()
        return {
            "parts": parts,
            "built": built,
            "duplicates": sum(file.duplicates for file in files),
            "conflicts": sum(file.conflicts for file in files),
            "errors": self.made.errors,
            "delivered": built == parts and bool(self.board.gone) and not self.working(state),
        }
