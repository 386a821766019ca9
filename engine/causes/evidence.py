"""Counts of good and bad trials, and what may be concluded from them."""

from math import comb, lgamma, sqrt

from msgspec import Struct

# Before any trial, a change that works is expected to be good 4 times in 5, and one that does not, once in 5.
_LEANING = 4


class Tally(Struct, frozen=True):
    runs: int = 0
    good: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.runs + other.runs, self.good + other.good)

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(self.runs - other.runs, self.good - other.good)

    @property
    def bad(self) -> int:
        return self.runs - self.good

    @property
    def rate(self) -> float:
        return self.good / self.runs if self.runs else 0.0

    def interval(self, z: float = 1.96) -> tuple[float, float]:
        """For the rate, at 95% by default."""
        return wilson(self.rate, self.runs, z)


def wilson(rate: float, runs: int, z: float) -> tuple[float, float]:
    """Wilson's interval, which still has width at a rate of 0 or 1. Rounding never leaves the rate outside it."""
    centre, scale = rate * runs + z * z / 2, runs + z * z
    reach = z * sqrt(runs * rate * (1 - rate) + z * z / 4)
    return min(rate, max(0.0, (centre - reach) / scale)), max(rate, min(1.0, (centre + reach) / scale))


def log_likelihood(failing: Tally, working: Tally) -> float:
    """Of these results, if the first trials share one low rate and the others one high rate. Neither is known."""
    return _log_beta(1 + failing.good, _LEANING + failing.bad) + _log_beta(_LEANING + working.good, 1 + working.bad)


def log_odds_of_working(tried: Tally, failing: Tally, working: Tally) -> float:
    """How much better `tried` fits with the trials that are known to work than with those that are known to fail."""
    return log_likelihood(failing, working + tried) - log_likelihood(failing + tried, working)


def p_value(changed: Tally, control: Tally) -> float:
    """Fisher's exact test: how often a change with no effect would do at least this much better than the control."""
    both = changed + control
    ways = (comb(changed.runs, n) * comb(control.runs, both.good - n) for n in range(changed.good, both.good + 1))
    return sum(ways) / comb(both.runs, both.good)


def _log_beta(a: int, b: int) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)
