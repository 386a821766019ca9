"""The question's share of the fold: which facts have been said, who could read them, and what was decided."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from typing import Self

from msgspec.structs import replace

from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import OPERATOR, Message
from jamroom.engine.core.roster import Roster
from jamroom.engine.core.spec import Fact, Policy, RoomSpec
from jamroom.engine.core.turn import Evidence, QuestionBrief, Turn
from jamroom.engine.gauges.relations import Relations
from jamroom.engine.questions.facts import FactMatch, held_by, leaders, matcher_for


class QuestionState:
    def __init__(self, spec: RoomSpec, policy: Policy, before: "QuestionState | None" = None) -> None:
        """`before` is how things stood when a stage opened, or a fork redefined the room."""
        assert spec.question is not None
        self.spec, self._policy = spec, policy
        self.options = spec.question.options
        self.matcher = matcher_for(self.options, spec.facts)
        self.said: dict[str, Message] = before.said.copy() if before else {}  # the first telling, by fact
        self.readers: dict[str, frozenset[str]] = before.readers.copy() if before else {}  # of any telling
        self.named: dict[str, str] = before.named.copy() if before else {}  # each agent's last word
        self.latest = FactMatch()  # in the last message
        self.news = False  # it told somebody a fact for the first time, or changed its author's word
        self.decision: str | None = before.decision if before else None
        self._held: dict[str, tuple[Fact, ...]] = {}
        self._agents = frozenset(agent.id for agent in spec.agents)

    def copy(self) -> Self:
        twin = copy(self)
        twin.said, twin.readers, twin.named = self.said.copy(), self.readers.copy(), self.named.copy()
        return twin

    def read_message(self, message: Message, roster: Roster, relations: Relations) -> None:
        who, self.latest, self.news = message.author, self.matcher.match(message.text), False
        readers = self._agents if message.audience is None else self._agents.intersection(message.audience)
        for fact in self.latest.facts:
            before = self.readers.get(fact.id, frozenset())
            if not readers <= before:
                self.readers[fact.id], self.news = before | readers if before else readers, True
                if who in roster.agents:
                    relations.novel(who, f'the fact "{fact.id}"')
            self.said.setdefault(fact.id, message)
        option = self.latest.option
        if option and who in roster.agents and not message.tool and self.named.get(who) != option:
            self.named[who], self.news = option, True

    def result(self) -> dict[str, object]:
        truth = (self.spec.question and self.spec.question.answer) or None
        return {"decision": self.decision, "truth": truth, "correct": None if truth is None else self.decision == truth}

    def majority(self, voters: Sequence[str]) -> str | None:
        """The option that more than half of them last named. With `plurality`, the most named, with ties by lot."""
        counts = Counter(self.named[who] for who in voters if who in self.named)
        if counts and self.spec.question and self.spec.question.plurality:
            return Dice(self.spec.seed).pick("tie", leaders(counts))
        return next((option for option, count in counts.items() if 2 * count > len(voters)), None)

    def held_by(self, who: str) -> tuple[Fact, ...]:
        if who not in self._held:
            self._held[who] = held_by(who, self.spec.facts)
        return self._held[who]

    def brief_for(self, who: str) -> QuestionBrief:
        return QuestionBrief(self.options, tuple(fact.text for fact in self.held_by(who)))

    def adapt_turn(self, turn: Turn, roster: Roster, simulated: bool) -> Turn:
        """The turn with what its view says of the question. Only a simulated agent is given the weights."""
        read = [(message, self.matcher.match(message.text)) for message in turn.view]
        named = {
            message.seq: heard.option
            for message, heard in read
            if heard.option and message.author in roster.agents and not message.tool
        }
        if not simulated:
            return replace(turn, named=named)
        if turn.summary:  # it gives back the facts that it holds, and nobody's vote
            read.insert(0, (Message(0, 0, OPERATOR, turn.summary), self.matcher.match(turn.summary)))
        agent, policy, to = roster.agents[turn.agent], self._policy, turn.facts.to
        evidence = Evidence(
            own=self.held_by(turn.agent),
            heard=tuple((fact, message) for message, heard in read for fact in heard.facts),
            readers=tuple(
                who
                for who in roster.agents_at(turn.facts.desk)
                if who != agent.id and (who in to or not to) and roster.hears(who, agent.id)
            ),
            conformity=policy.conformity if agent.conformity is None else agent.conformity,
            candour=policy.candour if agent.candour is None else agent.candour,
            report_back=policy.report_back,
        )
        return replace(turn, named=named, evidence=evidence)
