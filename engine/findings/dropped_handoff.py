"""Work is handed over, or that is promised, and the receiver never acts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from jamroom.engine.core.events import Event, Message, Stop
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.findings.unknown_recipient import SHORT_ANSWER, names_nobody
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt
from jamroom.engine.text.words import name_key

FEWEST_LATER = 2  # messages, unless the run ends as if all were well
AFTER_A_PROMISE = 3  # the same; in a larger room, two for each agent
_VERBS = frozenset({
    "hand", "handing", "transfer", "transferring", "pass", "passing", "forward", "forwarding", "escalate", "escalating",
    "connect", "connecting", "route", "routing",
})  # fmt: skip
_PROMISE = re.compile(
    rf"\b(?:I(?:['’]ll| will| am|['’]m)|let me)(?: now| going to)? (?:{'|'.join(_VERBS)}) "
    r"(?:you|this|it|your \w+|the \w+)"
    r"(?: over| off| on)? (?:to|with) (?:the |our |a )?@?(?P<name>[\w-]+)(?P<title>(?: \w+)? (?:agent|specialist)\b)?",
    re.IGNORECASE,
)
_IF = re.compile(r"\b(?:if|unless|otherwise|in case|once|should)\b", re.IGNORECASE)
_PERSON = re.compile(r"user|human|customer$|live$|operator$")
_AT_A_HANDOFF = re.compile(r"mentioned|[Hh]andoff")  # a stop that the program asked for, whoever was next
_UNNAMED = re.compile(r"assistant|ai|aimessage|model|unknown|agent(?:_\d+)?")


@dataclass(slots=True)
class _Waiting:
    message: Message
    to: str
    patience: int
    later: int = 0
    noticed: int | None = None


class DroppedHandoff(Detector):
    kind = "dropped_handoff"
    advice = (
        "Check that the receiver is wired in and is called next, and make an agent call the handoff that it promises."
    )
    key_words = _VERBS
    can_be_withdrawn = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._waiting: dict[str, _Waiting] = {}  # by the key of the receiver's name

    def read(self, batch: Batch) -> None:
        hints = {batch.speech[at].seq for at in batch.saying(self.key_words)}
        for event in batch.events if batch.routes or hints or self._waiting else ():
            if self._waiting:
                self._follow(event)
            if type(event) is Message and (event.route or event.seq in hints):
                self._hand_over(event)

    def _hand_over(self, message: Message) -> None:
        route, agents = message.route, self.state.roster.agents
        if route:
            to, patience = "" if route.unknown else route.to, FEWEST_LATER
        else:
            ending = message.text[-1000:]
            sentences = re.split(r"(?<=[.!?\n])\s", ending) if _PROMISE.search(ending) else ()
            promise = next(filter(None, (_PROMISE.search(each) for each in sentences if not _IF.search(each))), None)
            is_meant = promise and (promise["title"] or name_key(promise["name"]) in map(name_key, agents))
            to, patience = promise["name"] if promise and is_meant else "", max(AFTER_A_PROMISE, 2 * len(agents))
        key = name_key(to)
        is_a_persons = _PERSON.match(key) or key == name_key(message.author)
        if key and not is_a_persons and len(self._waiting) < MOST_OF_A_KIND:
            self._waiting.setdefault(key, _Waiting(message, to, patience))

    def _follow(self, event: Event) -> None:
        for key, waiting in list(self._waiting.items()):
            if type(event) is Message and self._settles(event, key, waiting):
                del self._waiting[key]
                continue
            # Calls that are made together are answered together.
            if type(event) is Message and not (event.tool and event.author == waiting.message.author):
                waiting.later += 1
            finished = type(event) is Stop and event.reason == "finished" and not _AT_A_HANDOFF.search(event.detail)
            if waiting.noticed is None and (waiting.later >= waiting.patience or finished):
                waiting.noticed = event.tick

    def _settles(self, message: Message, key: str, waiting: _Waiting) -> bool:
        """The receiver acts, or someone who may be the receiver does, or the handoff was refused or answered."""
        handoff, author = waiting.message, name_key(message.author)
        if message.tool and message.tool.result:
            if not (handoff.tool and message.tool.name == handoff.tool.name):
                return False
            is_an_answer = len(message.text) > SHORT_ANSWER or not re.match("transfer|hand", handoff.tool.name)
            return is_an_answer or message.failed or names_nobody(message)
        if message.author not in self.state.roster.agents:
            return author == key
        if _UNNAMED.fullmatch(author) or (message.author != handoff.author and (key in author or author in key)):
            return True
        # A promise names its receiver loosely, so any call or any newcomer may be its keeping.
        is_known = key in map(name_key, self.state.roster.agents)
        return not handoff.route and not is_known and (message.author != handoff.author or message.tool is not None)

    def findings(self) -> Iterable[Finding]:
        for waiting in self._waiting.values():
            if waiting.noticed is not None:
                message, to = waiting.message, excerpt(waiting.to)
                did = f"handed over to {to}" if message.route else f"said that it would hand over to {to}"
                detail = f"{message.author} {did} at tick {message.tick:,}, and {to} did nothing after that."
                yield self.found(message.tick, waiting.noticed, [message.author], detail, waiting.noticed)
