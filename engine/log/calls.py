"""The calls of a recording, a trace or a room's live seats: threads, their parents, and the chats that they serve."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import CallBodies, Event, Exchange, Message, NewChat
from jamroom.engine.core.runs import Runs, numbers_in, runs_of, union, without
from jamroom.engine.llm.bodies import Bodies
from jamroom.engine.llm.call import Call
from jamroom.engine.llm.parsing import RequestParser
from jamroom.engine.llm.request import APIS, Request
from jamroom.engine.log.seat_calls import bodies_of
from jamroom.engine.log.sessions import CallTies, Ids, sessions_of

SHORTEST_TIE = 40  # characters of a message that a request must hold, if not all of it, to be tied to its session
MOST_RIVALS = 64  # of the latest tool calls that set the same task

_PUNCTUATION = r'(?:\\[nrt"]|[^\w"\\]){0,40}'  # in a JSON string
_VALUE_START, _VALUE_END = re.compile(rf'": ?"{_PUNCTUATION}\Z'), re.compile(rf'{_PUNCTUATION}"\s*[,}}]|\Z')


class _Said(NamedTuple):
    author: str
    text: int  # its hash
    is_a_persons: bool


class _Sources(NamedTuple):
    """The messages that are new in a request. What a system prompt quotes is a memory, which may be another chat's."""

    in_talk: list[int]
    in_system: list[int]


class _Chats(NamedTuple):
    total: int
    of_calls: list[int | None]
    of_messages: list[int | None]
    outside: dict[int, Runs]  # the messages of all other chats, for each one that was asked about


