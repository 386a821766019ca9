"""From calls to events. A call takes a tick as it ends, and what is new in its request is said before that tick."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import replace

from jamroom.engine.core.events import (
    Event,
    Exchange,
    Floor,
    Heading,
    Message,
    MessagesDelivered,
    MessagesWithheld,
    NewChat,
    Omitted,
    Passed,
    Route,
    Stop,
    StopReason,
)
from jamroom.engine.core.roster import Roster
from jamroom.engine.core.runs import runs_of, union
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.llm.api import ModelReply
from jamroom.engine.llm.call import Call
from jamroom.engine.llm.content import Item, fields_of, name_of
from jamroom.engine.llm.request import Request
from jamroom.engine.protocols.chat.spec import watched_chat
from jamroom.engine.provenance.agents import AgentIdentifier
from jamroom.engine.provenance.inferred import (
    FRAMEWORK,
    USER,
    InferredMessage,
    InferredTurn,
    MatchedItem,
    occurrences_in,
)
from jamroom.engine.provenance.matching import MessageMatcher
from jamroom.engine.provenance.messages import RECENT, MessageIndex, run_of
from jamroom.engine.provenance.names import (
    Name,
    NameConfidence,
    asks_who_is_next,
    choice_in,
    delegator_in_task,
    handed_to,
    name_given_to,
)
from jamroom.engine.provenance.prompts import PromptSignature
from jamroom.engine.provenance.reasons import CallReason, ReasonFinder
from jamroom.engine.provenance.saving import CallSaver
from jamroom.engine.provenance.summaries import SUMMARY_WORDS, asks_for_summary, note_losses
from jamroom.engine.provenance.threads import Link, ThreadFinder

SELECTOR = "#selector"
CUT_OFF = "the reply was cut off: "
SUMMARISER = Name("summariser", NameConfidence.CALLED)


@dataclass(eq=False)
class OpenCall:
    request: Request
    given_name: str = ""
    partial: bool = False  # some of what the model read is not on record
    session: str = ""  # from a header; without one, the request's own id for its user is taken
    repeats: Call | None = None  # the recorded call that it is, byte for byte
    turn: InferredTurn | None = None  # None while it may prove to be a selector's
    why: CallReason = field(default_factory=CallReason)
    summary: InferredMessage | None = None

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


class _EndedCall(NamedTuple):
    turn: InferredTurn | None
    why: CallReason
    exchange: Exchange
    remark: str
    changes: Sequence[MessagesDelivered | MessagesWithheld]  # a fork's; their viewer is named as they are written


class CallTranscriber:
    """`events` only grows, until a name changes: then it is another list, of another `room`.

    Each of `names` is an agent's name, and a text that the first request of its threads holds.
    """

    def __init__(self, title: str, names: Sequence[tuple[str, str]] = (), remembered: Mapping[str, str] = {}) -> None:
        self.room: RoomSpec = watched_chat(title, (), ())
        self.events: list[Event] = []
        self.last_trouble = ""  # with the latest call
        self._names = names
        self._entries: list[InferredMessage | _EndedCall | Event] = []  # what the events are written from
        self._messages, self._agents = MessageIndex(self._note_message), AgentIdentifier(remembered)
        self._saver = CallSaver(lambda seq: self._messages.all[seq].text)
        self._people: dict[str, None] = {}
        self._roster = Roster.opening(self.room)
        self._written, self._written_as = 0, (0, 0, 0)
        self._recredited = 0  # how many messages have changed their author
        self._changed_by_fork: set[tuple[object, int]] = set()  # each agent and message
        self._thread_count = 0
        self._start_chat()

    def _start_chat(self) -> None:
        self._messages.forget()
        self._matcher = MessageMatcher(self._messages)
        self._threads, self._reasons = ThreadFinder(self._messages), ReasonFinder(self._messages)

    @property
    def tick(self) -> int:
        return self._messages.tick

    def skip_to(self, tick: int) -> None:
        """The next call takes this tick."""
        self._messages.tick = max(self.tick, tick - 1)

    def begin(self, call: OpenCall) -> None:
        """Take in a request. Call it again if the request is changed before it is sent."""
        call.session = call.session or call.request.api.user_id(call.request.body)
        if call.turn or not _may_select(call.request):
            self._read_request(call)
        self._write()

    def end(self, call: OpenCall, outcome: CallOutcome) -> None:
        response = fields_of(outcome.response)
        reply = call.request.api.reply(response) if 0 < outcome.status < 300 else ModelReply([])
        said = [item for item in reply.items if item.role in ("assistant", "call", "result")]
        sent, call.request = call.request, call.request.as_read(response)
        choice = "" if call.turn or call.given_name else _choice(call.request, said)
        was_no_selector = call.turn is None and not choice and (said or not outcome.error)
        if was_no_selector or (call.turn and call.request is not sent):
            self._read_request(call)
        if choice:
            self._reasons.note_choice(choice)
        elif said:
            self._reasons.note_answered(call.why)
        turn = call.turn
        matched = turn.items if turn else self._matcher.quoted_in(call.request.items)

        self._messages.tick += 1
        place = len(self._entries)
        self._entries.append(Heading(self.tick, ""))  # its place is kept, since its bodies refer to what it says
        if turn:
            self._read_reply(call, turn, said, reply.alternatives, outcome)
        bodies = self._saver.save(call.request, outcome.response, matched, turn, reply.usage, call.given_name)
        exchange = Exchange(
            self.tick, SELECTOR, "turn" if turn else "select", reply=choice, error=outcome.error, millis=outcome.millis,
            tokens_in=reply.usage.input or 0, tokens_out=reply.usage.output or 0,
            wire=replace(bodies, status=outcome.status, partial=call.partial, omitted=outcome.omitted),
        )  # fmt: skip
        cut_off = CUT_OFF + reply.unfinished if reply.unfinished else ""
        changes = list(self._forks_changes(call.request, turn)) if turn else []
        self._entries[place] = _EndedCall(turn, call.why, exchange, cut_off or outcome.remark, changes)
        self.last_trouble = outcome.error or cut_off
        self._write()

    def _forks_changes(self, request: Request, turn: InferredTurn) -> Iterator[MessagesDelivered | MessagesWithheld]:
        """The messages that a fork put into this agent's requests, or took out, for the first time."""
        if not (request.delivered or request.withheld):
            return
        lines = [own for own, item in zip(turn.items, request.items, strict=True) if item.text in request.delivered]
        delivered = [each.message for each in occurrences_in(lines)]
        withheld = [each for text in request.withheld for each in self._messages.by_run.get(run_of(text), ())]
        for kind, messages in ((MessagesDelivered, delivered), (MessagesWithheld, withheld)):
            new = {(turn.agent, each.seq) for each in messages if each not in turn.replies} - self._changed_by_fork
            self._changed_by_fork |= new
            if new:
                yield kind(self.tick, tuple(sorted(seq for _, seq in new)), ())

    def remark(self, text: str) -> None:
        self._entries.append(Heading(self.tick, text))
        self._write()

    def add_results(self, results: Sequence[Item]) -> None:
        """Take in what tools returned that no model was sent."""
        self._matcher.match_request(results, PromptSignature.of("", ""))
        self._write()

    def new_chat(self, number: int, title: str) -> None:
        """What is said from now on is no quote of what came before, however alike."""
        self._messages.tick += number > 1
        self._start_chat()
        self._entries.append(NewChat(self.tick, number, title))

    def stop(self, reason: StopReason, detail: str, last_events: Sequence[Event] = ()) -> None:
        self._entries += [*last_events, Stop(self.tick, reason, detail)]
        self._write()

    def _note_message(self, message: InferredMessage) -> None:
        self._entries.append(message)
        if isinstance(message.by, str):
            self._people[message.by] = None

    def _read_request(self, call: OpenCall) -> None:
        request, known = call.request, len(self._messages.all)
        items, signature = request.items, signature_of(request)
        if call.turn:  # the request was changed
            again = Link(call.turn, len(items))
            call.turn.set_items(
                self._matcher.match_request(items, signature, call.session, again), list(map(hash, items))
            )
            return
        continued = request.api.previous_id(request.body) or request.api.conversation_id(request.body)
        link = self._threads.link(items, signature, call.session, continued)
        matched = self._matcher.match_request(items, signature, call.session, link)
        self._reasons.note_handoffs(self._messages.all[known:])
        call.turn = self._identify(call, signature, matched, link)
        self._join_thread(call, call.turn, link)

    def _identify(
        self, call: OpenCall, signature: PromptSignature, matched: list[MatchedItem], link: Link | None
    ) -> InferredTurn:
        request = call.request
        occurrences = link.previous.occurrences_of(matched) if link else occurrences_in(matched)
        of_thread = link.previous.agent if link and link.same_agent else None
        self._agents.note_tools(list(request.tools))
        why = self._reasons.reason(occurrences, request.tools, signature, bool(link and not link.handed_over))
        if why.cause and not why.is_quoted and self._agents.is_named_otherwise(signature, why.name):
            why = CallReason()
        given = call.given_name or ("" if of_thread else name_given_to(request, self._names))
        agent = self._agents.identify(signature, given, Name() if of_thread else why.name, occurrences, of_thread)
        is_meant = why.reason != "handoff" or agent.name.key in why.name.key or why.name.key in agent.name.key
        call.why = why if is_meant or why.is_quoted else CallReason()
        return InferredTurn(
            agent, signature, call.session, matched, occurrences, list(map(hash, request.items)),
            asks_for_summary=asks_for_summary(request.items),
        )  # fmt: skip

    def _join_thread(self, call: OpenCall, turn: InferredTurn, link: Link | None) -> None:
        if link and (link.previous.agent is turn.agent or link.handed_over):
            previous = turn.previous = link.previous
            turn.parent, turn.session, call.summary = previous.parent, turn.session or previous.session, link.summary
            if previous.next is None:  # otherwise the history branches here
                previous.next, turn.thread = turn, previous.thread
        elif (cause := call.why.cause) and cause.reply_of:
            turn.parent, cause.is_a_parent = cause, True
            self._agents.rename(cause.reply_of.agent, delegator_in_task(_first_message(call.request)))
        if not turn.thread:
            turn.thread = self._thread_count = self._thread_count + 1

    def _read_reply(
        self, call: OpenCall, turn: InferredTurn, said: list[Item], alternatives: Sequence[Item], outcome: CallOutcome
    ) -> None:
        for item in said:
            self._messages.add_reply(item, turn).time = outcome.time
        for item in alternatives:
            self._messages.add_alternative(item, turn)
        before, added = turn.growth()
        turn.held = union(before.held if before else (), runs_of([each.message.seq for each in occurrences_in(added)]))
        turn.last_read = turn.occurrences[-1].message if turn.occurrences else None
        note_losses(turn, call.summary, self._messages.all[-RECENT:])
        if turn.summary and (writer := turn.summary.reply_of) and writer.agent is not turn.agent:
            self._agents.rename(writer.agent, SUMMARISER)
        if call.summary and call.summary.reply_of:
            self._credit_instruction(call.summary.reply_of.last_read, turn)
        self._reasons.note_handoffs(turn.replies)
        request = call.request
        ids = name_of(fields_of(outcome.response).get("id")), request.api.conversation_id(request.body)
        self._threads.add(turn, request.items, ids if said else ())

    def _credit_instruction(self, asked: InferredMessage | None, turn: InferredTurn) -> None:
        """A person may ask for a summary too. It was the program if the summary then took the place of the history."""
        is_kept = any(each.message is asked for each in turn.occurrences)
        if asked and asked.by == USER and turn.summarised and not is_kept and SUMMARY_WORDS.search(asked.text):
            asked.by, asked.kind = FRAMEWORK, "note"
            self._people[FRAMEWORK] = None
            self._recredited += 1

    def _write(self) -> None:
        events = self.events
        if self._written_as != (names := (self._agents.changes, len(self._people), self._recredited)):
            agents = self._agents.ids
            self.room = watched_chat(self.room.name, agents, (who for who in self._people if who not in agents))
            self._roster, self._written_as, self._written, events = Roster.opening(self.room), names, 0, []
        events += [event for entry in self._entries[self._written :] for event in self._events_of(entry)]
        self.events, self._written = events, len(self._entries)

    def _events_of(self, entry: InferredMessage | _EndedCall | Event) -> Iterator[Event]:
        if isinstance(entry, InferredMessage):
            author, text = entry.author, entry.text
            spans = self._roster.mentions(text, author) if entry.kind == "message" else ()
            to = handed_to(entry.tool.name, entry.arguments) if entry.tool and entry.reply_of else ""
            yield Message(
                entry.tick, entry.seq, author, text, spans=spans, kind=entry.kind, tool=entry.tool, time=entry.time,
                route=Route(to) if to else None,
            )  # fmt: skip
        elif isinstance(entry, _EndedCall):
            yield from _events_of_call(entry)
        else:
            yield entry


