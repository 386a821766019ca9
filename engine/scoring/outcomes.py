"""How each room of a run of seeds came out, as columns."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from jamroom.engine.core.events import StopReason
from jamroom.engine.scoring.bench_rules import Score

STOPS: tuple[StopReason, ...] = get_args(StopReason)


class Outcomes(Struct, frozen=True):
    stops: NDArray[np.int8]  # places in STOPS
    turns: NDArray[Any]
    decided: NDArray[np.bool_]
    correct: NDArray[np.bool_] | None
    measures: Mapping[str, NDArray[Any]] = {}
    scores: Sequence[Score] = ()  # of rooms that were played one by one

    @classmethod
    def of(cls, stops: Sequence[StopReason], scores: Sequence[Score]) -> "Outcomes":
        correct = [score.correct for score in scores]
        names = dict.fromkeys(name for score in scores for name in score.measures)
        return cls(
            np.array([STOPS.index(stop) for stop in stops], np.int8),
            np.array([score.turns for score in scores]),
            np.array([score.decided for score in scores], bool),
            _column(correct) if any(each is not None for each in correct) else None,
            {name: _column([score.measures.get(name) for score in scores]) for name in names},
            scores,
        )

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        """Of formulas, which have no measures."""
        columns = (np.concatenate([getattr(part, name) for part in parts]) for name in cls.__struct_fields__[:4])
        return cls(next(columns), next(columns), next(columns), next(columns))

    @property
    def went_wrong(self) -> NDArray[np.bool_]:
        troubles = [self.measures[name] > 0 for name in ("findings", "failed_calls") if name in self.measures]
        troubles = [~self.decided, *troubles] if self.correct is None else [~self.correct]
        wrong: NDArray[np.bool_] = np.logical_or.reduce([np.ma.filled(each, True) for each in troubles])
        return wrong

    def columns(self) -> dict[str, NDArray[Any]]:
        judged = {} if self.correct is None else {"correct": self.correct}
        return {"turns": self.turns, "decided": self.decided, **judged, **self.measures}


def _column(values: Sequence[float | None]) -> NDArray[Any]:
    """Masked where a room gave no value, so that it counts in no mean."""
    is_boolean = all(type(value) is bool for value in values if value is not None)
    column = np.array([value or 0 for value in values], bool if is_boolean else float)
    return np.ma.masked_array(column, [value is None for value in values]) if None in values else column
