"""The search for the smallest set of changes that turns a bad outcome good, when each trial is noisy and costs a call.

    control   Try the run with no change. If that is good half of the time, the failure was chance.
    group     Find any set of changes that works: all deliveries, all withholdings, random halves, single changes.
    narrow    Find the shortest prefix of the group that works. Its last change is needed. Keep that, and repeat.
    prune     Drop each change that the others are not shown to need.
    confirm   Try what is left on fresh trials, against the control.

`group` and `narrow` keep the odds of each answer, and spend the next trial where it tells most. So a misleading trial
costs a few more, and no probe is repeated for its own sake. They only propose: `confirm` must pass.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from math import exp, log
from typing import Literal, NamedTuple

from jamroom.engine.causes.evidence import Tally, log_likelihood, log_odds_of_working, p_value
from jamroom.engine.core.dice import scramble

Verdict = Literal["found", "none", "chance", "budget"]
Step = Literal["control", "group", "narrow", "prune", "confirm"]

SIGNIFICANCE = 0.002  # for each look at the confirming trials; it is small because there are several looks
MOST_RUNS = 40  # of the control, or of a cause that is being confirmed
SPLITS = 12  # random splits of the candidates, each of which gives two halves
MOST_SINGLES = 32  # with no more candidates than this, each is also tried alone
MOST_GROUP_TRIALS = 90  # in all, after which no group is looked for
ATTEMPTS = 4
UNLIKELY, LIKELY = log(0.025), log(20)  # log odds


class Candidate(NamedTuple):
    delivers: bool
    start: int = 0  # the tick from which a run must be played again to try it


class Probe(NamedTuple):
    """What a trial does: it plays on from `start` with these candidates' changes."""

    changes: frozenset[int]
    start: int


class ProbeRefused(Exception):
    """Raised by a trial that cannot be made with these changes, such as one whose request is too long."""


Trials = Callable[[Probe, int], Iterable[bool]]  # makes so many trials, and yields whether each was good


class Search:
    """Of changes that would do equally well, it names the earliest in `candidates`.

    `trials` may raise to end the search. The attributes then hold what had been learnt.
    """

    def __init__(self, candidates: Sequence[Candidate], trials: Trials, least_runs: int = 10) -> None:
        self.step: Step = "control"
        self.suspects: tuple[int, ...] = ()  # the changes that the search has come down to
        self.confirming = Tally()  # the suspects' fresh trials
        self.tallies: dict[Probe, Tally] = defaultdict(Tally)
        self._candidates, self._trials, self._least_runs = candidates, trials, least_runs
        self._unchanged = Probe(frozenset(), min((each.start for each in candidates), default=0))
        self.control_probe = self._unchanged
        self._groups = _groups_to_try(candidates)
        self._group_trials_left = MOST_GROUP_TRIALS
        self._failing = self._working = Tally()  # the trials that narrowing has sorted, from which the rates are known

    @property
    def control(self) -> Tally:
        return self.tallies.get(self.control_probe, Tally())

    def run(self) -> Verdict:
        for attempt in range(1, ATTEMPTS + 1):
            self.step, self.suspects, self.confirming, self.control_probe = "control", (), Tally(), self._unchanged
            if self._is_chance(min(MOST_RUNS, attempt * self._least_runs)):
                return "chance"
            if not (group := self._find_group()):
                return "none"
            if (cause := self._narrow(group)) and self._confirm(self._prune(cause)):
                return "found"
            self._try(self._probe(group), self._least_runs)  # it may only have been lucky
        return "none"

    def _probe(self, changes: Iterable[int]) -> Probe:
        own = frozenset(changes)
        return Probe(own, min(self._candidates[each].start for each in own)) if own else self._unchanged

    def _try(self, probe: Probe, runs: int = 1) -> None:
        for good in self._trials(probe, runs):
            self.tallies[probe] += Tally(1, good)

    def _is_chance(self, runs: int) -> bool:
        self._try(self._unchanged, max(0, runs - self.control.runs))
        while self.control.runs < MOST_RUNS:
            low, high = self.control.interval(z=1.28)
            if high < 0.5 or (low > 0.5 and self.control.interval()[0] > 0.5):
                break
            self._try(self._unchanged, 2)
        return self.control.rate >= 0.5

    def _find_group(self) -> list[int]:
        """Always try the group that is now most likely to work."""
        self.step = "group"
        probes = {self._probe(group): prior for group, prior in self._groups.items()}

        def odds(probe: Probe) -> float:
            return log(probes[probe]) + log_odds_of_working(self.tallies[probe], self.control, Tally())

        while probes and odds(best := max(probes, key=odds)) > UNLIKELY:
            group = sorted(best.changes)
            if odds(best) > LIKELY:
                return group
            if not self._group_trials_left:
                return group if odds(best) > 0 else []
            self._group_trials_left -= 1
            try:
                self._try(best)
            except ProbeRefused:
                prior, middle = probes.pop(best), len(group) // 2
                if middle:
                    probes |= {self._probe(half): max(0.08, prior / 2) for half in (group[:middle], group[middle:])}
                    self._group_trials_left += 3  # or "none" could be said of changes that were never tried
        return []

    def _narrow(self, group: list[int]) -> list[int]:
        """The changes in the group that it needs, or none if it proves not to work after all."""
        self.step = "narrow"
        kept: list[int] = []
        rest = group
        self._failing = self._working = Tally()
        while rest:
            length = self._shortest_prefix(kept, rest)
            if length is None:
                return []
            kept, rest = kept + rest[:length][-1:], rest[:length][:-1]
        return sorted(kept)

    def _shortest_prefix(self, kept: list[int], rest: list[int]) -> int | None:
        """A binary search that allows for wrong answers: how many of `rest` it takes, with `kept`, to work."""
        probes = {0: self._probe(kept), len(rest): self._probe(kept + rest)}
        for _ in range(3 * MOST_RUNS):
            tallies = {length: self.tallies[probes[length]] for length in sorted(probes)}
            belief = _PrefixBelief(tallies, self._failing, self._working, 0.6 if kept else 0)
            if belief.no_effect > 0.8:
                return None
            self.suspects = tuple(kept + rest[max(0, belief.quantile(0.05) - 1) : belief.quantile(0.95)])
            if belief.quantile(0.025) == belief.quantile(0.975):
                break
            length = belief.most_telling()
            self._try(probes.setdefault(length, self._probe(kept + rest[:length])))
        shortest = belief.quantile(0.5)
        self._failing = sum((tally for length, tally in tallies.items() if length < shortest), self._failing)
        self._working = sum((tallies[length] for length in tallies if shortest <= length < len(rest)), self._working)
        return shortest

    def _prune(self, cause: list[int]) -> list[int]:
        self.step, self.suspects = "prune", tuple(cause)
        for change in reversed(cause):
            others = [each for each in self.suspects if each != change]
            if others and not self._is_needed(self._probe(others)):
                self.suspects = tuple(others)
        return list(self.suspects)

    def _is_needed(self, without: Probe) -> bool:
        """Whether leaving a change out is shown to spoil the others. In doubt it is not, so none is named in vain.

        Only fresh trials count: bad luck in the earlier ones may be just why the change was kept.
        """
        whole, earlier = self._probe(self.suspects), self.tallies[without]
        while (fresh := self.tallies[without] - earlier).runs < MOST_RUNS:
            working = self._working + self.tallies[whole]
            odds = log_odds_of_working(fresh, self._failing, working)
            if not -LIKELY < odds < LIKELY:
                return odds < 0
            self._try(whole if working.runs < fresh.runs else without)
        return False

    def _confirm(self, cause: list[int]) -> bool:
        """Both sides play on from the last changed message, so that they differ in nothing but the change."""
        start = max(self._candidates[each].start for each in cause)
        probe = Probe(frozenset(cause), start)
        self.step, self.control_probe = "confirm", Probe(frozenset(), start)
        for runs in range(self._least_runs, MOST_RUNS + 1, 2):
            for good in self._trials(probe, runs - self.confirming.runs):
                self.confirming += Tally(1, good)
            self._try(self.control_probe, max(0, runs - self.control.runs))
            chance = p_value(self.confirming, self.control)
            if chance < SIGNIFICANCE:
                return True
            if chance > 0.5 - runs / (2.5 * MOST_RUNS):  # more trials are unlikely to help
                break
        self.tallies[probe] += self.confirming
        return False


