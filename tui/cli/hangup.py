"""Noticing a closed terminal. SIGHUP goes only to its leading process, and `make` does not pass that on."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

SECONDS_BETWEEN_LOOKS = 0.25


class _Screen(io.FileIO):
    """A failed write would end Textual's writing thread, and the app would wait for it for ever."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


@contextmanager
def hanging_up_with_the_terminal() -> Iterator[None]:
    """Sends this process SIGHUP once the terminal has gone."""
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
