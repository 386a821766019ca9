"""Who is speaking: telling agents apart by their system prompts, and naming them as the evidence comes in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jamroom.engine.core import limits
from jamroom.engine.provenance.inferred import InferredAgent, InferredTurn, Occurrence
from jamroom.engine.provenance.names import Name, NameConfidence, stated_name
from jamroom.engine.provenance.volatile import normalise_prompt, outline

EVERYONE_ELSE = "others"


class PromptSignature(NamedTuple):
    """What a request says of its agent, before the talk in it is read."""

    prompt: str
    outline: str
    name: Name

    @classmethod
    def of(cls, system_prompt: str, opening: str) -> "PromptSignature":
        """With no system prompt, the opening message may say who is called."""
        name = stated_name(system_prompt or opening)
        if not system_prompt and name.proof < NameConfidence.STATED:
            name = Name()
        return cls(f"{name.key}:{normalise_prompt(system_prompt)}", f"{name.key}:{outline(system_prompt)}", name)


class AgentIdentifier:
    """`remembered` gives the name that each prompt had in the run that this is a fork of."""

    def __init__(self, remembered: Mapping[str, str]) -> None:
        self.agents: list[InferredAgent] = []
        self.changes = 0  # rises whenever lines that are already written would now be written otherwise
        self._remembered = remembered
        self._by_prompt: dict[str, list[InferredAgent]] = {}

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(agent.id for agent in self.agents))

    def identify(
        self, looks: PromptSignature, given: str, summoned: Name, sightings: Sequence[Occurrence]
    ) -> InferredAgent:
        remembered = self._remembered.get(looks.prompt)
        names = (
            [Name(given, NameConfidence.GIVEN)]
            if given
            else [Name(remembered, NameConfidence.REMEMBERED)]
            if remembered
            else []
        )
        name = max([*names, looks.name, summoned], key=lambda name: name.proof)
        self._take_labels(sightings)
        agent = self._known(looks, name, sightings) or self._new(looks, name)
        if agent not in (alike := self._by_prompt.setdefault(looks.prompt, [])):
            alike.append(agent)
        self._rename(agent, name)
        self._part_twins(agent, sightings)
        return agent

    def _known(self, looks: PromptSignature, name: Name, sightings: Sequence[Occurrence]) -> InferredAgent | None:
        if name.proof >= NameConfidence.SUMMONED:
            for agent in self.agents:
                if agent.name.key == name.key and agent.name.proof >= NameConfidence.LABELLED:
                    return agent

        def may_be(agent: InferredAgent) -> bool:
            if NameConfidence.GIVEN in (name.proof, agent.name.proof):
                return False
            return min(name.proof, agent.name.proof) < NameConfidence.LABELLED

        alike = list(filter(may_be, self._by_prompt.get(looks.prompt, ())))
        own = [turn.agent for turn in _turns(sightings, "assistant", "call")]
        if not alike:  # a prompt that grows, or has a field filled in, is the same agent's if it goes on with its words
            last = next(filter(may_be, own[-1:]), None)
            grown = last and name.proof < NameConfidence.SUMMONED and _goes_on(last, looks)
            return last if grown else None
        if found := next((agent for agent in reversed(own) if agent in alike), None):
            return found
        # An agent is seldom handed its own last words as someone else's, with a name on them.
        others = {
            turn.agent
            for each in sightings
            if each.label.proof >= NameConfidence.LABELLED
            for turn in _turns([each], "user")
        }
        answers_one = bool(sightings) and any(turn.agent in others for turn in _turns(sightings[-1:], "user"))
        return next((agent for agent in alike if not (answers_one and agent in others)), None)

    def _new(self, looks: PromptSignature | InferredAgent, name: Name) -> InferredAgent:
        if len(self.agents) >= limits.AGENTS:
            return self.agents[-1]
        last_seat = len(self.agents) == limits.AGENTS - 1
        self.agents.append(
            InferredAgent(looks.prompt, looks.outline, Name(EVERYONE_ELSE, NameConfidence.GIVEN) if last_seat else name)
        )
        self._settle_ids()
        return self.agents[-1]

    def _take_labels(self, sightings: Sequence[Occurrence]) -> None:
        for sighting in sightings:
            label, turn = sighting.label, sighting.line.by
            if not label.text or not isinstance(turn, InferredTurn) or label.key == turn.agent.name.key:
                continue
            if label.proof == turn.agent.name.proof == NameConfidence.LABELLED and sighting.line.reply_of:
                twins = (twin for twin in self.agents if twin.name.key == label.key)
                self._recredit(turn, next(twins, None) or self._twin(turn.agent, label))
            else:
                self._rename(turn.agent, label)

    def _part_twins(self, agent: InferredAgent, sightings: Sequence[Occurrence]) -> None:
        """If some of an agent's replies come back as its own and others as the user's, it is two with one prompt."""
        own = [turn for turn in _turns(sightings, "assistant") if turn.agent is agent]
        theirs = [turn for turn in _turns(sightings, "user") if turn.agent is agent and turn not in own]
        if own and theirs and agent.name.proof < NameConfidence.LABELLED:
            twins = (twin for twin in self._by_prompt[agent.prompt] if twin is not agent)
            twin = next(twins, None) or self._twin(agent, agent.name)
            for turn in theirs:
                self._recredit(turn, twin)

    def _twin(self, agent: InferredAgent, name: Name) -> InferredAgent:
        twin = self._new(agent, name)
        self._by_prompt[agent.prompt].append(twin)
        return twin

    def _recredit(self, turn: InferredTurn, agent: InferredAgent) -> None:
        self.changes += turn.agent is not agent
        turn.agent = agent

    def _rename(self, agent: InferredAgent, name: Name) -> None:
        if name.proof > agent.name.proof:
            agent.name = name
            self._settle_ids()

    def _settle_ids(self) -> None:
        """Agents that the program itself calls by one name are one agent. Other namesakes are numbered."""
        before = [agent.id for agent in self.agents]
        sure = {
            agent.name.key: agent.name.text
            for agent in self.agents[::-1]
            if agent.name.proof >= NameConfidence.LABELLED
        }
        used = Counter(sure.keys())
        for number, agent in enumerate(self.agents, 1):
            name = agent.name
            if name.proof >= NameConfidence.LABELLED:
                agent.id = sure[name.key]
            else:
                used[name.key] += 1
                agent.id = name.text if name.text and used[name.key] == 1 else f"{name.text or 'agent'}-{number}"
        self.changes += before != [agent.id for agent in self.agents]


def _turns(sightings: Sequence[Occurrence], *roles: str) -> list[InferredTurn]:
    """The turns whose replies are messages of their own in a request, in one of these roles."""
    return [turn for each in sightings if each.alone and each.role in roles and (turn := each.line.reply_of)]


def _goes_on(agent: InferredAgent, looks: PromptSignature) -> bool:
    has_a_prompt = not agent.prompt.endswith(":")
    return has_a_prompt and (looks.outline == agent.outline or looks.prompt.startswith(agent.prompt))
