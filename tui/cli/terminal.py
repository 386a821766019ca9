"""What commands ask of the terminal: to complain, to print JSON, to get consent, to show progress."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import msgspec

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.io.escaping import command_line, escaped_json

if TYPE_CHECKING:
    from jamroom.engine.log.header import Header
    from jamroom.rooms.roomfile.loader import Options

QUIET_SECONDS = 0.4  # work that ends sooner shows no bar


def complain(message: str) -> None:
    from jamroom.tui.text.safe import safe

    print(f"jamroom: {safe(message)}", file=sys.stderr)


def emit_json(value: object) -> None:
    sys.stdout.buffer.write(escaped_json(msgspec.json.encode(value)) + b"\n")


def need_terminal(instead: str, piped: bool = False) -> None:
    if not (sys.stdout.isatty() and (piped or sys.stdin.isatty())):
        raise BadInput(f"this command needs a terminal. Without one, use `jamroom {instead}`.")


def take_terminal(instead: str, piped: bool) -> None:
    """After a pipe has been read, keys only work if the terminal is put back on descriptor 0."""
    need_terminal(instead, piped)
    if not piped:
        return
    try:
        keyboard = os.open("CONIN$" if os.name == "nt" else "/dev/tty", os.O_RDWR)
    except OSError:
        raise BadInput("there is no terminal to read keys from. Use `jamroom show -`.") from None
    os.dup2(keyboard, 0)
    os.close(keyboard)


def get_consent(headers: "Iterable[Header]", options: "Options", trust: bool) -> list[str]:
    """Show what the rooms would run or call, and ask once. Returns what is now allowed."""
    from jamroom.rooms.seats.seating import allowed_by_flags, needs_consent

    actions = list(dict.fromkeys(action for each in headers for action in needs_consent(each.room, folder=each.folder)))
    unasked = [action for action in actions if action not in allowed_by_flags(options.model, options.base_url)]
    if unasked and not trust:
        ask_to_allow(unasked)
    return actions


def ask_to_allow(actions: list[str], what: str = "room") -> None:
    from jamroom.tui.text.safe import safe

    listed = "".join(f"\n  - {action}" for action in actions)
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise BadInput(f"this {what} would:{listed}\nGive --trust to allow that.")
    print(safe(f"This {what} would:{listed}\nAllow that? [y/N] "), end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise BadInput("not allowed, so nothing was run.")


def invocation(*words: object) -> str:
    """A command for the user to paste."""
    program = "jamroom" if shutil.which("jamroom") else Path(sys.executable).with_name("jamroom")
    return command_line([program, *words])


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share done. The bar appears only on a terminal, for long work."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
    task, next_draw = bar.add_task(label, total=1), monotonic() + QUIET_SECONDS

    def report(done: float) -> None:
        nonlocal next_draw
        if monotonic() >= next_draw:
            next_draw = monotonic() + 0.1
            bar.start()
            bar.update(task, completed=done, refresh=True)

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
