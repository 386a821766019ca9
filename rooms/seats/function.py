"""A seat answered by a callable that the caller hands over, sync or async."""

import sysconfig
import traceback
import warnings
from collections.abc import Awaitable, Callable
from inspect import isawaitable
from pathlib import Path

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Exchange
from jamroom.engine.core.limits import check_message
from jamroom.engine.core.turn import Reply, Turn
from jamroom.engine.text.wording import well_formed
from jamroom.rooms.seats.seat import Failure, OnText, Seat
from jamroom.rooms.seats.secrets import Secrets

Answerer = Callable[[Turn], str | Awaitable[str | None] | None]

_OURS = str(Path(__file__).parent)


class FunctionSeat(Seat):
    """It runs on the caller's thread with no timeout, so that a debugger can stop in it.

    No time is logged, so a seeded run stays byte-identical. It is mostly used in tests, where an error that
    only passed the turn would go unseen: a failed assert is raised, and any other error is warned of too.
    """

    def __init__(self, function: Answerer) -> None:
        if not callable(function):
            raise BadInput(f"an agent must be a function that takes the turn, not {type(function).__name__}.")
        self._function = function

    def answer(self, turn: Turn, on_text: OnText) -> Reply:
        try:
            return Reply(line_from(self._function, turn), Exchange(turn.tick, turn.agent))
        except AssertionError:
            raise
        except Exception as error:
            cause = Secrets().hidden(described(error))
            warnings.warn(f"{turn.agent} failed, and passes its turn: {cause}", RuntimeWarning, stacklevel=2)
            return Reply(None, Exchange(turn.tick, turn.agent, error=cause))


def awaited(returned: object) -> object:
    if not isawaitable(returned):
        return returned
    from jamroom.rooms.seats.background import FUNCTIONS

    return FUNCTIONS.wait_for(returned)


def line_from(function: Answerer, turn: Turn) -> str:
    line = awaited(function(turn))
    if not isinstance(line, str | None):
        raise Failure(f"it returned {type(line).__name__}, not a string or None")
    check_message(line or "")
    return well_formed(line or "")


def described(error: BaseException) -> str:
    if isinstance(error, Failure):
        return str(error)
    # The user's own line says more than that of a library which it called.
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(_OURS)]
    libraries = ("<", *map(sysconfig.get_path, ("stdlib", "purelib")))
    own = [frame for frame in frames if not frame.filename.startswith(libraries)] or frames
    where = (
        f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own and not isinstance(error, SyntaxError) else ""
    )
    return well_formed(f"{type(error).__name__}{f': {error}' if str(error) else ''}{where}")
