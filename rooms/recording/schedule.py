"""When each replayed call is answered, so that parallel calls keep their ticks and races end as they did."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from jamroom.engine.core.events import Message
from jamroom.engine.llm.call import Call

WAIT_SECONDS = 3.0  # for the other calls that the program makes in parallel
LONGEST_PAUSE = 0.1  # seconds between two replies that were awaited at once
MOST_AT_ONCE = 32


class _Times(NamedTuple):
    sent: float
    ended: float


class Schedule:
    """Calls are known by their numbers. Those up to `forked_at` were replayed, so their times say nothing.

    Without `pauses`, replies that were awaited at once follow one another with no gap.
    """

    def __init__(self, calls: Sequence[Call], messages: Sequence[Message], forked_at: int, pauses: bool) -> None:
        self._pauses = pauses
        self.not_made = dict.fromkeys(range(len(calls)))
        self.not_answered = dict.fromkeys(range(len(calls)))
        self._times: dict[int, _Times] = {}
        for call in calls:
            if call.replies and call.tick > forked_at and (ended := messages[call.replies[0]].time):
                self._times[call.number] = _Times(ended - call.exchange.millis / 1000, ended)
        self._progress, self._patience = asyncio.Event(), WAIT_SECONDS
        self._unheeded_since = -math.inf  # when a reply was given, if the program has made no call since
        self._is_stopped = False

    @property
    def has_parallel_calls(self) -> bool:
        return any(self._overlap(number - 1, number) for number in self._times)

    def first_sent(self, numbers: Sequence[int]) -> int:
        """Of calls that are just alike, the one that the next such request is taken for."""
        timed = [each for each in numbers if each in self._times]
        return min(timed, key=self._times.__getitem__) if numbers[0] in timed else numbers[0]

    async def wait_for_turn(self, number: int) -> None:
        """A call waits for those that were answered before it, and for those that were sent while it was awaited."""
        later = [each for each in range(number + 1, number + 1 + MOST_AT_ONCE) if self._overlap(number, each)]

        def is_next() -> bool:
            return next(iter(self.not_answered)) == number and self.not_made.keys().isdisjoint(later)

        del self.not_made[number]
        self._unheeded_since = -math.inf
        self._wake()
        if not await self._wait_until(is_next, lambda: self._patience):
            self._patience /= 2  # a program that has its own order must not wait at every call
        elif self._pauses and self._overlap(number - 1, number):
            # The program gets the time that it had to act on the last reply. Its next call shows that it has.
            pause = min(self._times[number].ended - self._times[number - 1].ended, LONGEST_PAUSE)
            await self._wait_until(
                lambda: self._unheeded_since < 0, lambda: self._unheeded_since + pause - time.monotonic()
            )

    async def wait_for_all(self) -> None:
        await self._wait_until(lambda: not self.not_answered, lambda: WAIT_SECONDS)

    def note_answered(self, number: int) -> None:
        del self.not_answered[number]
        self._unheeded_since = time.monotonic()
        self._wake()

    def stop(self) -> None:
        """No call waits any more."""
        self._is_stopped = True
        self._wake()

    def _overlap(self, earlier: int, later: int) -> bool:
        first, second = self._times.get(earlier), self._times.get(later)
        return bool(first and second and second.sent + 0.002 < first.ended)  # a call's duration is rounded

    def _wake(self) -> None:
        self._progress.set()
        self._progress = asyncio.Event()

    async def _wait_until(self, ready: Callable[[], bool], patience: Callable[[], float]) -> bool:
        """False if nothing happened for as many seconds as `patience` gives."""
        with suppress(TimeoutError):
            while not (ready() or self._is_stopped):
                await asyncio.wait_for(self._progress.wait(), patience())
            return True
        return False
