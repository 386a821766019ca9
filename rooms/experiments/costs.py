"""What each call of a model cost, as a row of figures, and the totals of such rows.

Prices are the list prices that come with `genai-prices`. Nothing is fetched. A figure that is not known is None.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from msgspec import Struct

from jamroom.engine.core.events import Exchange, NewChat
from jamroom.engine.core.turn import CALLING, CHOOSING, DIRECTING
from jamroom.engine.llm.call import PARTS, Call
from jamroom.engine.log.log import Log

Key = TypeVar("Key")

_LOCAL_TAG = re.compile(r":([\d.x]+b|latest)\b", re.IGNORECASE)  # as in Ollama's deepseek-r1:7b, which nobody bills
_PART_OF_ROLE = {"system": "system", "tool": "results"}  # any other role is a message
_NOT_A_TURN = (CALLING, CHOOSING, DIRECTING)  # calls of the user's own tools and rules
_LAST_SECOND = 2**33  # a later time is damaged, and one in the first day of 1970 has no date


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


def price(
    model: str, tokens_in: int | None, tokens_out: int | None, cached: int | None = None,
    cache_written: int | None = None, time: float | None = None,
) -> float | None:  # fmt: skip
    """In US dollars, at the prices of `time`, or else of today. `tokens_in` includes both counts of the cache."""
    if not model or tokens_in is None or tokens_out is None or _LOCAL_TAG.search(model):
        return None
    from genai_prices import Usage, calc_price  # it takes a third of a second to import

    usage = Usage(
        input_tokens=tokens_in, output_tokens=tokens_out, cache_read_tokens=cached, cache_write_tokens=cache_written
    )
    when = datetime.fromtimestamp(time, UTC) if time and 86_400 < time < _LAST_SECOND else None
    try:  # "litellm" finds the provider from the name, which may have a prefix as in openai/gpt-4o
        priced = calc_price(usage, model.removeprefix("models/"), provider_id="litellm", genai_request_timestamp=when)
    except (LookupError, ValueError):  # an unknown model, or counts that contradict each other
        return None
    return float(priced.total_price) or None


def call_rows(log: Log) -> list[CallRow]:
    """Of a recording, a trace, or the live seats of a room, in the order of their ticks."""
    return [_recorded_row(log, call) for call in log.calls] if log.records.requests else list(_seat_rows(log))


def _recorded_row(log: Log, call: Call) -> CallRow:
    tokens_in, cached, tokens_out = call.tokens
    model, parent = call.lineage.model, call.parent
    time = log.messages[call.replies[0]].time if call.replies and call.replies[0] < len(log.messages) else None
    return CallRow(
        call.tick, call.agent, call.chat, call.thread, parent.tick if parent else None, model or None,
        tokens_in, cached, tokens_out, price(model, tokens_in, tokens_out, cached, call.lineage.cache_written, time),
        call.exchange.millis or None, _shares(call.lineage.sizes),
    )  # fmt: skip


def _seat_rows(log: Log) -> Iterator[CallRow]:
    """Each seat's calls in a chat are one thread."""
    threads: dict[tuple[int, str], int] = {}
    chat, changes = 1, set(log.columns.changes)
    agents, since = log.afresh_at(0).roster.agents, 0
    for event in log.between(0, log.ticks):
        if type(event) is NewChat:
            chat = event.number
        elif type(event) is Exchange and (event.prompt or event.purpose not in _NOT_A_TURN):
            if any(since <= tick <= event.tick for tick in changes) or event.seat not in agents:
                agents, since = log.state_at(event.tick).roster.agents, event.tick  # a fork may change a seat's model
            model = agents[event.seat].model if event.seat in agents else ""
            tokens_in, tokens_out = (
                None if event.estimated else n or None for n in (event.tokens_in, event.tokens_out)
            )
            sizes = Counter[str]()
            for role, text in event.prompt:
                sizes[_PART_OF_ROLE.get(role, "messages")] += len(text)
            yield CallRow(
                event.tick, event.seat, chat, threads.setdefault((chat, event.seat), len(threads) + 1), None,
                model or None, tokens_in, None, tokens_out, price(model, tokens_in, tokens_out), event.millis or None,
                _shares([sizes[part] for part in PARTS]),
            )  # fmt: skip


def _shares(sizes: Sequence[int]) -> dict[str, float] | None:
    total = sum(sizes)
    return {part: round(size / total, 4) for part, size in zip(PARTS, sizes, strict=True)} if total else None
