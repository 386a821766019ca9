"""Long reading on a thread of its own."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def in_background(read: Callable[[], T]) -> Future[T]:
    """The thread is a daemon, unlike an executor's, so that quitting need not wait for it."""

    def run() -> None:
        try:
            done.set_result(read())
        except Exception as error:
            done.set_exception(error)

    done: Future[T] = Future()
    done.set_running_or_notify_cancel()
    threading.Thread(target=run, daemon=True).start()
    return done
