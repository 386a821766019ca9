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

    @classmethod
    def of(cls, stops: Sequence[StopReason], scores: Sequence[Score]) -> "Outcomes":
        judged = scores[0].correct is not None
        return cls(
            np.array([STOPS.index(stop) for stop in stops], np.int8),
            np.array([score.turns for score in scores]),
            np.array([score.decided for score in scores], bool),
            np.array([score.correct for score in scores], bool) if judged else None,
            {
                name: np.array([score.measures[name] for score in scores], bool if type(first) is bool else float)
                for name, first in scores[0].measures.items()
            },
        )

    @property
    def went_wrong(self) -> NDArray[np.bool_]:
        if self.correct is not None:
            return ~self.correct
        troubles = [self.measures[name] > 0 for name in ("findings", "failed_calls") if name in self.measures]
        wrong: NDArray[np.bool_] = np.logical_or.reduce([~self.decided, *troubles])
        return wrong

    def columns(self) -> dict[str, NDArray[Any]]:
        judged = {} if self.correct is None else {"correct": self.correct}
        return {"turns": self.turns, "decided": self.decided, **judged, **self.measures}
