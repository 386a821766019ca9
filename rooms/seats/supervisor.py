"""Runs a program, and sees to it that neither it nor anything it starts outlives its use.

Usage: supervisor.py LIFELINE apart|attached PROGRAM [ARGUMENT...]. LIFELINE is a pipe from jamroom. It ends when
jamroom closes it or dies, even by `kill -9`. An attached program stays in jamroom's process group, so it can use the
terminal, and each byte on its lifeline is a signal for it. This file runs as a script, with the standard library alone.
"""

import os
import signal
import sys
from _thread import start_new_thread

PR_SET_CHILD_SUBREAPER = 36
CANNOT_RUN = 127
ATTACHED = "attached"


def supervised(lifeline: int, *command: str, attached: bool) -> list[str]:
    """The command that runs this one under a supervisor."""
    return [sys.executable, "-I", "-S", __file__, str(lifeline), ATTACHED if attached else "apart", *command]


def supervise(lifeline: int, attached: bool, command: list[str]) -> int:
    os.set_inheritable(lifeline, False)
    if sys.platform == "linux":
        import ctypes

        # Orphans become ours, even those that have left the program's process group.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP) if attached else ():
        if signal.getsignal(number) != signal.SIG_IGN:  # a handler is not inherited, as SIG_IGN would be
            signal.signal(number, lambda number, frame: None)
    try:
        group = os.getpgrp() if attached else 0
        program = os.posix_spawnp(command[0], command, os.environ, setpgroup=group, setsigdef=[signal.SIGPIPE])
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return CANNOT_RUN
    os.close(0)
    os.close(1)
    start_new_thread(_end_with, (lifeline, program, attached))
    status = os.waitstatus_to_exitcode(os.waitpid(program, 0)[1])
    _kill(-program)
    while orphans := _children():
        for orphan in orphans:
            _kill(orphan)
            os.waitpid(orphan, 0)
    return status if status >= 0 else 128 - status


def _end_with(lifeline: int, program: int, attached: bool) -> None:
    while (sent := os.read(lifeline, 1)) and attached:
        _kill(program, sent[0])
    _kill(program)


def _kill(process: int, number: int = signal.SIGKILL) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import, and this runs for every call)
        os.kill(process, number)
    except OSError:
        pass


def _children() -> list[int]:
    try:
        os.waitpid(-1, os.WNOHANG)
        return [int(name) for name in os.listdir("/proc") if name.isdecimal() and _parent_of(name) == os.getpid()]
    except OSError:  # there is no child, or no /proc
        return []


def _parent_of(process: str) -> int | None:
    try:
        with open(f"/proc/{process}/stat", "rb") as stat:
            return int(stat.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return None


if __name__ == "__main__":
    sys.exit(supervise(int(sys.argv[1]), sys.argv[2] == ATTACHED, sys.argv[3:]))
