"""The hook that answers calls from a recording, and reports the first request that differs from it."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice

from jamroom.engine.log.log import Log
from jamroom.engine.provenance.comparing import Allowed, Difference, Part, RequestComparer, Tolerance
from jamroom.engine.provenance.transcriber import SELECTOR, CallOutcome, signature_of
from jamroom.engine.text.wording import counted, excerpt
from jamroom.rooms.recording.flow import CallRefused, Flow, Hook
from jamroom.rooms.recording.masking import CannotRestore, Masking

WAIT_SECONDS = 1.0  # for the other calls that the program makes in parallel
MOST_CANDIDATES = 32


class Replay(Hook):
    """Answers the recorded calls up to `tick`, in whatever order they come. With `edit`, the last gets that reply."""

    def __init__(
        self, recorded: Log, tick: int, tolerances: Sequence[Tolerance], masking: Masking, edit: str | None = None
    ) -> None:
        self.allowed: dict[Allowed, None] = {}  # the values that differed, in order
        self.agents: dict[str, str] = {}  # each one's name, by the signature of its prompt
        self._calls, self._masking, self._edit = recorded.calls, masking, edit
        self._comparer = RequestComparer(tolerances, clean=masking.text)
        self._count = sum(exchange.tick <= tick for exchange in self._calls.exchanges)
        self._parts: list[tuple[Part, ...]] = []
        self._added: list[list[str]] = []  # the operator's lines in each call
        self._unmatched: dict[int, list[int]] = defaultdict(list)  # the calls' numbers, by how many parts they have
        for number, exchange in enumerate(self._calls.exchanges):
            request = self._calls.request(number)
            self._parts.append(self._comparer.parts(request))
            self._added.append(request.added)
            self._unmatched[len(self._parts[-1])].append(number)
            if exchange.seat != SELECTOR:
                self.agents.setdefault(signature_of(request).prompt, exchange.seat)
        self._not_made, self._not_answered = set(range(self._count)), set(range(self._count))
        self._answering: dict[Flow, int] = {}
        self._progress = asyncio.Event()
        self._failure = ""

    @property
    def failure(self) -> str:
        """Why the replay went wrong, if it did. Ask once the program has ended."""
        if self._failure or not self._not_made:
            return self._failure
        tick, left = self._calls.exchanges[min(self._not_made)].tick, counted(len(self._not_made), "recorded call")
        return f"The program differs from the recording at tick {tick:,}: it ended with {left} not made."

    async def request(self, flow: Flow) -> None:
        if self._failure:
            raise CallRefused(self._failure)
        parts = self._comparer.parts(flow.call.request)
        number = self._match(parts)
        if number is None or number >= self._count:
            await self._wait_until(lambda: not self._not_answered)
            if number is None and self._not_made:
                raise self._refusal(self._difference(parts))
            return
        self._not_made.discard(number)
        await self._wait_until(lambda: min(self._not_answered) == number)
        flow.outcome, self._answering[flow] = self._outcome(number, flow), number
        for line in self._added[number]:
            flow.add_line(line)

    def response(self, flow: Flow) -> None:
        if flow in self._answering:
            self._not_answered.discard(self._answering.pop(flow))
            self._progress.set()
            self._progress = asyncio.Event()

    def _refusal(self, why: str) -> CallRefused:
        self._failure = self._failure or why
        return CallRefused(self._failure)

    def _match(self, parts: tuple[Part, ...]) -> int | None:
        """The first recorded call that is the same as this one, or else the one in which fewest values differ."""
        numbers = self._unmatched[len(parts)]
        number = next((each for each in numbers if self._parts[each] == parts), None)
        if number is None:
            results = ((self._comparer.compare(self._parts[each], parts), each) for each in numbers)
            matches = ((len(result), each, result) for result, each in results if isinstance(result, list))
            if not (best := min(islice(matches, MOST_CANDIDATES), default=None)):
                return None
            number = best[1]
            self.allowed |= dict.fromkeys(best[2] if number < self._count else ())
        numbers.remove(number)
        return number

    async def _wait_until(self, ready: Callable[[], bool]) -> None:
        """Calls wait for each other, so that they take the ticks that they had."""
        with suppress(TimeoutError):
            while not ready():
                await asyncio.wait_for(self._progress.wait(), WAIT_SECONDS)

    def _outcome(self, number: int, flow: Flow) -> CallOutcome:
        if self._edit is not None and number == self._count - 1:
            edited = flow.request.api.answer(self._edit, f"edited{number}", flow.original)
            return CallOutcome(edited, 200, remark="the operator changed this reply")
        exchange, saved = self._calls.exchanges[number], self._calls.wires[number]
        try:
            response = self._masking.restored(self._calls.response(number), saved.omitted)
        except CannotRestore as error:
            raise self._refusal(
                f"The replay stopped, because the reply at tick {exchange.tick:,} held {error}"
            ) from None
        return CallOutcome(response, saved.status, exchange.error, exchange.millis)

    def _difference(self, parts: tuple[Part, ...]) -> str:
        """Compares with the awaited call that shares most with this one."""
        awaited, own = sorted(self._not_made)[:MOST_CANDIDATES], set(parts)
        number = min(awaited, key=lambda each: len(own.symmetric_difference(self._parts[each])))
        exchange, found = self._calls.exchanges[number], self._comparer.compare(self._parts[number], parts)
        assert isinstance(found, Difference)
        return (
            f"The program differs from the recording at tick {exchange.tick:,}. The call of {exchange.seat} had "
            f"{_quoted(found.old, found.old_at)}, and now has {_quoted(found.new, found.new_at)}. "
            f"Fork at {exchange.tick - 1:,} to run on from there."
        )


def _quoted(part: Part, at: int) -> str:
    (what, text), start = part, max(0, at - 30)
    return f'{what} "{"…" if start else ""}{excerpt(text[start : start + 400], 80)}"' if what else "nothing"
