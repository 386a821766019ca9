"""A seat answered by a callable that was passed to `load` or `bench`, sync or async."""

import sysconfig
import traceback
import warnings
from collections.abc import Awaitable, Callable
from inspect import isawaitable, unwrap
from pathlib import Path
from typing import Any

import msgspec

from jamroom.engine.core import case
from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Exchange
from jamroom.engine.core.limits import check_message
from jamroom.engine.core.turn import Reply, Turn
from jamroom.engine.text.wording import well_formed
from jamroom.rooms.io.secrets import Secrets
from jamroom.rooms.seats.seat import Failure, OnText, Seat

Answerer = Callable[[Turn], str | Awaitable[str | None] | None]

IN_PROCESS = "(function)"  # stands for the file of a function that was passed to `load` or `bench`

_OURS = (str(Path(__file__).parent), case.__file__)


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
            cause = Secrets().hidden(describe_error(error))
            warnings.warn(f"{turn.agent} failed, and passes its turn: {cause}", RuntimeWarning, stacklevel=2)
            return Reply(None, Exchange(turn.tick, turn.agent, error=cause))


def reference_to(function: object, key: str) -> str:
    """The value of a policy key that stands for a function of the calling program."""
    if not callable(function):
        raise BadInput(f"{key} must be a function that takes the room, not {type(function).__name__}.")
    return f"{IN_PROCESS}:{getattr(function, '__name__', type(function).__name__)}"


def defined_at(function: Callable[..., object]) -> str:
    code = getattr(unwrap(function), "__code__", None)
    return f"{code.co_name} ({Path(code.co_filename).name}, line {code.co_firstlineno})" if code else "the function"


def awaited(returned: object) -> object:
    if not isawaitable(returned):
        return returned
    from jamroom.rooms.seats.background import FUNCTIONS

    return FUNCTIONS.wait_for(returned)


def plain(value: object) -> Any:
    """A value as the lists, dictionaries and scalars that JSON holds. NumPy's numbers and arrays count as such."""

    def from_numpy(other: Any) -> object:
        if not hasattr(other, "tolist"):
            raise Failure(f"it returned {type(other).__name__}, which cannot be saved as JSON")
        return other.tolist()

    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=from_numpy))


def line_from(function: Answerer, turn: Turn) -> str:
    line = awaited(function(turn))
    if not isinstance(line, str | None):
        raise Failure(f"it returned {type(line).__name__}, not a string or None")
    check_message(line or "")
    return well_formed(line or "")


def describe_error(error: BaseException) -> str:
    """An exception in one line, with the file and line of the user's code that raised it."""
    if isinstance(error, Failure):
        return str(error)
    # The user's own line says more than that of a library which it called.
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(_OURS)]
    libraries = ("<", *map(sysconfig.get_path, ("stdlib", "purelib")))
    own = [frame for frame in frames if not frame.filename.startswith(libraries)] or frames
    has_a_line = own and not isinstance(error, SyntaxError)
    where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if has_a_line else ""
    return well_formed(f"{type(error).__name__}{f': {error}' if str(error) else ''}{where}")
