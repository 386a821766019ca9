"""Running sums for one variant. They can be added together, so an experiment of any size fits in the same memory."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from jamroom.engine.causes.evidence import wilson
from jamroom.engine.scoring.outcomes import STOPS, Outcomes

Z95 = 1.959964
KEPT_SEEDS = 10
HALVINGS = 40

Interval = tuple[float, float]


class Sums(Struct, frozen=True):
    """Of one value for each case, which is the mean of its repeats. Without cases, each room is a case."""

    count: int
    total: float
    squares: float
    is_boolean: bool  # of the rooms' own values, even where these are sums of differences
    absolute: float = 0.0  # the sum of the values without their signs

    @classmethod
    def of(cls, values: NDArray[Any], less: NDArray[Any] | None = None, repeats: int = 1) -> "Sums":
        numbers = values.astype(float) if less is None else values.astype(float) - less
        numbers = np.ma.compressed(numbers.reshape(-1, repeats).mean(axis=1) if repeats > 1 else numbers)
        is_boolean = values.dtype == bool and (less is None or less.dtype == bool)
        total, squares, absolute = (float(each.sum()) for each in (numbers, np.square(numbers), np.abs(numbers)))
        return cls(len(numbers), total, squares, is_boolean, absolute)

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.count + other.count, self.total + other.total, self.squares + other.squares,
            self.is_boolean and other.is_boolean, self.absolute + other.absolute,
        )  # fmt: skip

    @property
    def scale(self) -> int:
        return 100 if self.is_boolean else 1

    @property
    def mean(self) -> float:
        return self.scale * self.total / self.count

    def student_interval(self) -> Interval | None:
        """Student's interval. One room gives none."""
        if self.count < 2:
            return None
        variance = max(0.0, self.squares - self.total**2 / self.count) / (self.count - 1)
        margin = self.scale * _student(self.count - 1) * sqrt(variance / self.count)
        return self.mean - margin, self.mean + margin

    def wilson_interval(self) -> Interval:
        low, high = wilson(self.total / self.count, self.count, Z95)
        return 100 * low, 100 * high

    def tango_interval(self) -> Interval:
        """Tango's score interval for a difference of shares on the same rooms. It holds for few rooms too."""
        gained, lost, rooms = (self.absolute + self.total) / 2, (self.absolute - self.total) / 2, self.count

        def is_rejected(difference: float) -> bool:
            linear = (2 * rooms - gained + lost) * difference - gained - lost
            root = sqrt(max(0.0, linear**2 + 8 * rooms * lost * difference * (1 - difference)))
            likeliest_lost = (root - linear) / (4 * rooms)
            variance = rooms * (2 * likeliest_lost + difference * (1 - difference))
            return (self.total - rooms * difference) ** 2 > Z95**2 * variance

        def edge(outside: float) -> float:
            inside = self.total / rooms
            for _ in range(HALVINGS):
                middle = (inside + outside) / 2
                inside, outside = (inside, middle) if is_rejected(middle) else (middle, outside)
            return 100 * inside

        return edge(-1), edge(1)


class VariantTotals(Struct, frozen=True):
    sums: Mapping[str, Sums]
    differences: Mapping[str, Sums]  # from the baseline, room by room
    stops: Counter[str]
    wrong: int
    wrong_seeds: tuple[int, ...]
    seconds: float
    reused: int  # runs that were read from their saved transcripts
    tokens: int | None
    unscored: int
    call_error: str  # the last
    scorer_error: str  # the first

    @classmethod
    def of(
        cls, outcomes: Outcomes, baseline: Outcomes, seeds: Sequence[int], repeats: int, seconds: float, reused: int
    ) -> "VariantTotals":
        own, theirs = outcomes.columns(), baseline.columns() if baseline is not outcomes else {}
        differences = {name: Sums.of(values, theirs[name], repeats) for name, values in own.items() if name in theirs}
        counts = np.bincount(outcomes.stops, minlength=len(STOPS)).tolist()
        wrong, scores = np.flatnonzero(outcomes.went_wrong), outcomes.scores
        tokens = [score.tokens for score in scores if score.tokens is not None]
        scorer_errors = [score.scorer_error for score in scores if score.scorer_error]
        return cls(
            sums={name: Sums.of(values, repeats=repeats) for name, values in own.items()},
            differences={name: sums for name, sums in differences.items() if sums.count},
            stops=Counter({stop: count for stop, count in zip(STOPS, counts, strict=True) if count}),
            wrong=len(wrong),
            wrong_seeds=tuple(seeds[index] for index in wrong[:KEPT_SEEDS].tolist()),
            seconds=seconds,
            reused=reused,
            tokens=sum(tokens) if tokens else None,
            unscored=len(scorer_errors),
            call_error=next((score.call_error for score in reversed(scores) if score.call_error), ""),
            scorer_error=next(iter(scorer_errors), ""),
        )

    def __add__(self, later: "VariantTotals") -> "VariantTotals":
        return VariantTotals(
            _added(self.sums, later.sums),
            _added(self.differences, later.differences),
            self.stops + later.stops,
            self.wrong + later.wrong,
            (self.wrong_seeds + later.wrong_seeds)[:KEPT_SEEDS],
            self.seconds + later.seconds,
            self.reused + later.reused,
            None if self.tokens is None else self.tokens + (later.tokens or 0),
            self.unscored + later.unscored,
            later.call_error or self.call_error,
            self.scorer_error or later.scorer_error,
        )


def _added(one: Mapping[str, Sums], other: Mapping[str, Sums]) -> dict[str, Sums]:
    return {**one, **other} | {name: sums + other[name] for name, sums in one.items() if name in other}


def _student(freedom: int) -> float:
    """The two-sided 95% point of Student's t: tabled for a few rooms, then the Cornish-Fisher series."""
    if freedom <= 4:
        return (12.706, 4.303, 3.182, 2.776)[freedom - 1]
    z = Z95
    terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))
