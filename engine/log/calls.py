"""The calls of a recorded program: each one's exact request and response, and what each agent was given."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import CallBodies, Event, Exchange, Message
from jamroom.engine.llm.bodies import Bodies
from jamroom.engine.llm.request import APIS, Request


class RecordedCalls:
    """A call is known by its number, from 0. No tick has two."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self.exchanges: list[Exchange] = []
        self.wires: list[CallBodies] = []
        self.by_seat: dict[str, list[int]] = defaultdict(list)
        self._messages_before: list[int] = []
        self._authors: list[str] = []
        self._bodies = Bodies(self.wires, lambda seq: messages[seq].text)

    def read(self, events: Sequence[Event]) -> None:
        for event in events:
            if type(event) is Message:
                self._authors.append(event.author)
            elif type(event) is Exchange and event.wire:
                self.by_seat[event.seat].append(len(self.wires))
                self.exchanges.append(event)
                self.wires.append(event.wire)
                self._messages_before.append(len(self._authors))

    def at(self, tick: int) -> int | None:
        number = bisect_left(self.exchanges, tick, key=lambda exchange: exchange.tick)
        return number if number < len(self.exchanges) and self.exchanges[number].tick == tick else None

    def latest(self, seat: str, tick: int) -> int | None:
        """That seat's last call up to a tick."""
        return next((n for n in reversed(self.by_seat.get(seat, ())) if self.exchanges[n].tick <= tick), None)

    def request_text(self, number: int) -> str:
        return self._bodies.of(number)[0]

    def request(self, number: int) -> Request:
        request = _decoded(self.request_text(number), Request)
        if request.kind not in APIS:
            raise BadInput(f'a call is to the API "{request.kind}", which this jamroom cannot read. Upgrade jamroom.')
        assert isinstance(request, Request)
        return request

    def response(self, number: int) -> Any:
        return _decoded(self._bodies.of(number)[1], Any)

    def given_to(self, agent: str) -> dict[str, object]:
        """Of the others' messages from before its last call, which any of its requests held."""
        numbers = self.by_seat.get(agent, [])
        count = self._messages_before[numbers[-1]] if numbers else 0
        whole, cut = bytearray(count), set()
        for number in numbers:
            for first, end in self.wires[number].given:
                whole[first : min(end, count)] = b"\1" * (min(end, count) - first)
            cut |= {seq for seq, _, _ in self.wires[number].cut}
        others = [seq for seq in range(count) if self._authors[seq] != agent]
        absent = [seq for seq in others if not whole[seq] and seq not in cut]
        is_partial = any(self.wires[number].partial for number in numbers)
        return {
            "agent": agent,
            "calls": len(numbers),
            "given": sum(whole[seq] for seq in others),
            "cut_short": [seq for seq in others if not whole[seq] and seq in cut],
            "not_sent": [] if is_partial else absent,
        } | ({"not_recorded": absent} if is_partial else {})


def _decoded(text: str, kind: Any) -> Any:
    try:
        return msgspec.json.decode(text, type=kind)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"a call's body is damaged: {error}.") from None
