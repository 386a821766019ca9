"""A program that runs behind the proxy. The proxy has a thread of its own, and lives as long as the program."""

import asyncio
import signal
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from jamroom.rooms.recording.child import Child, Output
from jamroom.rooms.recording.flow import Pipeline
from jamroom.rooms.recording.proxy import Proxy
from jamroom.rooms.recording.upstream import Upstream, variables_for

LARGE_BLOCK = 16 * 1024 * 1024


class ProxiedProgram:
    """It starts as it is made. With no command, the program is started by hand, and any signal ends the proxy."""

    def __init__(
        self, proxy: Proxy, pipeline: Pipeline, upstreams: Sequence[Upstream],
        command: Sequence[str], folder: str, output: Output, variables: Mapping[str, str] = {},
    ) -> None:  # fmt: skip
        self.proxy, self.pipeline = proxy, pipeline
        self.status: int | None = None  # the program's, once it has ended
        self.interrupted = False
        # Once glibc has freed a block this large, it reuses memory and maps no new pages for each body.
        bytes(LARGE_BLOCK)
        self._ended = threading.Event()
        self._loop = asyncio.new_event_loop()
        with ThreadPoolExecutor(1) as other_thread:  # the screen's loop may be running on this one
            address = other_thread.submit(self._loop.run_until_complete, proxy.start()).result()
        self.variables = {**variables_for(address, upstreams), **variables}
        self.child = Child(command, folder, self.variables, output) if command else None
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[self._serve()], daemon=True)
        self._thread.start()

    async def _serve(self) -> None:
        status = await asyncio.to_thread(self.child.wait if self.child else self._wait_to_be_ended)
        await self.proxy.close()
        await self.pipeline.close()
        self._on_end(status)
        self.status = status

    def _on_end(self, status: int) -> None:
        """Called on the proxy's thread, after the last call."""

    def _wait_to_be_ended(self) -> int:
        self._ended.wait()
        return 0

    def send(self, number: signal.Signals) -> None:
        if self.child:
            self.child.send(number)
        self._ended.set()

    def has_ended(self, seconds: float | None) -> bool:
        """Waits that long for it."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def close(self) -> None:
        """End the program, if it still runs."""
        if self.status is None:
            self.interrupted = True
            self.send(signal.SIGTERM)
            self.has_ended(1)
            self.send(signal.SIGKILL)
        self.has_ended(None)
        self._loop.close()
