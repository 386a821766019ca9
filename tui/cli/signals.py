"""SIGTERM and SIGHUP end a command as Ctrl-C does, so that it saves and tidies up."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

ENDING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def on_ending(then: Callable[[int], object]) -> Iterator[None]:
    """`then` is given the signal's number. Under nohup, SIGHUP stays ignored."""
    terminals = [descriptor for descriptor in (0, 1, 2) if os.isatty(descriptor)]

    def handle(number: int, frame: object) -> None:
        for descriptor in terminals:
            if not os.isatty(descriptor):  # it has been closed, and each read or write would fail
                with suppress(OSError), open(os.devnull, "r+b") as nothing:
                    os.dup2(nothing.fileno(), descriptor)
        then(number)

    heeded = [each for each in ENDING if each.name != "SIGHUP" or signal.getsignal(each) != signal.SIG_IGN]
    before = {number: signal.signal(number, handle) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class Ended(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.status = 128 + number


def interrupt(number: int) -> None:
    raise Ended(number)
