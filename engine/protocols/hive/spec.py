"""The keys of a hive room."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, count, islice
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.events import GENERAL, Count, Handover
from jamroom.engine.core.spec import Policy, Positive, RoomSpec, Share, Speaker
from jamroom.engine.questions.facts import topic_of
from jamroom.engine.text.markers import TOPIC_NAME
from jamroom.engine.text.wording import counted
from jamroom.engine.text.words import caseless, gist, words

Role = Literal["proposer", "critic", "archivist"]
ROLES: tuple[Role, ...] = ("proposer", "critic", "archivist")
Points = Annotated[int, Meta(ge=0, le=10_000)]

USUAL_OPTIONS = 4
SPARE_SEATS = "ada bo cy dev eli fay gus hana ivo jun kai lea mo nia oz pia"
SPARE_TOPICS = (
    "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike "
    "november oscar papa quebec romeo sierra tango uniform victor whiskey xray yankee zulu"
)


class HiveAgent(Speaker, frozen=True, kw_only=True):
    affinity: dict[str, Annotated[int, Meta(ge=0, le=1000)]] = {}


class HivePolicy(Policy, frozen=True, kw_only=True):
    """The tuned policy. A key left at None depends on others, and `HiveSpec.resolved` fills it in."""

    window: Count = 0
    desk: str = GENERAL
    quorum: Positive | None = None
    turn_budget: Positive | None = None
    blind: bool = True
    dominance_cap: Annotated[int, Meta(ge=0, le=100)] = 40
    repetition_cap: Positive = 2
    quorum_window: Positive = 100
    pool: bool = False
    size: Annotated[int, Meta(ge=1, le=limits.AGENTS)] | None = None
    options: Annotated[int, Meta(ge=0, le=limits.OPTIONS)] | None = None
    topics: Annotated[tuple[str, ...], Meta(max_length=limits.OPTIONS)] = ()
    best: str = ""
    prose: Share = 0.06
    noise: Points = 90
    bias: Points = 0
    hidden: Points = 0


class HiveSpec(RoomSpec, frozen=True, kw_only=True, dict=True):
    takes_a_question: ClassVar[bool] = True

    policy: HivePolicy = HivePolicy()
    agents: tuple[HiveAgent, ...]

    @property
    def quorum(self) -> int:
        return self.policy.quorum or 1

    @property
    def turn_budget(self) -> int:
        return self.policy.turn_budget or 1

    @cached_property
    def has_truth(self) -> bool:
        """Whether anyone is handed readings, without which no option is right or wrong."""
        return bool(self.policy.topics) and not self.question and any(agent.script is None for agent in self.agents)

    @property
    def gives(self) -> tuple[str, ...]:
        return ("decision",)

    @property
    def takes_pitches(self) -> bool:
        return not (self.question or self.policy.topics or self.policy.options == 0)

    def given(self, handed: Handover) -> Self:
        """The options are listed by name, so that their order does not tell which is best."""
        if not self.takes_pitches or len(handed.pitches) < 2:
            return self
        most = max(2, self.policy.options or (USUAL_OPTIONS if handed.ranked else limits.OPTIONS))
        named = topics_for(handed.pitches[:most])
        best = next(iter(named)) if handed.ranked else ""
        policy = replace(self.policy, topics=tuple(sorted(named)), options=len(named), best=best)
        listed = [f"#{topic}: {named[topic]}" for topic in policy.topics]
        return replace(self, policy=policy, task="\n".join([self.task, *listed]))

    def policy_cautions(self) -> Iterator[str]:
        if self.has_truth and self.policy.topics[0] == SPARE_TOPICS.split()[0]:
            yield 'The options have no names, so they are alpha, bravo and so on. Set topics = ["…", "…"] in [policy].'

    def most_calls(self) -> int:
        return min(self.turn_budget, self.policy.max_ticks)

    def resolved(self) -> Self:
        if self.stages and self.policy.size not in (None, len(self.agents)):
            raise BadInput("a stage cannot add agents or drop them. Use its members.", ("policy", "size"))
        agents, topics, best = self._seated(), self._topics(), _bare(self.policy.best)
        if best and best not in topics:
            raise unknown("topic", best, topics, ("policy", "best"))
        members = self._voters(agents)
        quorum = self.policy.quorum or min(members, max(2, min(members // 2 + 1, members - 1)))
        if quorum > members:
            message = f"a quorum of {quorum} is above the size of the room, {counted(members, 'member')}. Lower it."
            raise BadInput(message, ("policy", "quorum"))
        budget = self.policy.turn_budget or max(6, 3 * members)
        if min(budget, self.policy.quorum_window, self.policy.max_ticks) > limits.COUNTED_VOTES:
            cause = f"votes are counted over {limits.COUNTED_VOTES:,} messages at most. Lower it, or the turn_budget."
            raise BadInput(cause, ("policy", "quorum_window"))
        policy = replace(
            self.policy,
            size=len(agents),
            options=len(topics),
            topics=topics,
            best=best,
            quorum=quorum,
            turn_budget=budget,
        )
        task = self.task or ("Choose one of the options." if topics else "Decide what to do.")
        return replace(self, agents=agents, policy=policy, task=task)

    def _seated(self) -> tuple[HiveAgent, ...]:
        taken = {caseless(name) for name in self.ids}
        names = chain(SPARE_SEATS.split(), (f"m{number}" for number in count(len(SPARE_SEATS.split()) + 1)))
        spare = (HiveAgent(id=name) for name in names if name not in taken)
        return tuple(
            replace(
                agent,
                role=self.role_of(seat, agent, ROLES) or ROLES[seat % len(ROLES)],
                affinity={_bare(topic): affinity for topic, affinity in agent.affinity.items()},
            )
            for seat, agent in enumerate(islice(chain(self.agents, spare), self.policy.size or len(self.agents)))
        )

    def _topics(self) -> tuple[str, ...]:
        if self.question:
            return tuple(map(topic_of, self.question.options))
        named = [_bare(topic) for topic in self.policy.topics]
        for topic in named:
            if not re.fullmatch(TOPIC_NAME, topic):
                raise BadInput(f'the topic "{topic}" must be one word, as in "blue-green".', ("policy", "topics"))
            if named.count(topic) > 1:
                raise BadInput(f'the topic "{topic}" is listed twice.', ("policy", "topics"))
        options = (len(named) or USUAL_OPTIONS) if self.policy.options is None else self.policy.options
        if options == 1:
            message = "one option leaves nothing to decide. Give two or more, or options = 0 for an open question."
            raise BadInput(message, ("policy", "options" if self.policy.options else "topics"))
        return tuple(dict.fromkeys([*named, *SPARE_TOPICS.split()]))[:options]

    def _voters(self, agents: tuple[HiveAgent, ...]) -> int:
        ids = [agent.id for agent in agents]
        desks = {GENERAL: tuple(ids)} | {desk.id: desk.members for desk in self.desks}
        if self.policy.desk not in desks:
            raise unknown("desk", self.policy.desk, desks, ("policy", "desk"))
        if not (voters := set(desks[self.policy.desk]) & set(ids)):
            raise BadInput(f'the desk "{self.policy.desk}" has no agent to vote. Add members.', ("policy", "desk"))
        return len(voters)


def _bare(topic: str) -> str:
    return caseless(topic.strip().removeprefix("#"))


WORDS_IN_A_NAME = 2
LONGEST_WORD = 14


def topics_for(pitches: Sequence[str]) -> dict[str, str]:
    """Each pitch under its first words, or under more of them where those are taken."""
    named: dict[str, str] = {}
    for pitch in pitches:
        meaningful = gist(pitch)
        own = [word[:LONGEST_WORD] for word in words(pitch) if word in meaningful] or ["option"]
        stem, others = own[:WORDS_IN_A_NAME], frozenset[str]().union(*map(gist, named.values()))
        endings = [[], *([word] for word in own[WORDS_IN_A_NAME:] if word not in others), [str(len(named) + 1)]]
        named[next(name for ending in endings if (name := "-".join(stem + ending)) not in named)] = pitch
    return named
