"""A running program: its three pipes, and a way to end it with all that it has started."""

import os
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, cast

from jamroom.rooms.io.files import cause_of
from jamroom.rooms.seats.seat import Failure
from jamroom.rooms.seats.supervisor import supervised
from jamroom.rooms.seats.timed import SeatCall

END_OF_CALL = b"\0end of call\0"  # on standard error, from a program that answers more than one
KEPT_BYTES = 16_384
WAIT_SECONDS = 2

_SUPERVISED = os.name == "posix"


class SeatProcess:
    def __init__(self, command: Sequence[str], folder: str) -> None:
        watched, lifeline = os.pipe()
        self._lifeline = open(lifeline, "wb", buffering=0)  # noqa: SIM115
        words = supervised(watched, *command, attached=False) if _SUPERVISED else command
        try:
            self._process = subprocess.Popen(
                words, cwd=folder or None, bufsize=0, pass_fds=[watched] if _SUPERVISED else [],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                start_new_session=True,  # away from the terminal, and from its Ctrl-C
            )  # fmt: skip
        except OSError as error:
            self._lifeline.close()
            raise Failure(f"cannot run {command[0]}: {cause_of(error)}") from None
        finally:
            os.close(watched)
        self.input, self.output = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self._printed: SimpleQueue[tuple[bytes, bool]] = SimpleQueue()
        threading.Thread(target=self._read_errors, daemon=True).start()

    def _read_errors(self) -> None:
        tail = b""
        with cast(IO[bytes], self._process.stderr) as errors:
            while received := errors.read(KEPT_BYTES):
                *whole, tail = (tail[-KEPT_BYTES:] + received).split(END_OF_CALL)
                for printed in whole:
                    self._printed.put((printed, False))
        self._printed.put((tail, True))

    def send(self, data: bytes) -> None:
        """A program need not read its input."""
        unsent = memoryview(data)
        with suppress(OSError, ValueError):
            while unsent:
                unsent = unsent[self.input.write(unsent) :]

    def printed(self) -> str:
        """The end of what it wrote to standard error, once it has ended or marked the end of a call."""
        with suppress(Empty):
            printed, last = self._printed.get(timeout=WAIT_SECONDS)
            if last:
                self._printed.put((printed, last))  # for any other thread that asks
            return printed.decode(errors="replace")
        return ""

    @property
    def running(self) -> bool:
        return not self._lifeline.closed and self._process.poll() is None

    def serve(self, call: SeatCall) -> None:
        """Stop the program if this call fails or is cancelled."""
        call.stop_with(lambda: self._stop_and_collect(call))

    def finish(self, call: SeatCall) -> Failure | None:
        """Wait for it to exit. Returns what went wrong, if its status says that anything did."""
        status = self._process.wait()
        self._stop_and_collect(call)
        last_line = call.printed.strip().rpartition("\n")[2]
        return Failure(f"it exited with status {status}{f': {last_line}' if last_line else ''}") if status else None

    def _stop_and_collect(self, call: SeatCall) -> None:
        self.stop()
        call.printed = self.printed()

    def stop(self) -> None:
        """Any thread may call it, any number of times."""
        self._lifeline.close()
        if not _SUPERVISED and self._process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], capture_output=True)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(WAIT_SECONDS)
