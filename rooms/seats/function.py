"""A seat answered by a callable that the caller hands over, sync or async."""

import traceback
from collections.abc import Awaitable, Callable
from inspect import isawaitable
from pathlib import Path

from engine.events import Exchange
from engine.limits import check_message
from engine.turn import Reply, Turn
from rooms.files import well_formed
from rooms.seats.keys import Secrets
from rooms.seats.seat import Failure, OnText, Seat

Answerer = Callable[[Turn], str | Awaitable[str | None] | None]


class FunctionSeat(Seat):
    """It runs on the caller's thread with no timeout, so that a debugger can stop in it.

    No time is logged, so a seeded run stays byte-identical.
    """

    def __init__(self, function: Answerer) -> None:
        self._function = function

    def answer(self, turn: Turn, on_text: OnText) -> Reply:
        try:
            return Reply(line_from(self._function, turn), Exchange(turn.tick, turn.agent))
        except Exception as error:
            return Reply(None, Exchange(turn.tick, turn.agent, error=Secrets().hidden(described(error))))


def line_from(function: Answerer, turn: Turn) -> str:
    line = function(turn)
    if isawaitable(line):
        from rooms.seats.background import FUNCTIONS

        line = FUNCTIONS.wait_for(line)
    if not isinstance(line, str | None):
        raise Failure(f"it returned {type(line).__name__}, not a string or None")
    check_message(line or "")
    return well_formed(line or "")


def described(error: BaseException) -> str:
    if isinstance(error, Failure):
        return str(error)
    raised = traceback.extract_tb(error.__traceback__)[-1]
    where = "" if isinstance(error, SyntaxError) else f" ({Path(raised.filename).name}, line {raised.lineno})"
    return well_formed(f"{type(error).__name__}{f': {error}' * bool(str(error))}{where}")
