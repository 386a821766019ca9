"""Event loops on threads of their own, so that code that blocks can wait for a coroutine."""

import asyncio
import threading
from collections.abc import Awaitable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class Background:
    """It lasts as long as the process, because async clients belong to the loop that first used them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def run(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        with self._lock:
            if self._thread is None or not self._thread.is_alive():
                self._loop = asyncio.new_event_loop()
                self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
                self._thread.start()
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def wait_for(self, awaitable: Awaitable[T]) -> T:
        async def awaited() -> T:
            return await awaitable

        work = self.run(awaited())
        try:
            return work.result()
        finally:
            work.cancel()


# Two loops, so that a user's function that blocks its loop cannot delay a model.
MODELS, FUNCTIONS = Background(), Background()
