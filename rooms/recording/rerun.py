"""A fork of a recording: which calls are answered from the record, and what changes after them."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from itertools import zip_longest

from jamroom.engine.core.errors import BadInput
from jamroom.engine.llm.content import fields_of
from jamroom.engine.llm.request import Request
from jamroom.engine.log.header import ForkOrigin
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.transcriber import SELECTOR, CallOutcome, looks_of
from jamroom.engine.provenance.volatile import without_ids_and_times
from jamroom.engine.text.wording import counted, excerpt

OPERATOR_SAYS = "[operator]: "
PATIENCE_SECONDS = 1.0  # for calls that the program makes side by side


@dataclass(frozen=True, kw_only=True)
class Changes:
    tick: int
    say: str | None = None
    to: str | None = None
    edit: str | None = None
    model: str | None = None


class ReplayDiverged(Exception):
    """The program has asked something that the record does not hold."""


class Rerun:
    def __init__(self, parent: Log, name: str, changes: Changes) -> None:
        self.parent, self.changes, self._calls = parent, changes, parent.calls
        self.forks = (*parent.header.forks, ForkOrigin(name, parent.checked_tick(changes.tick)))
        self.to = changes.to and parent.viewer(changes.to)
        self.kept = sum(exchange.tick <= changes.tick for exchange in self._calls.exchanges)
        self._check(changes)
        self.parting = ""
        self.seats: dict[str, str] = {}  # by what their prompts look like
        self._numbers: dict[bytes, deque[int]] = defaultdict(deque)
        for number, exchange in enumerate(self._calls.exchanges):
            request = self._calls.request(number)
            self._numbers[_fingerprint(request)].append(number)
            if exchange.seat != SELECTOR:
                self.seats.setdefault(looks_of(request).prompt, exchange.seat)
        self._unasked, self._unanswered = set(range(self.kept)), set(range(self.kept))
        self._moved = asyncio.Event()

    def _check(self, changes: Changes) -> None:
        if changes.to and changes.say is None:
            raise BadInput("--to needs --say: it names who is told.")
        if any(text is not None and not text.strip() for text in (changes.say, changes.edit)):
            raise BadInput("--say and --edit need some words.")
        if changes.edit is not None and not self.kept:
            raise BadInput("--edit replaces the reply at a tick, and tick 0 has none.")

    async def match(self, request: Request) -> int | None:
        """The number of the recorded call that answers this, or None if it comes after the fork."""
        if self.parting:
            raise ReplayDiverged(self.parting)
        numbers = self._numbers.get(_fingerprint(request))
        number = numbers.popleft() if numbers else None
        if number is not None and number < self.kept:
            self._unasked.discard(number)
            await self._until(lambda: min(self._unanswered) == number)
            return number
        await self._until(lambda: not self._unanswered)
        if number is None and self._unasked:
            self.parting = self._where_it_parted(request)
            raise ReplayDiverged(self.parting)
        return None

    async def _until(self, ready: Callable[[], bool]) -> None:
        """So that calls take the ticks that they had."""
        with suppress(TimeoutError):
            while not ready():
                await asyncio.wait_for(self._moved.wait(), PATIENCE_SECONDS)

    def added_to(self, number: int) -> list[str]:
        return self._calls.request(number).added

    def answer(self, number: int, request: Request) -> CallOutcome:
        self._unanswered.discard(number)
        self._moved.set()
        self._moved = asyncio.Event()
        if self.changes.edit is not None and number == self.kept - 1:
            edited = request.api.answer(self.changes.edit, f"edited{number}", request.body)
            return CallOutcome(edited, 200, remark="the operator changed this reply")
        exchange = self._calls.exchanges[number]
        return CallOutcome(
            self._calls.response(number), self._calls.wires[number].status, exchange.error, exchange.millis
        )

    def line_for(self, seat: str, request: Request) -> str | None:
        """What the operator adds to a call after the fork."""
        if seat == SELECTOR:
            seat = self.seats.get(looks_of(request).prompt, seat)
        return self.changes.say if self.to in (None, seat) else None

    def unfinished(self) -> str:
        """For a program that has ended."""
        if self.parting or not self._unasked:
            return self.parting
        exchange = self._calls.exchanges[min(self._unasked)]
        left = counted(len(self._unasked), "recorded call")
        return f"The program parted from the record at tick {exchange.tick:,}: it ended with {left} not made."

    def _where_it_parted(self, request: Request) -> str:
        unasked, prompt = sorted(self._unasked), looks_of(request).prompt
        alike = (number for number in unasked[:32] if looks_of(self._calls.request(number)).prompt == prompt)
        number = next(alike, unasked[0])
        exchange = self._calls.exchanges[number]
        pairs = zip_longest(_parts(self._calls.request(number)), _parts(request), fillvalue=("", ""))
        (was_in, was), (now_in, now) = next((old, new) for old, new in pairs if old != new)
        differ_at = next((place for place, (old, new) in enumerate(zip_longest(was, now)) if old != new), 0)
        start = max(0, differ_at - 20)

        def quoted(place: str, text: str) -> str:
            return f'{place} "{"…" if start else ""}{excerpt(text[start:], 80)}"' if place else "nothing"

        return (
            f"The program parted from the record at tick {exchange.tick:,}. The call of {exchange.seat} had "
            f"{quoted(was_in, was)}, and now has {quoted(now_in, now)}. "
            f"Fork at {exchange.tick - 1:,} to run on from there."
        )


def _parts(request: Request) -> list[tuple[str, str]]:
    """All that must be the same for a recorded answer to stand."""
    talk = [item for item in request.items if item.role != "thought" and not item.text.startswith(OPERATOR_SAYS)]
    parts = [(f"the {item.role} line", f"{item.tool} {item.text}".strip()) for item in talk]
    for name, tool in sorted(request.tools.items()):
        parts.append(("the tool", f"{name}: {fields_of(tool.get('function') or tool).get('description', '')}"))
    return [("the API", request.kind), *((place, without_ids_and_times(text)) for place, text in parts)]


def _fingerprint(request: Request) -> bytes:
    return blake2b(repr(_parts(request)).encode(), digest_size=16).digest()
