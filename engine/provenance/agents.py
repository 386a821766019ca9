"""Telling agents apart by their threads and system prompts, and naming them as the evidence comes in."""

from collections import Counter
from collections.abc import Mapping, Sequence

from jamroom.engine.core import limits
from jamroom.engine.provenance.inferred import InferredAgent, InferredTurn, Occurrence
from jamroom.engine.provenance.names import Name, NameConfidence
from jamroom.engine.provenance.prompts import PromptSignature
from jamroom.engine.text.words import name_key

EVERYONE_ELSE = "others"


class AgentIdentifier:
    """`remembered` gives the name that each prompt had in the run that this is a fork of."""

    def __init__(self, remembered: Mapping[str, str]) -> None:
        self.agents: list[InferredAgent] = []
        self.changes = 0  # rises whenever events that are already written would now be written otherwise
        self._remembered = remembered
        self._by_prompt: dict[str, list[InferredAgent]] = {}
        self._tools: set[str] = set()  # which a label must not be taken for

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(agent.id for agent in self.agents))

    def note_tools(self, names: Sequence[str]) -> None:
        self._tools.update(map(name_key, names))

    def is_named_otherwise(self, signature: PromptSignature, name: Name) -> bool:
        """Whether the agents with this prompt were at work before, and not under this name."""
        alike = self._by_prompt.get(signature.prompt, ())
        return bool(alike) and not any(a.name.key and a.name.key in name.key for a in alike)

    def identify(
        self,
        signature: PromptSignature,
        given: str,
        called: Name,
        occurrences: Sequence[Occurrence],
        of_thread: InferredAgent | None,
    ) -> InferredAgent:
        """`given` is the user's name for it, and `called` the name in the handoff or choice that led to this call."""
        names = [signature.name, called]
        if given:
            names.append(Name(given, NameConfidence.GIVEN))
        elif remembered := self._remembered.get(signature.prompt):
            names.append(Name(remembered, NameConfidence.REMEMBERED))
        name = max(names, key=lambda name: name.confidence)
        self._apply_labels(occurrences)
        if of_thread and given and of_thread.name.key != name.key:
            of_thread = None
        agent = of_thread or self._known(signature, name, occurrences) or self._new(signature, name)
        if agent not in (alike := self._by_prompt.setdefault(signature.prompt, [])):
            alike.append(agent)
        self.rename(agent, name)
        self._split_agents_sharing_prompt(agent, occurrences)
        return agent

    def rename(self, agent: InferredAgent, name: Name) -> None:
        if name.confidence > agent.name.confidence:
            agent.name = name
            self._assign_ids()

    def _known(self, signature: PromptSignature, name: Name, occurrences: Sequence[Occurrence]) -> InferredAgent | None:
        if name.confidence >= NameConfidence.CALLED:
            for agent in self.agents:
                if agent.name.key == name.key and agent.name.confidence >= NameConfidence.LABELLED:
                    return agent

        def may_be(agent: InferredAgent) -> bool:
            confidences = name.confidence, agent.name.confidence
            return NameConfidence.GIVEN not in confidences and min(confidences) < NameConfidence.LABELLED

        alike = list(filter(may_be, self._by_prompt.get(signature.prompt, ())))
        own = (turn.agent for turn in reversed(_turns(occurrences, "assistant", "call")))
        if found := next((agent for agent in own if agent in alike), None):
            return found
        # An agent is seldom handed its own last words as someone else's, with a name on them.
        labelled = [each for each in occurrences if each.label.confidence >= NameConfidence.LABELLED]
        others = {turn.agent for turn in _turns(labelled, "user")}
        answers_one = any(turn.agent in others for turn in _turns(occurrences[-1:], "user"))
        return next((agent for agent in alike if not (answers_one and agent in others)), None)

    def _new(self, signature: PromptSignature, name: Name) -> InferredAgent:
        if len(self.agents) >= limits.AGENTS:
            return self.agents[-1]
        is_last = len(self.agents) == limits.AGENTS - 1
        self.agents.append(InferredAgent(signature, Name(EVERYONE_ELSE, NameConfidence.GIVEN) if is_last else name))
        self._assign_ids()
        return self.agents[-1]

    def _apply_labels(self, occurrences: Sequence[Occurrence]) -> None:
        """Name agents by the labels that a request puts on their words."""
        labelled = [each for each in occurrences if each.label.text]
        # A lone heading in a system prompt is a section of it, such as "Known:".
        is_a_transcript = sum(each.role == "system" for each in labelled) > 1
        for each in labelled:
            label, turn = each.label, each.message.by
            if not isinstance(turn, InferredTurn) or label.key == turn.agent.name.key:
                continue
            is_a_section = each.role == "system" and not is_a_transcript
            tool = each.message.tool
            is_a_tool = label.key in self._tools or (tool and (each.kept or name_key(tool.name) == label.key))
            is_stray = is_a_section or is_a_tool
            if label.confidence == NameConfidence.HEADED and is_stray:
                continue
            if label.confidence == turn.agent.name.confidence == NameConfidence.LABELLED and each.message.reply_of:
                namesakes = (agent for agent in self.agents if agent.name.key == label.key)
                self._reassign(turn, next(namesakes, None) or self._new_with_same_prompt(turn.agent, label))
            else:
                self.rename(turn.agent, label)

    def _split_agents_sharing_prompt(self, agent: InferredAgent, occurrences: Sequence[Occurrence]) -> None:
        """If some of an agent's replies come back as its own and others as the user's, it is two with one prompt."""
        if agent.name.confidence >= NameConfidence.LABELLED:
            return
        own = {turn for turn in _turns(occurrences, "assistant") if turn.agent is agent}
        theirs = [turn for turn in _turns(occurrences, "user") if turn.agent is agent and turn not in own]
        if own and theirs:
            others = (other for other in self._by_prompt[agent.signature.prompt] if other is not agent)
            other = next(others, None) or self._new_with_same_prompt(agent, agent.name)
            for turn in theirs:
                self._reassign(turn, other)

    def _new_with_same_prompt(self, agent: InferredAgent, name: Name) -> InferredAgent:
        other = self._new(agent.signature, name)
        self._by_prompt[agent.signature.prompt].append(other)
        return other

    def _reassign(self, turn: InferredTurn, agent: InferredAgent) -> None:
        self.changes += turn.agent is not agent
        turn.agent = agent

    def _assign_ids(self) -> None:
        """Agents that the program itself calls by one name are one agent. Other namesakes are numbered."""
        before = [agent.id for agent in self.agents]
        names = (agent.name for agent in reversed(self.agents))
        sure = {name.key: name.text for name in names if name.confidence >= NameConfidence.LABELLED}
        used = Counter(sure.keys())
        for number, agent in enumerate(self.agents, 1):
            name = agent.name
            if name.confidence >= NameConfidence.LABELLED:
                agent.id = sure[name.key]
            else:
                used[name.key] += 1
                agent.id = name.text if name.text and used[name.key] == 1 else f"{name.text or 'agent'}-{number}"
        self.changes += before != [agent.id for agent in self.agents]


def _turns(occurrences: Sequence[Occurrence], *roles: str) -> list[InferredTurn]:
    """The turns whose replies are items of their own in a request, in one of these roles."""
    return [turn for each in occurrences if each.alone and each.role in roles and (turn := each.message.reply_of)]
