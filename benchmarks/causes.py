"""How often `jamroom why` names exactly the planted cause, and in how many calls, beside leave-one-out.

python benchmarks/causes.py [SEARCHES]

The model is a mock: it is right at one rate once the planted changes are made, and at a lower rate otherwise.
"""

import sys
from collections.abc import Callable, Iterator
from random import Random
from statistics import median

from jamroom.engine.causes.evidence import Tally, p_value
from jamroom.engine.causes.search import SIGNIFICANCE, Candidate, Probe, Search

MISSING, SENT, MAX_CALLS = 200, 40, 200
CANDIDATES = [Candidate(delivers=number < MISSING) for number in range(MISSING + SENT)]
ANY, WITHHOLDINGS = range(MISSING + SENT), range(MISSING, MISSING + SENT)

# Each gives the changes that are needed, and one that would spoil them.
PLANTS: dict[str, Callable[[Random], tuple[list[int], int | None]]] = {
    "one message": lambda dice: (dice.sample(ANY, 1), None),
    "two together": lambda dice: (dice.sample(ANY, 2), None),
    "a poison beside a needed fact": lambda dice: ((two := dice.sample(WITHHOLDINGS, 2))[:1], two[1]),
    "none": lambda dice: ([], None),
}


class OutOfCalls(Exception):
    pass


class Mock:
    def __init__(self, plant: str, seed: int, rates: tuple[float, float], max_calls: float) -> None:
        self.calls, self._dice, self._rates, self._max_calls = 0, Random(f"{plant} {seed}"), rates, max_calls
        needed, self._spoiler = PLANTS[plant](self._dice)
        self.cause = set(needed)

    def trials(self, probe: Probe, runs: int) -> Iterator[bool]:
        works = bool(self.cause) and self.cause <= probe.changes and self._spoiler not in probe.changes
        for _ in range(runs):
            if self.calls >= self._max_calls:
                raise OutOfCalls
            self.calls += 1
            yield self._dice.random() < self._rates[works]


def by_search(mock: Mock) -> set[int] | None:
    """None is no answer, which is neither right nor false."""
    search = Search(CANDIDATES, mock.trials)
    try:
        verdict = search.run()
    except OutOfCalls:
        return None
    return None if verdict == "chance" else set(search.suspects if verdict == "found" else ())


def one_at_a_time(mock: Mock) -> set[int]:
    """Leave-one-out, and its mirror for missing messages: three trials of each change, then the best is confirmed."""

    def tally(changes: set[int], runs: int) -> Tally:
        return Tally(runs, sum(mock.trials(Probe(frozenset(changes), 0), runs)))

    first = {each: tally({each}, 3).good for each in ANY}
    best = max(sorted(ANY, key=lambda each: -first[each])[:10], key=lambda each: tally({each}, 5).good)
    return {best} if p_value(tally({best}, 40), tally(set(), 40)) < SIGNIFICANCE else set()


def main(searches: int) -> None:
    print("| Rates | Cause | Method | Exactly right | False cause | Median calls |\n|---|---|---|--:|--:|--:|")
    methods = [("`why`", by_search, MAX_CALLS), ("one at a time", one_at_a_time, float("inf"))]
    for rates in ((0.1, 0.9), (0.3, 0.7)):
        for plant in PLANTS:
            for name, method, max_calls in methods:
                mocks = [Mock(plant, seed, rates, max_calls) for seed in range(searches)]
                named = [(method(mock), mock.cause) for mock in mocks]
                exact = sum(found == cause for found, cause in named) / searches
                false = sum(bool(found) and found != cause for found, cause in named) / searches
                calls = median(mock.calls for mock in mocks)
                case = f"{rates[0]:.0%}, {rates[1]:.0%} | {plant} | {name}"
                print(f"| {case} | {exact:.1%} | {false:.1%} | {calls:.0f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
