"""Findings about handoffs: one that names nobody, and one that is never taken up."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from jamroom.engine.core.errors import nearest
from jamroom.engine.core.events import Event, Message, Stop
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Episode, Finding, blank_replier
from jamroom.engine.state import State
from jamroom.engine.text.code import own_prose
from jamroom.engine.text.wording import excerpt, named
from jamroom.engine.text.words import name_key

# How frameworks answer a handoff to a name that nobody has.
_NOBODY = re.compile(
    r"(?:co-?worker|agent|transfer_\w+|handoff\w*|recipient|teammate)\b[^\n]{0,80}?"
    r"\b(?:not found|not a valid|does not exist|not available|is unknown)"
    r"|\b(?:unknown|no such|invalid) (?:agent|co-?worker|recipient|tool)",
    re.IGNORECASE,
)
SHORT_ANSWER = 160  # characters; a coworker's real answer may speak of anything

FEWEST_LATER = 2  # messages, unless the run ends as if all were well
AFTER_A_PROMISE = 3  # the same; in a larger room, two for each agent
_VERBS = frozenset({
    "hand", "handing", "transfer", "transferring", "pass", "passing", "forward", "forwarding", "escalate", "escalating",
    "connect", "connecting", "route", "routing", "put", "putting",
})  # fmt: skip
_PARTICIPLES = frozenset({"transferred", "connected", "routed", "handed"})
_YOU_WILL_BE = r"\byou(?:(?:['’]ll| will) now be|(?:['’]re| are)(?: now)? being)"
_PROMISE = re.compile(
    r"(?:(?:\b(?:I(?:['’]ll| will| am|['’]m)|let me|while I)(?: now| going to| go ahead and)? |^(?=\w+ing you))"
    rf"(?:{'|'.join(_VERBS)}) (?:(?P<you>you)|(?P<talk>this|it|(?:this|the|your) (?:conversation|call|chat|request"
    r"|question|case))|(?:your|the) \w+)"
    rf"|(?P<passive>{_YOU_WILL_BE} (?:{'|'.join(_PARTICIPLES)})))"
    r"(?: over| off| on| back| through)? (?:to|with) (?:the |our |an? )?@?(?P<name>[\w-]+)"
    r"(?:(?: \w+)? (?:(?P<agent>agent|specialist)|(?P<team>team|department))\b)?",
    re.IGNORECASE,
)
_TO_ANYONE = re.compile(rf"{_YOU_WILL_BE} transferred(?:[.!]|$)", re.I)
ANYONE = "another agent"
_MAY_HAND_OVER = re.compile(r"transfer|hand_?(?:off|over)|escalat|route|forward|connect", re.IGNORECASE)  # of a tool
_CONDITION = re.compile(r"\b(?:if|unless|otherwise|in case|once|should|before|after|then|when|first)\b", re.IGNORECASE)
_QUOTATION = re.compile(r'(?<=[\w:,] )["“][^"”\n]*["”]')
_AFTERWARDS = re.compile(r"\b(?:who|so that|and they)\b.*")  # what the receiver will do is no condition
_PERSON = re.compile(r"user|human|customer$|live$|operator$|real$")
_AT_A_HANDOFF = re.compile(r"mentioned|[Hh]andoff")  # a stop that the program asked for, whoever was next
_UNNAMED = re.compile(r"assistant|ai|aimessage|model|unknown|agent(?:_\d+)?")


def names_nobody(result: Message) -> bool:
    may_refuse = result.is_result and (result.failed or len(result.text) < SHORT_ANSWER)
    return may_refuse and bool(_NOBODY.search(result.text, 0, 300))


class UnknownRecipient(Detector):
    kind = "unknown_recipient"
    advice = "Give the agent the exact names that it can hand over to, and answer any other name with that list."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._asked: dict[str, Message] = {}  # each agent's handoff that has no result yet
        self._misnamed: dict[str, list[Message]] = {}  # by author, the first few and the last
        self._episodes: dict[str, Episode] = {}

    def read(self, batch: Batch) -> None:
        for message in batch.messages if batch.routes or self._asked else ():
            if message.route and message.route.unknown:
                self._note(message, message.tick)
            elif message.route and message.tool:
                self._asked[message.author] = message
            elif (asked := self._asked.pop(message.author, None)) and names_nobody(message):
                self._note(asked, message.tick)

    def _note(self, message: Message, tick: int) -> None:
        who = message.author
        if who in self._misnamed or len(self._misnamed) < MOST_OF_A_KIND:
            self._misnamed[who] = [*self._misnamed.get(who, [])[:3], message]
            self._episodes.setdefault(who, Episode(noticed=tick)).add(message.tick, who)

    def findings(self) -> Iterable[Finding]:
        for who, calls in self._misnamed.items():
            names = list(dict.fromkeys(message.route.to for message in calls if message.route))
            meant = nearest(names[0], (agent for agent in self.state.roster.agents if agent != who))
            guess = f" Did it mean {meant}?" if meant else ""
            quoted = named([f'"{excerpt(name)}"' for name in names])
            detail = f"{who} chose a name that nobody has{self._episodes[who].times}: {quoted}.{guess}"
            yield self.found_in(self._episodes[who], detail)


@dataclass(slots=True)
class _Waiting:
    message: Message
    to: str
    allowed: int
    later: int = 0  # messages since
    got_blank: bool = False
    noticed: int | None = None


class DroppedHandoff(Detector):
    kind = "dropped_handoff"
    advice = "Check that the receiver runs next and gets the request, and that an agent makes the handoff it promises."
    can_be_withdrawn = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._waiting: dict[str, _Waiting] = {}  # by the key of the receiver's name
        self._last_handoff: Message | None = None

    def read(self, batch: Batch) -> None:
        promising = {batch.speech[at].seq for at in batch.saying(_VERBS | _PARTICIPLES)}
        calls = {m.seq for m in batch.tools if m.tool and not m.tool.result and _MAY_HAND_OVER.search(m.tool.name)}
        for event in batch.events if batch.routes or promising or calls or self._waiting else ():
            if self._waiting:
                self._follow(event)
            if type(event) is Message and (event.route or event.seq in promising):
                self._hand_over(event, batch.from_outside)
            elif type(event) is Message and event.seq in calls:
                self._last_handoff = event

    def _hand_over(self, message: Message, from_outside: bool) -> None:
        if route := message.route:
            self._last_handoff = message
            waiting = _Waiting(message, "" if route.unknown else route.to, FEWEST_LATER)
        elif (last := self._last_handoff) and last.author == message.author and message.seq - last.seq <= 2:
            return  # it speaks of the handoff that it has just made
        else:
            allowed = max(AFTER_A_PROMISE, 2 * len(self.state.roster.agents))
            # A framework hands over in the turn that promises it. In our rooms the receiver waits for the floor.
            noticed = message.tick if from_outside else None
            waiting = _Waiting(message, self._promised(message), allowed, noticed=noticed)
        key = name_key(waiting.to)
        if key and not _PERSON.match(key) and key != name_key(message.author) and len(self._waiting) < MOST_OF_A_KIND:
            self._waiting.setdefault(key, waiting)

    def _promised(self, message: Message) -> str:
        """The agent to whom the message promises, without a condition, to hand over."""
        ending = own_prose(message.text)[-1000:]
        for sentence in re.split(r"(?<=[.!?\n])\s", _QUOTATION.sub("", ending)):
            if _CONDITION.search(_AFTERWARDS.sub("", sentence)):
                continue
            if promise := _PROMISE.search(sentence):
                # A request that is passed to a team may go by other means, but the caller cannot.
                the_caller = promise["you"] or promise["passive"]
                has_a_title = (the_caller and promise["team"]) or ((the_caller or promise["talk"]) and promise["agent"])
                return promise["name"] if has_a_title or self._is_an_agent(name_key(promise["name"])) else ""
            if _TO_ANYONE.search(sentence):
                return ANYONE
        return ""

    def _is_an_agent(self, key: str) -> bool:
        return key in map(name_key, self.state.roster.agents)

    def _follow(self, event: Event) -> None:
        replier = blank_replier(event)
        for key, waiting in list(self._waiting.items()):
            if replier:
                waiting.got_blank |= self._may_be_receiver(replier, key, waiting)
            elif type(event) is Message and self._takes_up(event, key, waiting):
                del self._waiting[key]
                continue
            # Calls that are made together are answered together.
            if type(event) is Message and not (event.tool and event.author == waiting.message.author):
                waiting.later += 1
            finished = type(event) is Stop and event.reason == "finished" and not _AT_A_HANDOFF.search(event.detail)
            if waiting.noticed is None and (waiting.later >= waiting.allowed or finished or waiting.got_blank):
                waiting.noticed = event.tick

    def _takes_up(self, message: Message, key: str, waiting: _Waiting) -> bool:
        """Whether the receiver acts, or someone who may be the receiver does, or the handoff is refused or answered."""
        handoff = waiting.message
        if message.tool and message.tool.result:
            if not (handoff.tool and message.tool.name == handoff.tool.name):
                return False
            is_an_answer = len(message.text) > SHORT_ANSWER or not re.match("transfer|hand", handoff.tool.name)
            return is_an_answer or message.failed or names_nobody(message)
        if message.author not in self.state.roster.agents:
            return name_key(message.author) == key
        if not handoff.route and message.author == handoff.author:
            # Any call may be the handoff. Where agents have no names, the receiver may also introduce itself.
            introduction = rf"\b(?:I am|I['’]m|this is|as|welcome to)(?: \w+)? {re.escape(waiting.to)}"
            return message.tool is not None or bool(re.search(introduction, message.text[:300], re.IGNORECASE))
        return self._may_be_receiver(message.author, key, waiting)

    def _may_be_receiver(self, who: str, key: str, waiting: _Waiting) -> bool:
        author, handoff = name_key(who), waiting.message
        if who == handoff.author:
            return bool(handoff.route and _UNNAMED.fullmatch(author))
        is_loosely_named = not handoff.route and not self._is_an_agent(key)  # as a promise may name its receiver
        return bool(is_loosely_named or _UNNAMED.fullmatch(author) or key in author or author in key)

    def findings(self) -> Iterable[Finding]:
        for waiting in self._waiting.values():
            if waiting.noticed is not None:
                message, to = waiting.message, excerpt(waiting.to)
                did = f"handed over to {to}" if message.route else f"said that it would hand over to {to}"
                then = "gave only a blank reply" if waiting.got_blank else "did nothing after that"
                outcome = "none took over" if waiting.to == ANYONE else f"{to} {then}"
                detail = f"{message.author} {did} at tick {message.tick:,}, and {outcome}."
                yield self.found(message.tick, waiting.noticed, [message.author], detail, waiting.noticed)