def signature_of(request: Request) -> PromptSignature:
    return PromptSignature.of(request.system_prompt, _first_message(request))


def _first_message(request: Request) -> str:
    return next((item.text for item in request.items if item.role != "system"), "")


def _may_select(request: Request) -> bool:
    last = request.items[-1] if request.items else None
    asked = last.text if last and last.role in ("system", "user") else ""
    return len(request.tools) <= 1 and (asks_who_is_next(request.system_prompt) or asks_who_is_next(asked))


def _choice(request: Request, said: Sequence[Item]) -> str:
    offers = "\n".join([*(item.text for item in request.items), str(request.tools), str(request.settings)])
    return choice_in(said[0].text, offers) if len(said) == 1 else ""


def _events_of_call(ended: _EndedCall) -> Iterator[Event]:
    """A call that failed before it said anything is no turn, so that a retry does not make two."""
    exchange, tick = ended.exchange, ended.exchange.tick
    who, spoke = ended.turn.agent.id if ended.turn else SELECTOR, bool(exchange.wire and exchange.wire.said)
    yield replace(exchange, seat=who)
    yield from (replace(change, viewers=(who,)) for change in ended.changes)
    if ended.turn and (spoke or not exchange.error):
        yield Floor(tick, who, ended.why.reason, ended.why.in_words(who))
    if exchange.error:
        yield Heading(tick, f"{who.removeprefix('#')}'s call failed: {exchange.error}")
    elif ended.turn is None:
        yield Heading(tick, f"the selector answered {exchange.reply}")
    elif not spoke:
        yield Passed(tick, who, "it replied with nothing", blank=True)
    if ended.remark:
        yield Heading(tick, ended.remark)
