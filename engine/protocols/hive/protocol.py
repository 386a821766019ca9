"""The hive protocol: members bid for the floor until one topic carries and is committed."""

from collections.abc import Generator, Iterable
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from jamroom.engine.core.asking import ANSWER, OUT_OF_TURN
from jamroom.engine.core.events import (
    DeskMove,
    Event,
    Floor,
    FloorCandidate,
    Handover,
    Message,
    MessagesHidden,
    MessagesRevealed,
    Rest,
    SpecChanged,
    Stop,
)
from jamroom.engine.core.turn import Turn
from jamroom.engine.protocols.base import Ending, Phases, Protocol, Steps, blind_begins, blind_ends
from jamroom.engine.protocols.hive.agent import simulated_answer, simulated_line, weighed_line
from jamroom.engine.protocols.hive.ballots import Ballot, Standing, ballot_of, standings_of
from jamroom.engine.protocols.hive.bench_rules import HiveBenchRules
from jamroom.engine.protocols.hive.bids import SPEAKING_COST, WAITING_CREDIT, Bid, bids_of
from jamroom.engine.protocols.hive.outlook import PrivateNotes, pooled_in, rules_for
from jamroom.engine.protocols.hive.spec import HiveSpec, topics_for
from jamroom.engine.protocols.hive.task import TaskDealt, deal, terms_of
from jamroom.engine.questions.facts import topic_of
from jamroom.engine.state import State
from jamroom.engine.text.wording import counted

_WHY = {
    "addressed": "one of its messages was cited or aimed at, and ",
    "dissent": "the lead is tied and it backs neither side, and ",
    "quiet": "someone dominates and it has had least say, and ",
    "salience": "",
}


class CommitPhase(Event, frozen=True, tag="commitphase"):
    topic: str

    def caption(self) -> str:
        return f"#{self.topic} has a quorum: from now on a !commit counts"


