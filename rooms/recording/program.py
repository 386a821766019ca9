"""A program that runs behind the proxy. The proxy has a thread of its own, and lives as long as the program."""

import asyncio
import os
import shutil
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import TextIOWrapper
from typing import Literal

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.recording.flow import Pipeline
from jamroom.rooms.recording.proxy import Proxy
from jamroom.rooms.recording.upstream import Upstream, variables_for
from jamroom.rooms.seats.supervisor import supervised

KEPT_LINES = 10_000
LONGEST_LINE = 10_000

OutputMode = Literal["own", "stderr", "kept"]  # where its standard output goes; "kept" takes its errors too

# Once glibc has freed a block this large, it reuses memory and maps no new pages for each body.
bytes(16 * 1024 * 1024)


def check_runnable(command: Sequence[str], folder: str) -> None:
    if not os.path.isdir(folder):
        raise BadInput(f"the program ran in {folder}, which is not there. Give the command to run here, after --.")
    if not shutil.which(os.path.join(folder, command[0]) if os.sep in command[0] else command[0]):
        raise BadInput(f"cannot run {command[0]}: there is no such program, or it is not executable.")


class Child:
    """It runs under a supervisor, so that neither it nor what it starts outlives jamroom."""

    def __init__(self, command: Sequence[str], folder: str, variables: Mapping[str, str], output: OutputMode) -> None:
        self.lines: deque[str] = deque(maxlen=KEPT_LINES)
        kept = output == "kept"
        watched, self._lifeline = os.pipe()
        self._process = subprocess.Popen(
            supervised(watched, *command, attached=True),
            cwd=folder, env={**({"PYTHONUNBUFFERED": "1"} if kept else {}), **os.environ, **variables},
            stdin=subprocess.DEVNULL if kept else None, stderr=subprocess.STDOUT if kept else None,
            stdout={"own": None, "stderr": 2, "kept": subprocess.PIPE}[output], pass_fds=[watched],
            start_new_session=kept,  # or it could draw on the screen
        )  # fmt: skip
        os.close(watched)
        self._reader = threading.Thread(target=self._keep_output, daemon=True)
        self._reader.start()

    def _keep_output(self) -> None:
        if self._process.stdout:
            with TextIOWrapper(self._process.stdout, errors="replace") as output:
                while line := output.readline(LONGEST_LINE):
                    self.lines.append(line.removesuffix("\n"))

    def send(self, number: signal.Signals) -> None:
        with suppress(OSError):  # it has ended
            os.write(self._lifeline, bytes([number]))

    def wait(self) -> int:
        """Its exit status, as a shell gives it."""
        status = self._process.wait()
        self._reader.join(1)
        return status if status >= 0 else 128 - status


class ProxiedProgram:
    """It starts as it is made. With no command, the program is started by hand, and any signal ends the proxy."""

    def __init__(
        self, proxy: Proxy, pipeline: Pipeline, upstreams: Sequence[Upstream],
        command: Sequence[str], folder: str, output: OutputMode, variables: Mapping[str, str] = {},
    ) -> None:  # fmt: skip
        self.proxy, self.pipeline = proxy, pipeline
        self.status: int | None = None  # the program's, once it has ended
        self.interrupted = False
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
