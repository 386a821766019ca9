"""From calls to events. A call takes a tick as it ends; what it brings that is new is said before that tick."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from jamroom.engine.core.events import (
    CallBodies,
    Event,
    Exchange,
    Floor,
    Heading,
    Message,
    NewChat,
    Omitted,
    Passed,
    Route,
    Stop,
    StopReason,
)
from jamroom.engine.core.roster import Roster
from jamroom.engine.llm.api import ModelReply
from jamroom.engine.llm.bodies import Bodies
from jamroom.engine.llm.content import Item, fields_of
from jamroom.engine.llm.packing import Source, check_of, pack
from jamroom.engine.llm.request import Request
from jamroom.engine.protocols.chat.spec import ChatSpec, watched_chat
from jamroom.engine.provenance.agents import AgentIdentifier, PromptSignature
from jamroom.engine.provenance.inferred import InferredMessage, InferredTurn, Occurrence
from jamroom.engine.provenance.matching import MessageMatcher
from jamroom.engine.provenance.names import (
    Name,
    NameConfidence,
    asked_by,
    asks_who_is_next,
    choice_in,
    handed_to,
    name_from,
    target_of,
)

SELECTOR = "#selector"


class CallReason(NamedTuple):
    """Why an agent was called. `line` is the tool call that led there."""

    reason: str = "called"
    name: Name = Name()
    line: InferredMessage | None = None


@dataclass(eq=False)
class OpenCall:
    request: Request
    given_name: str = ""
    partial: bool = False
    turn: InferredTurn | None = None  # None while it may prove to be a selector's
    sightings: list[Occurrence] = field(default_factory=list)
    why: CallReason = CallReason()  # noqa: RUF009 (it is immutable)

    @property
    def seat(self) -> str:
        return self.turn.agent.id if self.turn else SELECTOR


class CallOutcome(NamedTuple):
    response: Any = None
    status: int = 0
    error: str = ""
    millis: int = 0
    time: float | None = None
    remark: str = ""  # on where the answer came from, if not from the model
    omitted: tuple[Omitted, ...] = ()  # what was masked in the response


class _Ended(NamedTuple):
    turn: InferredTurn | None
    why: CallReason
    exchange: Exchange
    remark: str


class CallTranscriber:
    """`events` only grows, until a name changes: then it is another list, of another `room`."""

    def __init__(self, title: str, names: Sequence[tuple[str, str]] = (), remembered: Mapping[str, str] = {}) -> None:
        self.room: ChatSpec = watched_chat(title, (), ())
        self.events: list[Event] = []
        self.last_trouble = ""  # with the latest call
        self._names = names
        self._entries: list[InferredMessage | _Ended | Event] = []
        self._talk, self._cast = MessageMatcher(self._note), AgentIdentifier(remembered)
        self._people: dict[str, None] = {}
        self._roster = Roster.opening(self.room)
        self._written, self._written_as = 0, (0, 0)
        self._wires: list[CallBodies] = []
        self._latest: dict[object, int] = {}  # each agent's last call
        self._bodies = Bodies(self._wires, lambda seq: self._talk.lines[seq].text)
        self._summons: list[CallReason] = []

    @property
    def tick(self) -> int:
        return self._talk.tick

    def begin(self, call: OpenCall) -> None:
        """Take in a request. Call it again if the request is changed before it is sent."""
        if call.turn or not _may_select(call.request):
            self._hear(call)
        self._write()

    def end(self, call: OpenCall, outcome: CallOutcome) -> None:
        request, talk = call.request, self._talk
        reply = request.api.reply(fields_of(outcome.response)) if 0 < outcome.status < 300 else ModelReply([])
        said = [item for item in reply.items if item.role in ("assistant", "call")]
        choice = "" if call.turn or call.given_name else _choice(request, said)
        if call.turn is None and not choice and (said or not outcome.error):
            self._hear(call)
        if choice:
            call.sightings = talk.pasted_in(request.items)
            self._summons = [CallReason("selector", name_from(choice, NameConfidence.SUMMONED))]
        elif said:
            self._summons = [why for why in self._summons if why is not call.why and why.reason != "selector"][-8:]

        talk.tick += 1
        place, turn = len(self._entries), call.turn
        self._entries.append(Heading(self.tick, ""))  # its place is kept, since its wire refers to the lines it says
        lines = [talk.say(item, turn, outcome.time) for item in said] if turn else []
        exchange = Exchange(
            self.tick, SELECTOR, "turn" if turn else "select", reply=choice, error=outcome.error, millis=outcome.millis,
            tokens_in=reply.usage.input or 0, tokens_out=reply.usage.output or 0,
            wire=self._wire(call, outcome, lines),
        )  # fmt: skip
        cut_off = f"the reply was cut off: {reply.unfinished}" if reply.unfinished else ""
        self._entries[place] = _Ended(turn, call.why, exchange, cut_off or outcome.remark)
        self.last_trouble = outcome.error or cut_off
        self._write()

    def remark(self, text: str) -> None:
        self._entries.append(Heading(self.tick, text))
        self._write()

    def hear_results(self, results: Sequence[Item]) -> None:
        """Take in what tools returned that no model was sent."""
        self._talk.hear(results, lambda line: False)
        self._write()

    def new_chat(self, number: int, title: str) -> None:
        """What is said from now on is no quote of what came before, however alike."""
        self._talk.tick += number > 1
        self._talk.forget()
        self._summons = []
        self._entries.append(NewChat(self.tick, number, title))

    def stop(self, reason: StopReason, detail: str) -> None:
        self._entries.append(Stop(self.tick, reason, detail))
        self._write()

    def _note(self, line: InferredMessage) -> None:
        self._entries.append(line)
        if isinstance(line.by, str):
            self._people[line.by] = None

    def _hear(self, call: OpenCall) -> None:
        request, first_new = call.request, len(self._talk.lines)
        looks = looks_of(request)

        def is_callers(line: InferredMessage) -> bool:
            return isinstance(line.by, InferredTurn) and line.by.agent.prompt == looks.prompt

        call.sightings = self._talk.hear(request.items, is_callers)
        self._note_handoffs(self._talk.lines[first_new:])
        if call.turn is None:
            prompt = request.system_prompt or _opening(request)
            given = call.given_name or next((name for name, text in self._names if text in prompt), "")
            why = self._why(call)
            call.turn = InferredTurn(self._cast.identify(looks, given, why.name, call.sightings))
            name = call.turn.agent.name
            meant = why.reason != "handoff" or name.key in why.name.key or why.name.key in name.key
            call.why = why if meant else CallReason()

    def _note_handoffs(self, lines: Sequence[InferredMessage]) -> None:
        for line in lines:
            if line.tool and not line.tool.result and (name := target_of(line.tool.name, line.arguments)).text:
                self._summons.append(CallReason("handoff", name, line))

    def _why(self, call: OpenCall) -> CallReason:
        offered = call.request.tools
        last = call.sightings[-1] if call.sightings else None
        for sighting in reversed(call.sightings):
            line = sighting.line
            is_pending = sighting.role == "user" and line.reply_of and line in self._talk.awaited
            if is_pending and line.tool and line.tool.name not in offered and not target_of(line.tool.name, "").text:
                return CallReason("tool call", asked_by(line.tool.name, line.arguments), line)
        for why in reversed(self._summons):
            tool = why.line.tool.name if why.line and why.line.tool else ""
            if tool not in offered or why.name.key not in tool.lower():  # nobody is offered a handoff to itself
                return why
        return CallReason("tool result" if last and last.role == "result" else "called")

    def _wire(self, call: OpenCall, outcome: CallOutcome, said: Sequence[InferredMessage]) -> CallBodies:
        """Its bodies are stored against those of the call that it goes on from."""
        number, agent = len(self._wires), call.turn and call.turn.agent
        own = (turn.number for each in reversed(call.sightings) if (turn := each.line.reply_of) and turn.agent is agent)
        base = next(own, self._latest.get(agent, number - 1))
        before = self._bodies.of(base) if base >= 0 else ("", "")
        had = {seq for run in self._wires[base].given for seq in range(*run)} if agent in self._latest else set()
        whole = {each.line.seq for each in call.sightings if not each.kept}
        texts = msgspec.json.encode(call.request).decode(), msgspec.json.encode(outcome.response).decode()
        wire = CallBodies(
            given=_runs(sorted(whole)),
            request=pack(texts[0], before[0], [_source(e.line) for e in call.sightings if e.line.seq not in had]),
            response=pack(texts[1], before[1], list(map(_source, said))),
            check=check_of("".join(texts)),
            back=number - base if base >= 0 else 0,
            said=len(said),
            cut=tuple(sorted({(e.line.seq, *e.kept) for e in call.sightings if e.kept and e.line.seq not in whole})),
            status=outcome.status,
            partial=call.partial,
            omitted=outcome.omitted,
        )
        self._wires.append(wire)
        self._bodies.keep(number, texts)
        self._latest[agent] = number
        if call.turn:
            call.turn.number = number
        self._note_handoffs(said)
        return wire

    def _write(self) -> None:
        events = self.events
        if self._written_as != (cast := (self._cast.changes, len(self._people))):
            agents = self._cast.ids
            self.room = watched_chat(self.room.name, agents, (who for who in self._people if who not in agents))
            self._roster, self._written_as, self._written, events = Roster.opening(self.room), cast, 0, []
        events += [event for entry in self._entries[self._written :] for event in self._events_of(entry)]
        self.events, self._written = events, len(self._entries)

    def _events_of(self, entry: InferredMessage | _Ended | Event) -> Iterator[Event]:
        if isinstance(entry, InferredMessage):
            author, text = entry.author, entry.text
            spans = self._roster.mentions(text, author) if entry.kind == "message" else ()
            to = handed_to(entry.tool.name, entry.arguments) if entry.tool and entry.reply_of else ""
            yield Message(
                entry.tick, entry.seq, author, text, spans=spans, kind=entry.kind, tool=entry.tool, time=entry.time,
                route=Route(to) if to else None,
            )  # fmt: skip
        elif isinstance(entry, _Ended):
            yield from _events_of_call(entry)
        else:
            yield entry


def looks_of(request: Request) -> PromptSignature:
    return PromptSignature.of(request.system_prompt, _opening(request))


def _opening(request: Request) -> str:
    return request.items[0].text if request.items else ""


def _may_select(request: Request) -> bool:
    last = request.items[-1] if request.items else None
    asked = last.text if last and last.role in ("system", "user") else ""
    return len(request.tools) <= 1 and (asks_who_is_next(request.system_prompt) or asks_who_is_next(asked))


def _choice(request: Request, said: Sequence[Item]) -> str:
    offers = "\n".join([*(item.text for item in request.items), str(request.tools), str(request.settings)])
    return choice_in(said[0].text, offers) if len(said) == 1 else ""


def _source(line: InferredMessage) -> Source:
    first = line.text.index("(") + 1 if line.arguments else 0
    return line.seq, line.text, first, len(line.text) - bool(line.arguments)


def _runs(numbers: Sequence[int]) -> tuple[tuple[int, int], ...]:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return tuple((run[0], run[-1] + 1) for run in runs)


def _events_of_call(ended: _Ended) -> Iterator[Event]:
    """A call that failed before it said anything is no turn, so that a retry does not make two."""
    exchange, tick = ended.exchange, ended.exchange.tick
    who, spoke = ended.turn.agent.id if ended.turn else SELECTOR, bool(exchange.wire and exchange.wire.said)
    yield replace(exchange, seat=who)
    if ended.turn and (spoke or not exchange.error):
        yield Floor(tick, who, ended.why.reason, _in_words(ended.why, who))
    if exchange.error:
        yield Heading(tick, f"{who.removeprefix('#')}'s call failed: {exchange.error}")
    elif ended.turn is None:
        yield Heading(tick, f"the selector answered {exchange.reply}")
    elif not spoke:
        yield Passed(tick, who, "it replied with nothing", blank=True)
    if ended.remark:
        yield Heading(tick, ended.remark)


def _in_words(why: CallReason, who: str) -> str:
    if why.line and why.line.tool:
        verb = "handed over to" if why.reason == "handoff" else "asked"
        return f"{why.line.author} {verb} {who} with {why.line.tool.name} at tick {why.line.tick:,}"
    return f"the selector chose {why.name.text or who}" if why.reason == "selector" else ""
