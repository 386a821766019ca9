"""The user's own scorer: a function that is given a finished log and its case."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.header import Header
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import excerpt
from jamroom.rooms.seats.function import awaited, described, plain
from jamroom.rooms.seats.python import PythonFile
from jamroom.rooms.seats.seat import Failure
from jamroom.rooms.seats.seating import BUILTIN, locate_function, shown_word
from jamroom.rooms.seats.secrets import Secrets

Values = dict[str, bool | float]
ScoreFunction = Callable[[Log, dict[str, Any]], object]


def scorer_actions(header: Header) -> list[str]:
    """What needs consent, worded to follow "It would". A scorer that could never run is refused here."""
    if not header.room.score:
        return []
    if ":" not in header.room.score:
        raise BadInput('score: name a file and a function in it, as in "rules.py:score".')
    path, name = locate_function(header.room.score, header.folder)
    try:
        source = path.read_bytes()
        compile(source, path, "exec")
    except OSError:
        raise BadInput(f"score: cannot read {path}. Its path is relative to the room file.") from None
    except SyntaxError as error:
        raise BadInput(f"not valid Python: {error.msg}.", file=f"{path}, line {error.lineno}") from None
    if name.partition(".")[0].encode() not in source:
        raise BadInput(f"score: {path} has no function {shown_word(name)}.")
    if header.room.score.startswith(BUILTIN):
        return []
    return [f"run the Python file {shown_word(str(path))} and call its {shown_word(name)}"]


class Scorer:
    """Calls `function` if there is one, or else what each room names, in a process that a timeout can end."""

    def __init__(self, function: ScoreFunction | None = None) -> None:
        self.function = function
        self._files: dict[object, PythonFile] = {}
        self._lock = Lock()  # a process answers one call at a time

    def values(self, log: Log) -> Values:
        """Raises Failure, which names the file and line if the scorer raised."""
        if not log.head.spec.score:
            return {}
        try:
            return _checked(self._call(log))
        except Exception as error:
            raise Failure(Secrets().hidden(described(error))) from None

    def _call(self, log: Log) -> object:
        spec, folder = log.head.spec, log.header.folder
        if self.function:
            return plain(awaited(self.function(log, dict(spec.case))))
        path, name = locate_function(spec.score, folder)
        with self._lock:
            file = self._files.setdefault(path, PythonFile(path, folder))
            return file.call(name, (_PickledLog(log), spec.case), spec.score_timeout)

    def close(self) -> None:
        for file in list(self._files.values()):
            file.close()


class _PickledLog:
    """It unpickles as a Log, folded again from the events."""

    def __init__(self, log: Log) -> None:
        self._log = log

    def __reduce__(self) -> tuple[Any, ...]:
        return Log.of, (self._log.header, self._log.events)


def _checked(returned: Any) -> Values:
    named = returned if isinstance(returned, dict) else {"correct" if type(returned) is bool else "score": returned}
    values = {name: value for name, value in named.items() if value is not None}
    if returned is None or not all(isinstance(value, int | float) for value in values.values()):
        raise Failure(f"it returned {excerpt(repr(returned), 60)}, not a boolean, a number or a dictionary of them")
    if values.get("correct", True) not in (True, False):
        raise Failure(f'it returned {values["correct"]} for "correct", which must be true or false')
    return values
