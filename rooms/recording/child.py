"""The recorded program's process."""

import os
import shutil
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import TextIOWrapper
from typing import Literal

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.seats.supervisor import supervised

KEPT_LINES = 10_000
LONGEST_LINE = 10_000

Output = Literal["own", "stderr", "kept"]  # where its standard output goes; "kept" takes its errors too


def check_runnable(command: Sequence[str], folder: str) -> None:
    if not os.path.isdir(folder):
        raise BadInput(f"the program ran in {folder}, which is not there. Give the command to run here, after --.")
    if not shutil.which(os.path.join(folder, command[0]) if os.sep in command[0] else command[0]):
        raise BadInput(f"cannot run {command[0]}: there is no such program, or it is not executable.")


class Child:
    """It runs under a supervisor, so that neither it nor what it starts outlives jamroom."""

    def __init__(self, command: Sequence[str], folder: str, variables: Mapping[str, str], output: Output) -> None:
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
