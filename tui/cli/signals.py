"""SIGTERM, SIGHUP and a closed terminal end a command as Ctrl-C does, so that it saves and tidies up."""

import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

EXIT_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def on_exit_signal(then: Callable[[int], object]) -> Iterator[None]:
    """`then` is given the signal's number. Under nohup, SIGHUP stays ignored."""
    terminals = [descriptor for descriptor in (0, 1, 2) if os.isatty(descriptor)]

    def handle(number: int, frame: object) -> None:
        for descriptor in terminals:
            if not os.isatty(descriptor):  # it has been closed, and each read or write would fail
                with suppress(OSError), open(os.devnull, "r+b") as nothing:
                    os.dup2(nothing.fileno(), descriptor)
        then(number)

    handled = [each for each in EXIT_SIGNALS if each.name != "SIGHUP" or signal.getsignal(each) != signal.SIG_IGN]
    before = {number: signal.signal(number, handle) for number in handled}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class Signalled(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.status = 128 + number


def interrupt(number: int) -> None:
    raise Signalled(number)


SECONDS_BETWEEN_LOOKS = 0.25


class _Screen(io.FileIO):
    """A failed write would end Textual's writing thread, and the app would wait for it for ever."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


@contextmanager
def hangup_when_terminal_closes() -> Iterator[None]:
    """The system sends SIGHUP only to the terminal's leading process, and `make` does not pass it on."""
    if not (hasattr(signal, "SIGHUP") and os.isatty(0)):
        yield
        return
    done = threading.Event()

    def watch() -> None:
        while not done.wait(SECONDS_BETWEEN_LOOKS):
            if not os.isatty(0):
                os.kill(os.getpid(), signal.SIGHUP)
                return

    before, watcher = sys.__stderr__, threading.Thread(target=watch, daemon=True)
    screen = io.BufferedWriter(_Screen(2, "w", closefd=False))
    # Textual draws on sys.__stderr__.
    sys.__stderr__ = io.TextIOWrapper(screen, sys.stderr.encoding, sys.stderr.errors)  # type: ignore[misc]
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        sys.__stderr__ = before  # type: ignore[misc]