class RecordedCalls:
    """A sequence of `Call`s, numbered from 0. Only in a room can a tick have two."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self._messages = messages
        self.exchanges: list[Exchange] = []
        self.wires: list[CallBodies] = []
        self.by_seat: dict[str, list[int]] = defaultdict(list)
        self.threads: dict[int, list[Call]] = defaultdict(list)
        self.bodies = Bodies(self.wires, lambda seq: messages[seq].text)
        self.request: Callable[[int], Request] = lru_cache(maxsize=4)(self._request)
        self._parsers: dict[str, RequestParser] = {}
        self._calls: list[Call] = []
        self._said: list[_Said] = []
        self._marked_chats: list[int] = []  # for each call, in a file that says where its chats begin
        self._chat_now = 0
        self._followed_at: dict[int, int] = {}  # for each call, the first that carried on its history
        self._sources: list[_Sources] = []
        self._found_chats: _Chats | None = None

    def read(self, events: Sequence[Event]) -> None:
        self._found_chats = None
        for place, event in enumerate(events):
            if type(event) is Message:
                is_a_persons = event.kind == "message" and not self.that_said(len(self._said))
                self._said.append(_Said(event.author, hash(event.text), is_a_persons))
            elif type(event) is NewChat:
                self._chat_now = event.number
            elif type(event) is Exchange and event.wire:
                self._add(event, event.wire)
            elif type(event) is Exchange and event.prompt:
                self._add_seats_call(event, (events[at] for at in range(place + 1, len(events))))

    def _add(self, exchange: Exchange, bodies: CallBodies) -> None:
        call = Call(self, len(self._calls), exchange, bodies, range(len(self._said), len(self._said) + bodies.said))
        self._calls.append(call)
        self.exchanges.append(exchange)
        self.wires.append(bodies)
        self.by_seat[exchange.seat].append(call.number)
        self._marked_chats.append(self._chat_now)
        if previous := call.previous:
            self._followed_at.setdefault(previous.number, call.number)
        if call.thread:
            self.threads[call.thread].append(call)

    def _add_seats_call(self, exchange: Exchange, later: Iterator[Event]) -> None:
        """A room is one chat, and each of its seats has one thread."""
        previous = self[self.by_seat[exchange.seat][-1]] if exchange.seat in self.by_seat else None
        thread = (previous and previous.thread) or len(self.threads) + 1
        after = next((event for event in later if type(event) in (Message, Exchange)), None)
        spoke = type(after) is Message and (after.tick, after.author) == (exchange.tick, exchange.seat)
        self._add(exchange, bodies_of(exchange, self._messages, len(self), thread, previous, int(spoke)))

    def __len__(self) -> int:
        return len(self._calls)

    def __getitem__(self, number: int) -> Call:
        return self._calls[number]

    def __iter__(self) -> Iterator[Call]:
        return iter(self._calls)

    @property
    def is_outdated(self) -> bool:
        """Whether it was saved before threads and spans were."""
        return any(wire.lineage is None for wire in self.wires)

    def at(self, tick: int) -> int | None:
        number = bisect_left(self.exchanges, tick, key=lambda exchange: exchange.tick)
        return number if number < len(self.exchanges) and self.exchanges[number].tick == tick else None

    def latest(self, seat: str, tick: int) -> int | None:
        """That seat's last call up to a tick."""
        return next((n for n in reversed(self.by_seat.get(seat, ())) if self.exchanges[n].tick <= tick), None)

    def that_said(self, seq: int) -> Call | None:
        """The call whose reply made this message."""
        number = bisect_right(self._calls, seq, key=lambda call: call.replies.start) - 1
        return self._calls[number] if number >= 0 and seq in self._calls[number].replies else None

    def request_text(self, number: int) -> str:
        return self.bodies.of(number)[0]

    def _request(self, number: int) -> Request:
        data = self.request_text(number).encode()
        api = next((api for name, api in APIS.items() if data.startswith(b'{"kind":"%s"' % name.encode())), None)
        if api and api.name not in self._parsers:
            self._parsers[api.name] = RequestParser(["body", api.history], msgspec.json.decode)
        with _unless_damaged():
            request = msgspec.convert((self._parsers[api.name].parse if api else msgspec.json.decode)(data), Request)
        if request.kind not in APIS:
            raise BadInput(f'a call is to the API "{request.kind}", which this jamroom cannot read. Upgrade jamroom.')
        return request

    def response(self, number: int) -> Any:
        text = self.bodies.of(number)[1]
        with _unless_damaged():
            return msgspec.json.decode(text)

    @property
    def chats(self) -> int:
        return self._chats.total

    def chat_of_call(self, number: int) -> int | None:
        return self._chats.of_calls[number]

    @property
    def chats_of_messages(self) -> list[int | None]:
        """For each message, the chat of the call that said it, or else of the first call that was sent it."""
        return self._chats.of_messages

    def outside_chat_of(self, seat: str, tick: int) -> Runs:
        """The messages that belong to other chats than the one which that seat's last call up to a tick serves."""
        number = self.latest(seat, tick)
        if number is None or self.chats == 1 or (own := self.chat_of_call(number)) is None:
            return ()
        outside = self._chats.outside
        if own not in outside:
            outside[own] = runs_of(seq for seq, chat in enumerate(self.chats_of_messages) if chat not in (own, None))
        return outside[own]

    @property
    def _chats(self) -> _Chats:
        if self._found_chats is None:
            for _ in self.steps_to_chats():
                pass
            if self._chat_now > 1 or not all(each.wire for each in self.exchanges):
                of_calls: list[int | None] = [number or 1 for number in self._marked_chats]
            else:
                alike = defaultdict(list)
                for seq, said in enumerate(self._said):
                    alike[said.text].append(seq)
                of_calls = sessions_of([self._ties(call, alike) for call in self._calls])
            chat_of = {seq: of_calls[call.number] for call in self._calls for seq in call.replies}
            for chat, own in zip(of_calls, self._sources, strict=True):
                chat_of |= {seq: chat for seq in own.in_talk if chat and seq not in chat_of}
            of_messages = [chat_of.get(seq) for seq in range(len(self._said))]
            self._found_chats = _Chats(max(filter(None, of_calls), default=1), of_calls, of_messages, {})
        return self._found_chats

    def steps_to_chats(self) -> Iterator[None]:
        """Do most of the work of finding the chats ahead, a call at a time."""
        while len(self._sources) < len(self._calls):
            call, sources = self._calls[len(self._sources)], _Sources([], [])
            for span in (each.saved for each in call.new_spans):
                if span.seq is not None and span.seq < len(self._said) and (not span.part or span.size >= SHORTEST_TIE):
                    (sources.in_system if span.role == "system" else sources.in_talk).append(span.seq)
            self._sources.append(sources)
            yield

    def _ties(self, call: Call, alike: dict[int, list[int]]) -> CallTies:
        """Only words that were said once can tie two calls. `alike` gives the messages that have each text."""

        def unique(seqs: list[int]) -> list[int]:
            return [seq for seq in seqs if len(alike[self._said[seq].text]) == 1]

        def sayers(seqs: list[int]) -> list[int]:
            return [each.number for each in map(self.that_said, unique(seqs)) if each]

        lineage, ids, (sources, recalled) = call.lineage, Ids(), self._sources[call.number]
        if lineage.session:
            ids[""] = lineage.session
        elif lineage.conversation and not call.parent:
            ids[call.agent] = lineage.conversation
        tied = call.previous or (None if self._has_rival_parent(call, alike) else call.parent)
        return CallTies(
            call.agent, ids, [*([tied.number] if tied else []), *sayers(sources)],
            [seq for seq in unique(sources) if self._said[seq].is_a_persons], sayers(recalled),
            sources[0] if call.previous is None and len(sources) > 1 else None,
        )  # fmt: skip

    def _has_rival_parent(self, call: Call, alike: dict[int, list[int]]) -> bool:
        """Whether another thread was waiting on the same task when this one began, so that its parent is a guess."""
        if (task := call.lineage.task) is None or (parent := call.parent) is None or task >= len(self._said):
            return False
        same = alike[self._said[task].text]
        end = bisect_left(same, call.replies.start)
        rivals = filter(None, map(self.that_said, same[max(0, end - MOST_RIVALS) : end]))
        return any(
            r.thread != parent.thread and self._followed_at.get(r.number, len(self)) > call.number for r in rivals
        )

    def never_sent(self) -> set[int]:
        """The messages that no call said or was sent."""
        known = union(*(call.held for call in self), *(((c.replies.start, c.replies.stop),) for c in self))
        return set(numbers_in(without(((0, len(self._said)),), known)))

    def _is_passed_on(self, seq: int, start: int, end: int, is_a_task: bool) -> bool:
        """Whether a stretch of a message is a whole argument or field, or a task in code, and so is not cut short."""
        if seq >= len(self._said):
            return False
        message = self._messages[seq]
        opens = _VALUE_START.search(message.text, max(0, start - 40), start)
        return bool(opens and _VALUE_END.match(message.text, end)) or (is_a_task and not message.tool)

    def given_to(self, agent: str) -> dict[str, object]:
        """Of the others' messages from before its last answered call in each chat, which any such call held."""
        numbers = self.by_seat.get(agent, [])
        calls = [call for number in numbers if (call := self._calls[number]).was_answered]
        ends = {call.chat: call.replies.start for call in calls}
        held = union(*(call.held for call in calls))
        whole = set(numbers_in(union(*(call.saved.given for call in calls))))
        tasks, parts = {call.lineage.task for call in calls}, set().union(*(call.saved.cut for call in calls))
        whole |= {seq for seq, start, end in parts if self._is_passed_on(seq, start, end, seq in tasks)}
        cut = set(numbers_in(held)) - whole
        last, chats = max(ends.values(), default=0), self.chats_of_messages
        others = [
            seq
            for seq, said in enumerate(self._said[:last])
            if said.author != agent and (self.chats == 1 or seq in whole or seq < ends.get(chats[seq] or 0, 0))
        ]
        absent = [seq for seq in others if seq not in whole and seq not in cut]
        is_partial = any(call.saved.partial for call in calls)
        heads = {call.thread: call.lineage for call in calls}.values()
        lost = {
            "not_recorded": absent if is_partial else [],
            "dropped": list(numbers_in(union(*(head.dropped for head in heads)))),
            "summarised": list(numbers_in(union(*(head.summarised for head in heads)))),
        }
        return {
            "agent": agent,
            "calls": len(numbers),
            "given": sum(seq in whole for seq in others),
            "cut_short": [seq for seq in others if seq in cut],
            "not_sent": [] if is_partial else sorted(set(absent).difference(lost["summarised"])),
        } | {key: seqs for key, seqs in lost.items() if seqs or (key == "not_recorded" and is_partial)}


@contextmanager
def _unless_damaged() -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise BadInput(f"a call's body is damaged: {error}.") from None
