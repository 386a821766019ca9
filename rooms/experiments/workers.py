"""Where chunks run: other processes, threads for live rooms, or a Dask cluster. None outlives its experiment."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Thread
from types import ModuleType
from typing import TypeVar

from jamroom.engine.core.errors import BadInput

CONNECT_SECONDS = 10
MOST_ON_WINDOWS = 61  # processes; it can wait on no more

T = TypeVar("T")
Chunk = TypeVar("Chunk")
Workers = tuple[Executor, int]  # and how many chunks it can work on at once


class WorkerLost(OSError):
    pass


def cores() -> int:
    """How many cores this process may use. A daemon process cannot start workers."""
    if multiprocessing.current_process().daemon:
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(workers: Workers, work: Callable[[Chunk], T], chunks: Iterable[Chunk]) -> Generator[T, None, None]:
    """Only a few chunks wait at a time, so memory does not grow with the experiment.

    Waiting chunks are not cancelled here, because Python 3.11's pool fails on a cancelled one if a worker dies.
    """
    executor, width = workers
    waiting: deque[Future[T]] = deque()
    try:
        for chunk in chunks:
            with _sigint_blocked():
                waiting.append(executor.submit(work, chunk))
            if len(waiting) > 2 * width:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenExecutor:
        raise WorkerLost("a worker process died, perhaps because memory ran out; try fewer --jobs") from None


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """A submit may start a worker, which prints a traceback if Ctrl-C comes before it has set its handlers."""
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def threads(count: int, cancel: Callable[[], None]) -> Iterator[Workers]:
    with ThreadPoolExecutor(count) as executor:
        try:
            yield executor, count
        except BaseException:
            executor.shutdown(wait=False, cancel_futures=True)
            cancel()
            raise


class _Pool(ProcessPoolExecutor):
    """A spawned worker would run the caller's script again. It needs nothing from it, so is not told of it."""

    def submit(self, fn: Callable[..., T], /, *args: object, **kwargs: object) -> Future[T]:
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            return super().submit(fn, *args, **kwargs)
        finally:
            sys.modules["__main__"] = script


@contextmanager
def processes(count: int) -> Iterator[Workers]:
    count = min(count, MOST_ON_WINDOWS) if sys.platform == "win32" else count
    others = set(multiprocessing.active_children())
    with _Pool(count, initializer=_exit_with_parent) as executor:
        try:
            yield executor, count
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _exit_with_parent() -> None:
    """Ctrl-C is the parent's to handle. If the parent is killed outright, its workers go too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in ("SIGTERM", "SIGHUP"):  # a forked worker inherits the parent's handlers
        if hasattr(signal, name) and callable(signal.getsignal(getattr(signal, name))):
            signal.signal(getattr(signal, name), signal.SIG_DFL)

    def watch_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch_parent, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise BadInput("--scheduler needs Dask. Install jamroom with its extra, as jamroom[cluster].") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise BadInput(f"no Dask scheduler answers at {address}. Is `dask scheduler` running there?") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise BadInput(f"the scheduler at {address} has no workers. Start one: dask worker {address}") from None
        executor = client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        try:
            client.run(__import__, "jamroom.rooms.experiments.bench")
            yield executor, sum(client.nthreads().values())  # type: ignore[no-untyped-call]
        except ImportError:
            raise BadInput(f"a worker at {address} lacks jamroom. Install this version on every worker.") from None
        except KilledWorker:
            raise WorkerLost(f"workers at {address} kept dying") from None
        finally:
            executor.shutdown(wait=False)
