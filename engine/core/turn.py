"""What an agent is handed when it has the floor. It can reach nothing else."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from jamroom.engine.core import prompts
from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import Event, Exchange, Message
from jamroom.engine.core.spec import Fact, Prompts

CHOOSING = "speaker"  # the purpose of a call to the user's speaker rule
DIRECTING = "master"  # and of one to a game master
CALLING = "tool"  # to a function that an agent calls
CONSULTED = "teammate"  # to an agent that another calls as a tool
SUMMARISING = "summary"  # to an agent, for a summary of what has left its window
SCORING = "score"  # to the room's scorer


class Teammate(Struct, frozen=True):
    id: str
    name: str
    role: str

    def __str__(self) -> str:
        about = ", ".join(filter(None, [self.name if self.name != self.id else "", self.role]))
        return f"@{self.id} ({about})" if about else f"@{self.id}"


class QuestionBrief(Struct, frozen=True):
    """The room's question, and the facts that one agent holds, without their weights."""

    options: tuple[str, ...]
    facts: tuple[str, ...]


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
    question: QuestionBrief | None = None
    unheard_by: tuple[str, ...] = ()  # the teammates who are not linked to it

    def __str__(self) -> str:
        return prompts.render(prompts.BRIEFING, **asdict(self))


class ToolRequest(Struct, frozen=True):
    name: str
    arguments: str = ""  # JSON, as the model wrote it
    id: str = ""

    def __str__(self) -> str:
        return f"{self.name}({self.arguments})"


class ToolReply(Struct, frozen=True):
    call: ToolRequest
    text: str
    failed: bool = False

    def __str__(self) -> str:
        return f"Error: {self.text}" if self.failed else self.text


class ToolRound(Struct, frozen=True):
    """A reply that called tools, and what they returned."""

    text: str
    results: tuple[ToolReply, ...]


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
    new_events: tuple[Event, ...] = ()  # for a speaker rule or a master: all that was logged since its last call
    case: Mapping[str, Any] = {}  # the row of the cases file that the room is playing
    choices: tuple[str, ...] = ()  # if a game master asks for one of them
    line: str | None = None  # what a simulated speaker must say, if the protocol decides that
    asked: Message | None = None  # the person's message that it is to answer, out of turn
    summary: str = ""  # of the messages that have left its window
    task: str = ""
    prompts: Prompts = Prompts()
    tools: tuple[str, ...] = ()  # the names that it can call
    may_call: bool = False  # it has rounds of calls left on this tick
    rounds: tuple[ToolRound, ...] = ()  # of this turn so far
    call: ToolRequest | None = None  # for a tool's own seat

    @property
    def results(self) -> list[ToolReply]:
        return [result for each in self.rounds for result in each.results]

    @property
    def random(self) -> Random:
        return self.dice.generator

    @property
    def briefing(self) -> str:
        return str(self.facts)

    @property
    def recent(self) -> tuple[Message, ...]:
        """The end of the view, so that a simulated turn costs the same under any window."""
        return self.view[-60:]

    def own_lines(self) -> list[str]:
        return [message.text for message in self.view if message.author == self.agent]

    def unanswered(self) -> Message | None:
        """The oldest thing that a person has said to this agent, or to nobody in particular, and had no reply to."""
        waiting: list[Message] = []
        for message in self.recent:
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
        """Pick one of the lines, preferring those that are not already in view."""
        said = "\n".join([message.text[:1000] for message in self.recent])
        last_said = list(map(said.rfind, _longest_literals(tuple(lines))))
        oldest = min(last_said)
        return self.dice.pick(purpose, [lines[place] for place, at in enumerate(last_said) if at == oldest])


class Rules(Struct, frozen=True):
    """What a protocol tells a live seat about one turn."""

    text: str
    moves: tuple[str, ...] = ()


class Ask(Struct, frozen=True):
    """A question for a seat that does not have the floor. If that seat is not live, the answer is None."""

    seat: str
    purpose: str
    question: str | Callable[[], str]  # a function is called only if the seat is live


class Reply(Struct, frozen=True):
    """A seat's answer. Without text, it passes the turn."""

    text: str | None
    exchange: Exchange | None = None
    excuse: str = ""  # why there is no text, unless the reply was simply blank
    to: tuple[str, ...] = ()  # the only participants who may read it; by default, those that the floor names
    tool_calls: tuple[ToolRequest, ...] = ()


def _is_for(message: Message, agent: str) -> bool:
    return not {agent, "everyone", f"#{message.desk}"}.isdisjoint((*message.mentions, *message.to))


def _is_for_someone(message: Message) -> bool:
    return bool(message.mentions or message.to)


@lru_cache(maxsize=2048)
def _longest_literals(templates: tuple[str, ...]) -> list[str]:
    return [max(template.replace("}", "{").split("{")[::2], key=len) for template in templates]
