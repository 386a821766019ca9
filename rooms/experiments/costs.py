"""What each call of a model cost, as a row of figures, and the totals of such rows. An unknown figure is None."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec import Struct

from jamroom.engine.core.events import Exchange, Message, NewChat
from jamroom.engine.core.turn import CALLING, CHOOSING, DIRECTING
from jamroom.engine.llm.api import TokenCounts
from jamroom.engine.llm.call import PARTS, Call
from jamroom.engine.llm.prices import price
from jamroom.engine.log.log import Log

Key = TypeVar("Key")

_PART_OF_ROLE = {"system": "system", "tool": "results"}  # any other role is a message
_NOT_A_TURN = (CALLING, CHOOSING, DIRECTING)  # calls of the user's own tools and rules


class CallRow(Struct, frozen=True):
    """A line of `jamroom calls --json`."""

    tick: int
    agent: str
    chat: int | None
    thread: int | None
    parent: int | None  # the tick of the call that began its thread
    model: str | None
    tokens_in: int | None  # with the cached ones
    tokens_cached: int | None
    tokens_out: int | None
    cost: float | None  # in US dollars
    millis: int | None
    parts: dict[str, float] | None  # each part's share of the request's characters


class CallTotals(Struct, frozen=True):
    """Each sum is of the figures that are known."""

    calls: int
    tokens_in: int | None
    tokens_cached: int | None
    tokens_out: int | None
    cost: float | None
    millis: int | None
    unpriced: int  # the calls that `cost` leaves out

    @classmethod
    def of(cls, rows: Sequence[CallRow]) -> "CallTotals":
        def total(counts: Iterable[int | None]) -> int | None:
            known = [count for count in counts if count is not None]
            return sum(known) if known else None

        costs = [row.cost for row in rows if row.cost is not None]
        return cls(
            len(rows), total(row.tokens_in for row in rows), total(row.tokens_cached for row in rows),
            total(row.tokens_out for row in rows), round(sum(costs), 10) if costs else None,
            total(row.millis for row in rows), len(rows) - len(costs),
        )  # fmt: skip


def grouped(rows: Iterable[CallRow], key: Callable[[CallRow], Key]) -> dict[Key, list[CallRow]]:
    groups: dict[Key, list[CallRow]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def call_rows(log: Log) -> list[CallRow]:
    """Of a recording, a trace, or the live seats of a room, in the order of their ticks."""
    return [_recorded_row(log, call) for call in log.calls] if log.records.requests else list(_seat_rows(log))


def _recorded_row(log: Log, call: Call) -> CallRow:
    tokens_in, cached, tokens_out = call.tokens
    model, parent = call.lineage.model, call.parent
    time = log.messages[call.replies[0]].time if call.replies and call.replies[0] < len(log.messages) else None
    cost = price(model, TokenCounts(tokens_in, tokens_out, cached, call.lineage.cache_written), time)
    return CallRow(
        call.tick, call.agent, call.chat, call.thread, parent.tick if parent else None, model or None,
        tokens_in, cached, tokens_out, cost, call.exchange.millis or None, _shares(call.lineage.sizes),
    )  # fmt: skip


def _seat_rows(log: Log) -> Iterator[CallRow]:
    """Each seat's calls in a chat are one thread."""
    threads: dict[tuple[int, str], int] = {}
    chat, changes, time = 1, set(log.columns.changes), None
    agents, since = log.afresh_at(0).roster.agents, 0
    for event in log.between(0, log.ticks):
        if type(event) is NewChat:
            chat = event.number
        elif type(event) is Message:
            time = event.time
        elif type(event) is Exchange and (event.prompt or event.purpose not in _NOT_A_TURN):
            if any(since <= tick <= event.tick for tick in changes) or event.seat not in agents:
                agents, since = log.state_at(event.tick).roster.agents, event.tick  # a fork may change a seat's model
            model = event.model or (agents[event.seat].model if event.seat in agents else "")
            tokens_in, tokens_out = (
                None if event.estimated else n or None for n in (event.tokens_in, event.tokens_out)
            )
            cost = price(model, TokenCounts(tokens_in, tokens_out, event.cached, event.cache_written), time)
            sizes = Counter[str]()
            for role, text in event.prompt:
                sizes[_PART_OF_ROLE.get(role, "messages")] += len(text)
            yield CallRow(
                event.tick, event.seat, chat, threads.setdefault((chat, event.seat), len(threads) + 1), None,
                model or None, tokens_in, event.cached, tokens_out, cost, event.millis or None,
                _shares([sizes[part] for part in PARTS]),
            )  # fmt: skip


def _shares(sizes: Sequence[int]) -> dict[str, float] | None:
    total = sum(sizes)
    return {part: round(size / total, 4) for part, size in zip(PARTS, sizes, strict=True)} if total else None
