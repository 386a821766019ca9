"""What a protocol must answer. An instance is also the protocol's share of the fold."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterable
from functools import lru_cache
from typing import Any, ClassVar, Generic, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.events import (
    GENERAL,
    Event,
    Floor,
    Handover,
    Heading,
    MessagesHidden,
    MessagesRevealed,
    Rest,
    StopReason,
)
from jamroom.engine.core.roster import Roster
from jamroom.engine.core.spec import PhasedPolicy, RoomSpec
from jamroom.engine.core.turn import Ask, Briefing, Rules, Teammate, Turn
from jamroom.engine.gauges.free_text import FreeTextScorer
from jamroom.engine.protocols.answering import answer, answer_from_facts
from jamroom.engine.scoring.bench_rules import BenchRules
from jamroom.engine.state import State

BLIND_ROUND = "blind round"  # the cause of the messages that one hides

Spec = TypeVar("Spec", bound=RoomSpec)
Steps = Generator[Event | Ask, str | None, None]  # an event is logged and folded; an ask is answered


class Ending(Struct, frozen=True):
    reason: StopReason
    detail: str
    quiet: bool = False  # nobody has anything to say, so a cue or a person could still revive the room


class Phases(Struct, frozen=True):
    """What the metronome shows. A protocol names only what has an effect in it."""

    names: tuple[str, ...] = ()
    current: int = 0
    note: str = ""  # what bounds the room


class Protocol(ABC, Generic[Spec]):
    """Each tick the conductor calls `prepare`, `choose`, `follow_up` and `ending`, in that order.

    `__init__` sets every attribute. Only `fold` may change them, and it may alter lists, dicts and
    deques only at the top level, since that is how deep a checkpoint copies.
    """

    spec_type: type[Spec]
    summary: ClassVar[str]
    events: ClassVar[tuple[type[Event], ...]] = ()
    bench_rules: ClassVar[BenchRules] = BenchRules()
    reads_words: ClassVar[bool] = False  # with no question, it has only the words to tell a stance by
    answers_cues: ClassVar[bool] = True  # a mention in a cue is answered out of turn, like one that is typed
    waits_for_people = False

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def copy(self) -> Self:
        twin = type(self)(self.spec)
        for name in vars(twin):  # not our own: once Python has handed that out, every attribute is slower to reach
            value = getattr(self, name)
            setattr(twin, name, value.copy() if isinstance(value, list | dict | deque | FreeTextScorer) else value)
        return twin

    @abstractmethod
    def fold(self, event: Event, state: State) -> None:
        """Take in an event, after the shared state has, and tell `state.relations` what it did."""

    def opening(self, state: State) -> Iterable[Event]:
        """Events for the first tick of its stage, after the task."""
        return ()

    def prepare(self, state: State, tick: int) -> Steps | None:
        """What happens before the floor is given: votes, polls, a selector's pick."""
        return None

    @abstractmethod
    def choose(self, state: State, tick: int) -> Floor | Rest:
        """Name the one speaker, or nobody."""

    def before_answer(self, state: State, tick: int, agent: str) -> Iterable[Event]:
        """Events for a tick on which an agent answers a person. `prepare` and `choose` are not called on it."""
        return ()

    def has_left(self, agent: str) -> bool:
        """Whether an agent that is still on the roster has gone, by the protocol's own rules."""
        return False

    def adapt_turn(self, state: State, turn: Turn, is_live: bool) -> Turn:
        """Add to what a speaker is given."""
        return turn

    def spoken(self, reply: str) -> str | None:
        """The part of a reply that is said aloud."""
        return reply

    def follow_up(self, state: State, floor: Floor, reply: str | None) -> Steps | None:
        """What comes of a turn, after its message or its pass."""
        return None

    @abstractmethod
    def ending(self, state: State) -> Ending | None:
        """Why the room should stop after this tick, if it should."""

    def briefing(self, state: State, who: str, desk: str = GENERAL, to: tuple[str, ...] = ()) -> Briefing:
        """What an agent is told beside its view."""
        roster = state.roster
        agent = roster.agents.get(who)
        team, places = _team(roster)
        return Briefing(
            me=Teammate(who, roster.names.get(who, who), agent.role if agent else ""),
            brief=agent.brief if agent else "",
            desk=desk,
            to=to,
            teammates=team[: places[who]] + team[places[who] + 1 :] if who in places else team,
            people=roster.people,
            also_addressed=self.also_addressed(who),
            notes=self.notes(state, who) if who in roster.member_ids else None,
            speaks=who in roster.names,
            question=state.question_state.brief_for(who) if state.question_state and agent else None,
            unheard_by=tuple(each for each in roster.active if not roster.hears(each, who)) if roster.unlinked else (),
        )

    def notes(self, state: State, agent: str) -> object:
        """The private facts in an agent's briefing."""
        return None

    def also_addressed(self, agent: str) -> tuple[str, ...]:
        """Whom else the message that woke this agent pinged."""
        return ()

    @staticmethod
    @abstractmethod
    def simulate(turn: Turn) -> str | None:
        """The simulated agent. Being static, it has the turn and nothing more."""

    @staticmethod
    def simulate_answer(turn: Turn) -> str | None:
        """The simulated agent's answer to `turn.asked`. One that sits the stage out has no notes."""
        return answer_from_facts(turn) if turn.evidence else answer(turn)

    @staticmethod
    @abstractmethod
    def rules(turn: Turn) -> Rules:
        """What to tell a live seat about this turn."""

    @abstractmethod
    def phases(self, state: State) -> Phases:
        """What the metronome bar shows."""

    def result(self, state: State, events: Iterable[Event]) -> dict[str, Any]:
        """The protocol's own figures."""
        return {}

    def handover(self, state: State) -> Handover:
        """What was handed to this stage, with all that its definition `gives` replaced."""
        if state.question_state and self.spec.takes_a_question:
            return replace(state.stage.handed, decision=state.question_state.decision or "")
        return state.stage.handed

    def unsaid(self, events: Iterable[Event]) -> dict[str, list[str]]:
        """By simulated agent, the lines of its brief that never came up."""
        return {}


@lru_cache(maxsize=8)
def _team(roster: Roster) -> tuple[tuple[Teammate, ...], dict[str, int]]:
    """The active agents, and each one's place among them."""
    team = tuple([Teammate(who, roster.names[who], roster.agents[who].role) for who in roster.active])
    return team, {who: place for place, who in enumerate(roster.active)}


def phase_at(policy: PhasedPolicy, tick: int) -> str:
    """Phases follow the metronome, one a bar. `tick` is counted from the opening of the stage."""
    return policy.phases[tick // policy.ticks_per_turn % len(policy.phases)]


def phases_at(policy: PhasedPolicy, state: State, note: str = "") -> Phases:
    names = tuple(name[0].upper() + name[1:] for name in policy.phases)
    return Phases(names, state.metronome.bars % len(names), note)


def blind_begins(state: State, tick: int, since: int, speakers: str) -> list[Event]:
    """From message `since` on, the agents read only people and themselves."""
    hidden = MessagesHidden(tick, tuple(state.roster.agents), BLIND_ROUND, since, state.roster.people)
    return [hidden, Heading(tick, f"blind round: {speakers} cannot read each other")]


def blind_ends(state: State, tick: int) -> list[Event]:
    return [MessagesRevealed(tick, tuple(state.roster.agents)), Heading(tick, "the blind is lifted")]