class HiveProtocol(Protocol[HiveSpec]):
    spec_type = HiveSpec
    summary = "Members vote with markers until a topic has a quorum"
    events = (TaskDealt, CommitPhase)
    bench_rules = HiveBenchRules()

    def __init__(self, spec: HiveSpec) -> None:
        super().__init__(spec)
        self.dealt: TaskDealt | None = None
        self._dealt_for: HiveSpec | None = None
        self.ballots: list[Ballot] = []
        self.standings: list[Standing] = []
        self.carrying: list[Standing] = []
        self.thresholds: dict[str, int] = {}
        self.have_spoken: frozenset[str] = frozenset()
        self.blind = False
        self.last_blind_turn = -1
        self.blind_is_over = False  # the blind round is over, for good
        self.committing = False
        self.committed: frozenset[str] = frozenset()
        self.pooled: frozenset[str] = frozenset()  # who has shared its readings
        self._bids: list[Bid] | None = None

    def members(self, state: State) -> tuple[str, ...]:
        return state.roster.agents_at(self.spec.policy.desk)

    def fold(self, event: Event, state: State) -> None:
        if type(event) is Message and not event.tool:
            self._read_message(event, state)
            self._count(state)
        elif type(event) is Floor:
            if event.reason not in OUT_OF_TURN:
                self._give_floor(event, state)
        elif type(event) is MessagesHidden or type(event) is MessagesRevealed:
            self.blind, self.blind_is_over = type(event) is MessagesHidden, type(event) is MessagesRevealed
        elif type(event) is CommitPhase:
            self.committing = True
        elif type(event) is TaskDealt:
            self.dealt, self._dealt_for = event, self.spec
        elif type(event) is DeskMove or type(event) is SpecChanged:
            self._count(state)
        elif isinstance(event, Stop) and event.reason == "converged" and self.carrying:
            state.decide(self._option(self.carrying[0].topic))

    def _read_message(self, message: Message, state: State) -> None:
        members = self.members(state)
        if message.author in members and message.desk == self.spec.policy.desk and not message.to:
            ballot = ballot_of(message, state.question_state.latest.option if state.question_state else "")
            if state.measured:
                self._relate(ballot, message, state)
            self.ballots.append(ballot)
            if self.committing:
                self.committed |= {vote.topic for vote in ballot.votes if vote.verb == "commit"}
            is_an_answer = state.floor is not None and state.floor.reason == ANSWER  # it keeps its blind turn
            if not is_an_answer:
                self.have_spoken |= {ballot.author}

    def _give_floor(self, floor: Floor, state: State) -> None:
        speaker, thresholds = floor.agent, self.thresholds
        self._bids = None
        self.have_spoken |= {speaker}
        if self.blind:
            self.last_blind_turn = floor.tick
        for who in self.members(state):
            thresholds[who] = thresholds.get(who, 0) + (SPEAKING_COST if who == speaker else -WAITING_CREDIT)

    def _option(self, topic: str) -> str:
        options = self.spec.question.options if self.spec.question else ()
        return next((option for option in options if topic_of(option) == topic), topic)

    def _relate(self, ballot: Ballot, message: Message, state: State) -> None:
        who = ballot.author
        for vote in ballot.votes:
            if vote.advocates or (vote.verb == "commit" and vote.topic):
                state.back(message, self._option(vote.topic))
            elif vote.verb == "object" and vote.grounds:
                for aimed_at in (earlier for earlier in self.ballots if earlier.seq == vote.target):
                    state.relations.take_side(who, aimed_at.author, -1)
        if who not in self.pooled and pooled_in(ballot):
            self.pooled |= {who}
            state.relations.novel(who, "its readings")

    def _count(self, state: State) -> None:
        self._bids = None
        oldest = state.messages - self.spec.policy.quorum_window
        while self.ballots and self.ballots[0].seq < oldest:
            del self.ballots[0]
        self.standings = standings_of(self._counted(state), self.spec.quorum)
        self.carrying = [standing for standing in self.standings if standing.carries]

    def _counted(self, state: State) -> list[Ballot]:
        members = self.members(state)
        if len(members) == len(state.roster.agents):
            return self.ballots
        return [ballot for ballot in self.ballots if ballot.author in members]

    def opening(self, state: State) -> Iterable[Event]:
        return self._deal_and_set_blind(state, state.stage.first)

    def prepare(self, state: State, tick: int) -> Steps:
        yield from self._deal_and_set_blind(state, tick)
        if not self.committing and len(self.carrying) == 1:
            yield CommitPhase(tick, self.carrying[0].topic)

    def before_answer(self, state: State, tick: int, agent: str) -> Iterable[Event]:
        return self._deal_and_set_blind(state, tick)

    def follow_up(self, state: State, floor: Floor, reply: str | None) -> Steps:
        if state.stage_tick:
            yield from self._deal_and_set_blind(state, floor.tick)

    def _deal_and_set_blind(self, state: State, tick: int) -> Generator[Event, Any, None]:
        """Deal the task and raise or lift the blind. A fork may change either at any tick."""
        spec, dealt = self.spec, self.dealt
        if self._dealt_for is not spec and spec.has_truth and (dealt is None or dealt.terms != terms_of(spec.policy)):
            yield deal(spec, dealt.seed if dealt else spec.seed, tick)
        wanted = spec.policy.blind and not self.blind_is_over and not self.have_spoken.issuperset(self.members(state))
        if wanted and not self.blind:
            yield from blind_begins(state, tick, state.stage.messages + 1, "members")
        elif self.blind and not wanted:
            yield from blind_ends(state, tick)

    def bids(self, state: State) -> list[Bid]:
        """They are asked for as one tick ends and again as the next begins, so they are kept until a change."""
        if self._bids is None:
            members, ballots = self.members(state), self._counted(state)
            self._bids = bids_of(members, ballots, self.standings, self.thresholds, self.spec, state.messages - 1)
        return self._bids

    def choose(self, state: State, tick: int) -> Floor | Rest:
        bids = self.bids(state)
        best = max(bids, key=attrgetter("amount"), default=None)
        if best is None or best.amount < 0:
            return Rest(tick, "nobody bid")
        if not state.measured:  # nobody will ask why
            return Floor(tick, best.member, best.reason, desk=self.spec.policy.desk)
        tied = sum(bid.amount == best.amount for bid in bids)
        won = f"the first of {tied} equal bids" if tied > 1 else "the highest bid"
        salience = min(bid.salience for bid in bids)
        weighed = tuple(FloorCandidate(bid.member, bid.described(salience), bid is best) for bid in bids)
        detail = f"{_WHY[best.reason]}it made {won}"
        return Floor(tick, best.member, best.reason, detail, self.spec.policy.desk, weighed=weighed)

    def ending(self, state: State) -> Ending | None:
        carrying = self.carrying
        committed = len(carrying) == 1 and carrying[0].topic in self.committed
        if state.stage_turns >= self.spec.turn_budget:
            budget = counted(self.spec.turn_budget, "turn")
            detail = f"The budget of {budget} (turn_budget) is spent with no decision."
            if committed:
                detail += f" #{carrying[0].topic} was committed on the last turn, and the budget is checked first."
            return Ending("exhausted", detail)
        if not carrying:
            return self._idle(state)
        members, quorum = self.members(state), self.spec.quorum
        if committed:
            backed = f"{carrying[0].support} of {counted(len(members), 'member')}"
            return Ending("converged", f"#{carrying[0].topic} was committed, backed by {backed} (quorum {quorum}).")
        if len(carrying) > 1 and all(any(who in topic.supporters for topic in carrying) for who in members):
            topics = " and ".join(f"#{standing.topic}" for standing in carrying)
            return Ending("deadlocked", f"{topics} each have a quorum of {quorum}, and no member is left to sway.")
        return self._idle(state)

    def _idle(self, state: State) -> Ending | None:
        if any(bid.amount >= 0 for bid in self.bids(state)):
            return None
        return Ending("idle", "Nobody bid: every member's urge is below its threshold.", quiet=True)

    def notes(self, state: State, agent: str) -> PrivateNotes:
        dealt, policy = self.dealt if self.spec.has_truth else None, self.spec.policy
        readings = dealt.readings.get(agent, {}) if dealt else {}
        facts = {dealt.decoy: -dealt.fact} if dealt and dealt.fact else {}
        return PrivateNotes(
            readings,
            facts,
            self.members(state),
            self.spec.quorum,
            policy.quorum_window,
            policy.pool,
            self.blind,
            self.committing,
            policy.topics if self.spec.question else tuple(readings) or policy.topics,
            state.stage.messages,
            policy.prose,
        )

    @staticmethod
    def simulate(turn: Turn) -> str:
        return weighed_line(turn) if turn.evidence else simulated_line(turn)

    simulate_answer = staticmethod(simulated_answer)
    rules = staticmethod(rules_for)

    def phases(self, state: State) -> Phases:
        names = (("Blind",) if self.blind or self.blind_is_over else ()) + ("Deliberate", "Commit")
        blind = self.blind or state.tick == self.last_blind_turn  # the blind is lifted at the end of that tick
        current = "Blind" if blind else "Commit" if self.committing else "Deliberate"
        return Phases(names, names.index(current), f"turn {state.stage_turns} of {self.spec.turn_budget}")

    def decision(self, state: State) -> str | None:
        converged = state.stage.stop is not None and state.stage.stop.reason == "converged"
        return self.carrying[0].topic if converged and self.carrying else None

    def handover(self, state: State) -> Handover:
        handed, topic = state.stage.handed, self.decision(state) or ""
        return replace(handed, decision=topics_for(handed.pitches).get(topic) or self._option(topic))

    def result(self, state: State, events: Iterable[Event]) -> dict[str, Any]:
        truth = self.dealt.truth if self.dealt else None
        return {
            "decision": self.decision(state),
            "truth": truth,
            "correct": None if truth is None else self.decision(state) == truth,
            "turns": state.stage_turns,
            "standings": [
                {"topic": s.topic, "supporters": list(s.supporters), "silenced": list(s.silenced), "carries": s.carries}
                for s in self.standings
            ],
        }