class _PrefixBelief:
    """How likely each length is to be that of the shortest prefix that works.

    `tallies` has the trials of some lengths, in order, with 0 and the longest among them. Lengths between the same two
    of those are equally likely. `failing` and `working` are other trials whose kind is known, and `enough_already` is
    the chance, before any trial, that the empty prefix works.
    """

    def __init__(self, tallies: dict[int, Tally], failing: Tally, working: Tally, enough_already: float) -> None:
        self._longest = max(tallies)
        self._ranges = list(pairwise([-1, *tallies]))  # each holds the lengths above its first, up to its second
        tried, weights = sum(tallies.values(), Tally()), []
        unchanged = log_likelihood(failing + tried, working)
        working += tried
        for low, high in self._ranges:
            prior = (1 - enough_already) * (high - low) / self._longest if high else enough_already
            weights.append(prior * exp(min(500, log_likelihood(failing, working) - unchanged)))
            failing, working = failing + tallies[high], working - tallies[high]
        self.no_effect = 0.1 / (0.1 + sum(weights))
        self._shares = [weight / sum(weights) for weight in weights]

    def _at_most(self, length: int) -> float:
        parts = zip(self._ranges, self._shares, strict=True)
        return sum(share * min(1, (length - low) / (high - low)) for (low, high), share in parts if length > low)

    def quantile(self, share: float) -> int:
        return bisect_left(range(self._longest), share, key=self._at_most)

    def most_telling(self) -> int:
        """The length that is nearest to an even chance of working."""
        middle = self.quantile(0.5)
        return min(middle, max(0, middle - 1), key=lambda length: abs(self._at_most(length) - 0.5))


def _groups_to_try(candidates: Sequence[Candidate]) -> dict[tuple[int, ...], float]:
    """Each with its odds of working, before any trial. The odds decide the order, and how many failures rule one out.

    Halves find a harmful message beside a needed one, which withholding everything would take out too.
    """
    everything = range(len(candidates))
    deliveries = [each for each in everything if candidates[each].delivers]
    withholdings = [each for each in everything if not candidates[each].delivers]
    groups: list[tuple[Iterable[int], float]] = [(deliveries, 0.8), (withholdings, 0.2), (everything, 0.1)]
    for split in range(SPLITS):
        added, halved = (deliveries, withholdings) if withholdings and split % 3 else ([], list(everything))
        shuffled = sorted(halved, key=lambda each: scramble(scramble(split + 1) ^ each))
        groups += [(added + shuffled[::2], 0.08), (added + shuffled[1::2], 0.08)]
    if len(candidates) <= MOST_SINGLES:
        groups += [([each], 0.09) for each in everything]
    odds: dict[tuple[int, ...], float] = {}
    for group, prior in groups:
        if key := tuple(sorted(group)):
            odds[key] = min(1.0, odds.get(key, 0) + prior)
    return odds
