"""What the benchmarks share: the cost of a command, a terminal to run one in, and a verdict on each figure."""

import compileall
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

JAMROOM = (Path(sys.executable).with_name("jamroom"),)
OVERLAP_BYTES = 1000  # enough for a text split between reads; searching more again would be timed as the app's

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    cpu: float
    megabytes: float
    output: str


def cost_of(command: Command, expected_status: int = 0) -> Cost:
    """Of the whole process, start-up included."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != expected_status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Cost(
        usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output
    )


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder, which also takes what jamroom would save for the user."""
    for package in ("jamroom", "engine", "rooms", "tui"):  # as an install does, and as the peers have it
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)
    with TemporaryDirectory() as folder:
        os.environ.update(JAMROOM_DATA_DIR=folder, JAMROOM_CONFIG_DIR=folder)
        yield Path(folder)


class Terminal:
    """A command on a pseudo-terminal of 120 by 40. Use it in a `with`, which ends the command."""

    def __init__(self, command: Command) -> None:
        self._near, far = pty.openpty()
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
        environment = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "120", "LINES": "40"}
        self._since = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=far, stdout=far, stderr=far, env=environment)
        os.close(far)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *error: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._near)

    def press(self, keys: str) -> None:
        os.write(self._near, keys.encode())
        self._since = time.perf_counter()

    def seconds_until(self, pattern: str, patience: float = 60) -> float:
        """From the start, or the last key, until text that matches is drawn."""
        drawn = b""
        while not re.search(pattern, _ESCAPES.sub("", drawn.decode(errors="ignore"))):
            if not select.select([self._near], [], [], max(0, self._since + patience - time.perf_counter()))[0]:
                sys.exit(f"the screen never showed {pattern!r}")
            drawn = drawn[-OVERLAP_BYTES:] + os.read(self._near, 1 << 16)
        return time.perf_counter() - self._since

    def idle(self, seconds: float) -> None:
        """Let it draw, and throw that away."""
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if select.select([self._near], [], [], left)[0]:
                os.read(self._near, 1 << 16)


class Verdicts:
    def __init__(self) -> None:
        self.missed = False

    def note(self, what: str, figure: float, unit: str = "") -> None:
        print(f"{what:<58}{figure:>12,.{0 if figure >= 100 else 2}f} {unit}")

    def at_least(self, what: str, figure: float, least: float, unit: str = "×") -> None:
        self._judge(what, figure, unit, figure >= least, f"at least {least:,}")

    def at_most(self, what: str, figure: float, most: float, unit: str = "×") -> None:
        self._judge(what, figure, unit, figure <= most, f"at most {most:,}")

    def _judge(self, what: str, figure: float, unit: str, met: bool, target: str) -> None:
        self.note(what, figure, f"{unit:<4} {'met' if met else 'MISSED'}: {target}")
        self.missed |= not met
