"""Runs a playback in real time: keeps its tempo, reads its file, and waits for live seats, without blocking."""

import asyncio
import gc
import math
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import copy_context
from itertools import chain
from typing import TypeVar

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.turn import Reply, Turn
from jamroom.tui.session.playback import Playback

# Work comes in slices with a gap between them, which is when keys are answered.
SLICE_SECONDS = 0.01
GAP_SECONDS = 0.002
READING_SECONDS = 0.03  # a slice, while no key has been pressed lately
UNATTENDED_SECONDS = 2
KEY_SECONDS = 0.08
FRAME_SECONDS = 1 / 15
PROGRESS_SECONDS = 0.5
FOLLOW_SECONDS = 0.2

Step = TypeVar("Step")


async def in_slices(steps: Iterable[Step], stop_at: Callable[[Step], bool] = lambda step: False) -> Step | None:
    """Do long work a step at a time, with gaps for keys. Gives the step that it stopped at, if there was one."""
    paused = time.monotonic()
    for step in steps:
        if stop_at(step):
            return step
        if time.monotonic() - paused > SLICE_SECONDS:
            await asyncio.sleep(GAP_SECONDS)
            paused = time.monotonic()
    return None


class Pacer:
    def __init__(self, playback: Playback, redraw: Callable[[], None], ask_human: Callable[[Turn], None]) -> None:
        self.playback = playback
        self._redraw = redraw
        self._ask_human = ask_human
        self._woken = asyncio.Event()
        self._asked: Turn | None = None
        self._yielding_until = 0.0

    def wake(self) -> None:
        """Take note of a change made from outside, such as a step or a new tempo."""
        self._ask_seat()
        self._woken.set()

    def yield_to_input(self) -> None:
        """A key takes many turns of the event loop to show, and each would otherwise wait for a slice of work."""
        self._yielding_until = time.monotonic() + KEY_SECONDS

    def _gap(self) -> float:
        return max(GAP_SECONDS, self._yielding_until - time.monotonic())

    async def run_clock(self) -> None:
        playback = self.playback
        played = drawn = time.monotonic()
        shown: object = None
        while True:
            beat = playback.seconds_a_tick
            now = time.monotonic()
            if not playback.playing:
                await self._sleep(None)
                played = time.monotonic()
            elif now < played + beat:
                await self._sleep(played + beat - now)
            else:
                before = playback.tick
                due = max(1, int(min(now - played, 2 * FRAME_SECONDS) / beat)) if beat else math.inf
                playback.play(due, SLICE_SECONDS)
                played = max(played + due * beat, now - beat / 2) if beat else now
                self._ask_seat()
                racing = playback.playing and playback.tick > before and now - drawn < FRAME_SECONDS
                status = (playback.tick, playback.playing, playback.thinking)
                if status != shown and not (racing and beat < FRAME_SECONDS):
                    self._redraw()
                    shown, drawn = status, time.monotonic()
                await self._sleep(GAP_SECONDS if playback.tick > before else FOLLOW_SECONDS)
                if beat < FRAME_SECONDS and time.monotonic() < self._yielding_until:
                    await asyncio.sleep(self._gap())  # a key may have come during the slice, or the gap

    async def _sleep(self, seconds: float | None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()
        self._woken.clear()

    async def read_more(self, report: Callable[[str], None]) -> None:
        """Fill in a transcript's views, gauges and findings, and then follow its file if asked to."""
        playback, reader = self.playback, self.playback.reader
        told: set[str] = set()
        drawn = 0.0
        while reader:
            unattended = time.monotonic() > self._yielding_until + UNATTENDED_SECONDS and not playback.playing
            keeping_up = playback.following and playback.playing and playback.at_end
            was_reading, last_tick, deadline = (
                playback.progress,
                playback.last_tick,
                time.monotonic() + (READING_SECONDS if unattended else SLICE_SECONDS),
            )
            log = playback.log
            try:
                while (progress := reader.read_more()) and time.monotonic() < deadline:
                    pass
                if log.header.has_requests:
                    _ = playback.log.calls  # while its pages are still decoded
            except BadInput as error:
                report(str(error))
                progress = reader = None
            if playback.is_reading_calls and not progress:
                from jamroom.tui.session.call_tree import indexing_steps  # most logs have no calls

                await in_slices(chain(indexing_steps(playback.log.calls), playback.log.steps_to_findings()))
            playback.progress = progress
            playback.seek(playback.last_tick if keeping_up else playback.tick)
            if keeping_up:
                playback.check_breakpoint(last_tick + 1)
            changed = was_reading or playback.last_tick != last_tick or playback.log is not log
            if time.monotonic() - drawn > PROGRESS_SECONDS if progress else changed or not drawn:
                self._redraw()
                drawn = time.monotonic()
            if not progress and was_reading and not playback.following:
                gc.freeze()  # or each full collection would walk the checkpoints, while a key waits
            if not progress:
                for notice in [notice for notice in playback.log.notices if notice not in told]:
                    told.add(notice)
                    report(notice)
                if not playback.following:
                    return
            await asyncio.sleep(self._gap() if progress else FOLLOW_SECONDS)

    async def follow_recording(self) -> None:
        """Keep up with a program that is being recorded."""
        playback, changed = self.playback, asyncio.Event()
        if playback.recording is None:
            return
        loop, drawn = asyncio.get_running_loop(), 0.0

        def on_change() -> None:
            with suppress(RuntimeError):  # the app has quit meanwhile
                loop.call_soon_threadsafe(changed.set)

        playback.recording.recorder.on_change = on_change
        is_drawn = False
        while playback.following:
            with suppress(TimeoutError):
                async with asyncio.timeout(None if is_drawn else FRAME_SECONDS):
                    await changed.wait()
            changed.clear()
            playback.catch_up()
            self.wake()
            if is_drawn := time.monotonic() - drawn >= FRAME_SECONDS or not playback.following:
                self._redraw()
                drawn = time.monotonic()

    def _ask_seat(self) -> None:
        room = self.playback.room
        if room is None or room.asking is None or room.asking is self._asked:
            return
        turn = self._asked = room.asking
        seat, loop = room.seats[turn.agent], asyncio.get_running_loop()
        if seat.at_keyboard:
            self._ask_human(turn)
            return

        context = copy_context()  # a timer that starts without the app's context fails when it fires

        def call_on_loop(action: Callable[..., None], *arguments: object) -> None:
            with suppress(RuntimeError):  # the app has quit meanwhile
                loop.call_soon_threadsafe(action, *arguments, context=context)

        def consult() -> None:
            call_on_loop(self.answered, turn, seat.answer(turn, lambda text: call_on_loop(self._streamed, turn, text)))

        # A daemon, so that quitting never waits for a seat that hangs.
        threading.Thread(target=consult, daemon=True).start()

    def _streamed(self, turn: Turn, text: str) -> None:
        if self.playback.room and self.playback.room.asking is turn:
            self.playback.streamed = text
            self._redraw()

    def answered(self, turn: Turn, reply: Reply) -> None:
        playback, room = self.playback, self.playback.room
        if room is None or room.asking is not turn:
            return
        watching = playback.at_end
        playback.streamed = ""
        if room.answer(reply) is None and watching:
            playback.step()
            playback.check_breakpoint(playback.tick)
        self.wake()
        self._redraw()
