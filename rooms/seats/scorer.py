"""The user's own scorer: a function that is given a finished log and its case."""

from collections.abc import Callable
from threading import Lock
from typing import Any

import msgspec

from jamroom.engine.core.case import CaseRow
from jamroom.engine.core.events import Scored
from jamroom.engine.core.turn import Reply, Turn
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import excerpt
from jamroom.rooms.io.secrets import Secrets
from jamroom.rooms.seats.function import awaited, describe_error, plain
from jamroom.rooms.seats.python import PythonFile
from jamroom.rooms.seats.references import locate_function
from jamroom.rooms.seats.seat import Failure, OnText, Seat

Values = dict[str, bool | float]
ScoreFunction = Callable[[Log, dict[str, Any]], object]


class Scorer:
    """Calls `function` if there is one, or else what each room names, in a process that a timeout can end."""

    def __init__(self, function: ScoreFunction | None = None) -> None:
        self.function = function
        self._files: dict[object, PythonFile] = {}
        self._lock = Lock()  # a process answers one call at a time

    def score(self, log: Log) -> Scored:
        """If the scorer raises, the error names its file and line."""
        try:
            return Scored(log.head.tick, _checked(self._call(log)))
        except Exception as error:
            return Scored(log.head.tick, error=Secrets().hidden(describe_error(error)))

    def _call(self, log: Log) -> object:
        spec, folder = log.head.spec, log.header.folder
        if self.function:
            return plain(awaited(self.function(log, CaseRow(spec.case))))
        path, name = locate_function(spec.score, folder)
        with self._lock:
            file = self._files.setdefault(path, PythonFile(path, folder))
            return file.call(name, (_PickledLog(log), CaseRow(spec.case)), spec.score_timeout)

    def close(self) -> None:
        for file in list(self._files.values()):
            file.close()


class ScorerSeat(Seat):
    """It is asked once the room has stopped, and answers with a `Scored` in JSON. A bench's rooms share a scorer."""

    is_free = True

    def __init__(self, shared: Scorer | None = None) -> None:
        self._scorer, self._is_shared = shared or Scorer(), shared is not None

    def attach(self, log: Log) -> None:
        self._log = log

    def answer(self, turn: Turn, on_text: OnText) -> Reply:
        return Reply(msgspec.json.encode(self._scorer.score(self._log)).decode())

    def close(self) -> None:
        if not self._is_shared:
            self._scorer.close()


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
