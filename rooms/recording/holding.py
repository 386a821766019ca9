"""The hook that makes each call wait for the operator."""

import asyncio
from collections.abc import Callable
from secrets import token_hex

from jamroom.engine.provenance.transcriber import CallOutcome
from jamroom.rooms.recording.flow import Flow, Hook


class HoldingHook(Hook):
    def __init__(self, on_change: Callable[[], None]) -> None:
        self.held: dict[Flow, asyncio.Event] = {}  # the screen's thread reads it, and takes out what it releases
        self._on_change = on_change

    async def request(self, flow: Flow) -> None:
        if flow.outcome is None:
            released = self.held[flow] = asyncio.Event()
            self._on_change()
            try:
                await released.wait()
            finally:
                self.held.pop(flow, None)

    def release(self, flow: Flow, answer: str | None, loop: asyncio.AbstractEventLoop) -> None:
        """Send a held call on, or with `answer` answer it in the model's place. Any thread may call this."""
        if released := self.held.pop(flow, None):
            if answer is not None:
                response = flow.request.api.answer(answer, token_hex(12), flow.original)
                flow.outcome = CallOutcome(response, 200, remark="the operator answered in the model's place")
            loop.call_soon_threadsafe(released.set)
