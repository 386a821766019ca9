"""What an agent is handed when it has the floor. It can reach nothing else."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import Exchange, Message
from jamroom.engine.core.spec import Fact

CHOOSING = "speaker"  # the purpose of a call to a turn rule


class Teammate(Struct, frozen=True):
    id: str
    name: str
    role: str


class QuestionBrief(Struct, frozen=True):
    """The room's question, and the facts that one agent holds, without their weights."""

    options: tuple[str, ...]
    facts: tuple[str, ...]

    def __str__(self) -> str:
        lines = [f"The group must choose one of: {'; '.join(self.options)}."]
        if self.facts:
            lines += ["What you know (the others may know different things):", *(f"- {fact}" for fact in self.facts)]
        return "\n".join(lines)


class Evidence(Struct, frozen=True):
    """All that a simulated agent has to go on: its own facts, and what is in its view."""

    own: tuple[Fact, ...]
    heard: tuple[tuple[Fact, Message], ...]  # oldest first
    readers: tuple[str, ...]  # the other agents who will read this turn
    conformity: float
    candour: float
    report_back: bool


class Briefing(Struct, frozen=True):
    """Who an agent is and what it alone knows. It is never part of the chat."""

    me: Teammate
    brief: str
    desk: str
    to: tuple[str, ...]
    teammates: tuple[Teammate, ...]
    people: tuple[str, ...]
    also_addressed: tuple[str, ...] = ()
    notes: Any = None  # the protocol's private facts; `str` puts them in words
    speaks: bool = True  # a selector or a judge only answers questions
    dossier: QuestionBrief | None = None

    def __str__(self) -> str:
        if not self.speaks:
            return "You help to run a group chat, and take no part in it. Answer in exactly the form that is asked for."
        lines = [f"You are {_introduced(self.me)} in a group chat, at the desk #{self.desk}."]
        if self.teammates:
            lines.append(f"Your teammates: {', '.join(map(_introduced, self.teammates))}.")
        lines.append(f"People: {', '.join('@' + person for person in self.people)}.")
        if self.to:
            lines.append(f"Your reply is private to {', '.join(self.to)}.")
        if self.also_addressed:
            lines.append(f"Also addressed: {', '.join(self.also_addressed)}.")
        if brief := self.brief.strip():
            lines.append(f"Your brief, which nobody else has seen:\n{brief}")
        return "\n".join(filter(None, [*lines, str(self.dossier or ""), str(self.notes or "")]))


class Turn(Struct, frozen=True):
    agent: str
    tick: int
    reason: str
    facts: Briefing
    view: tuple[Message, ...]
    dice: Dice
    rules: str = ""  # what the protocol expects of this reply, for a live seat
    moves: tuple[str, ...] = ()  # lines that the rules offer, which can be said as they stand
    named: Mapping[int, str] = {}  # with a question: the option that each agent's message in view backs, by number
    evidence: Evidence | None = None  # with a question, for a simulated agent only
    opened: int = 0  # the tick on which the stage's task was said

    @property
    def briefing(self) -> str:
        return str(self.facts)

    def own_lines(self) -> list[str]:
        return [message.text for message in self.view if message.author == self.agent]

    def unanswered(self) -> Message | None:
        """The oldest thing that a person has said to this agent, or to nobody in particular, and had no reply to."""
        waiting: list[Message] = []
        for message in self.view[-60:]:
            if message.tick <= self.opened or message.kind != "message":
                continue
            if message.author in self.facts.people:
                waiting += [message] if _is_for(message, self.agent) or not _is_for_someone(message) else []
            elif waiting:
                # Anyone's reply will do for what was put to nobody in particular.
                asking = (each for each in waiting if message.author == self.agent or not _is_for_someone(each))
                if answered := next((each for each in asking if each.author in message.mentions), None):
                    waiting.remove(answered)
        return next(iter(waiting), None)

    def fresh(self, purpose: str, lines: Sequence[str]) -> str:
        """Pick a line, passing over those already in view for as long as others remain."""
        said = "\n".join([message.text[:1000] for message in self.view[-60:]])
        last_said = list(map(said.rfind, _longest_literals(tuple(lines))))
        oldest = min(last_said)
        return self.dice.pick(purpose, [lines[place] for place, at in enumerate(last_said) if at == oldest])


class Rules(Struct, frozen=True):
    """What a protocol tells a live seat about one turn."""

    text: str
    moves: tuple[str, ...] = ()


class Ask(Struct, frozen=True):
    """A question that does not take the floor. Where `seat` is not live, the answer is None."""

    seat: str
    purpose: str
    question: str


class Reply(Struct, frozen=True):
    """A live seat's answer. No text, or blank text, is a pass."""

    text: str | None
    exchange: Exchange | None = None
    excuse: str = ""  # why there is no text, if not simply that the reply was blank


def _is_for(message: Message, agent: str) -> bool:
    return not {agent, "everyone", f"#{message.desk}"}.isdisjoint((*message.mentions, *message.to))


def _is_for_someone(message: Message) -> bool:
    return bool(message.mentions or message.to)


def _introduced(who: Teammate) -> str:
    about = ", ".join(filter(None, [who.name if who.name != who.id else "", who.role]))
    return f"@{who.id} ({about})" if about else f"@{who.id}"


@lru_cache(maxsize=2048)
def _longest_literals(templates: tuple[str, ...]) -> list[str]:
    return [max(template.replace("}", "{").split("{")[::2], key=len) for template in templates]
