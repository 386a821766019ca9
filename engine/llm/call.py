"""One call of a recorded program or a trace, and the spans of its request. `log.calls` gives them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from jamroom.engine.core.events import CallBodies, Exchange
from jamroom.engine.core.lineage import Lineage, SavedSpan
from jamroom.engine.core.runs import Runs, runs_of, union
from jamroom.engine.llm.bodies import Bodies
from jamroom.engine.llm.content import Item, as_json
from jamroom.engine.llm.request import Request

PARTS = ("system", "tools", "messages", "results")

_UNKNOWN = Lineage(0, (), (0, 0, 0, 0))


class _Calls(Protocol):
    """What a call needs of the others."""

    bodies: Bodies
    request: Callable[[int], Request]

    def __getitem__(self, number: int) -> "Call": ...
    def response(self, number: int) -> Any: ...
    def that_said(self, seq: int) -> "Call | None": ...
    def chat_of_call(self, number: int) -> int | None: ...


@dataclass(frozen=True, slots=True)
class Call:
    """Only `request` and `response`, and a span's `text` and `item`, parse a body. The rest is cheap."""

    calls: _Calls
    number: int  # from 0
    exchange: Exchange  # with its tokens, time and error
    saved: CallBodies
    replies: range  # the numbers of the messages that its reply made

    @property
    def lineage(self) -> Lineage:
        return self.saved.lineage or _UNKNOWN

    @property
    def tick(self) -> int:
        return self.exchange.tick

    @property
    def agent(self) -> str:
        return self.exchange.seat

    @property
    def thread(self) -> int | None:
        """Counted from 1. A selector's call has none."""
        return self.lineage.thread or None

    @property
    def chat(self) -> int | None:
        """Counted from 1. None if it could belong to several."""
        return self.calls.chat_of_call(self.number)

    @property
    def previous(self) -> "Call | None":
        """The call whose history it carries on. That is in the same thread, unless the history branches here."""
        return self.calls[self.number - back] if 0 < (back := self.lineage.previous) <= self.number else None

    @property
    def parent(self) -> "Call | None":
        """The call whose tool call, the message `lineage.task`, began its thread."""
        return None if self.lineage.task is None else self.calls.that_said(self.lineage.task)

    @property
    def was_answered(self) -> bool:
        """Whether the model is known to have read the request."""
        return bool(self.replies) or not self.exchange.error

    @property
    def tokens(self) -> tuple[int | None, int | None, int | None]:
        """In, cached and out. None is a count that the server did not report."""
        return self.exchange.tokens_in or None, self.lineage.cached, self.exchange.tokens_out or None

    @property
    def parts(self) -> dict[str, float]:
        """The share of the request's characters that each of `PARTS` takes."""
        total = sum(self.lineage.sizes) or 1
        return {part: size / total for part, size in zip(PARTS, self.lineage.sizes, strict=True)}

    @property
    def held(self) -> Runs:
        """The messages that its request held, whole or in part."""
        return union(self.saved.given, runs_of(seq for seq, _, _ in self.saved.cut))

    @property
    def request(self) -> Request:
        return self.calls.request(self.number)

    @property
    def response(self) -> Any:
        return self.calls.response(self.number)

    @property
    def saved_spans(self) -> list[SavedSpan]:
        return self.calls.bodies.spans(self.number)

    @property
    def spans(self) -> list["Span"]:
        """The tools' definitions, and then all that the model read, in order."""
        return [Span(self, number, saved) for number, saved in enumerate(self.saved_spans)]

    @property
    def new_spans(self) -> list["Span"]:
        """Those that `previous` lacked, or had less often. Reading these of every call costs only the distinct text."""
        if not self.lineage.previous or self.lineage.previous != self.saved.back:
            return self.spans
        return list(self._added_spans())

    def _added_spans(self) -> Iterator["Span"]:
        number = reached = 0
        for piece in self.lineage.spans:
            if isinstance(piece, SavedSpan):
                yield Span(self, number, piece)
                number += 1
                continue
            start, end = piece
            if start < reached:  # the earlier call's spans, a second time
                again = self.saved_spans[number : number + min(end, reached) - start]
                yield from (Span(self, at, saved) for at, saved in enumerate(again, number))
            number, reached = number + end - start, max(reached, end)


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a request that has one source."""

    call: Call
    number: int  # among the call's spans
    saved: SavedSpan  # with its size, the id of its tool call, and a digest by which to tell texts apart

    @property
    def role(self) -> str:
        return self.saved.role

    @property
    def source(self) -> int | None:
        """The number of the message that it holds, or None for the program's own text."""
        return self.saved.seq

    @property
    def is_whole(self) -> bool:
        return self.saved.seq is not None and not self.saved.part

    @property
    def position(self) -> tuple[int, int]:
        """The number of its item in `request.items`, or of its tool, and where in that text it starts."""
        spans = self.call.saved_spans[: self.number + 1]
        own = [each for each in spans if (each.role == "tool") == (self.role == "tool")]
        starts = [at for at, each in enumerate(own) if not each.joined] or [0]
        return len(starts) - 1, sum(each.size for each in own[starts[-1] : -1])

    @property
    def item(self) -> Item:
        """A tool's definition is given as a system item."""
        request, number = self.call.request, self.position[0]
        if self.role != "tool":
            return request.items[number]
        name, definition = list(request.tools.items())[number]
        return Item("system", as_json(definition), tool=name)

    @property
    def text(self) -> str:
        start = self.position[1]
        return self.item.text[start : start + self.saved.size]
