"""Agreement and conflict, counted in pairs of votes."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Self

from msgspec import Struct

Stances = Mapping[str, int]  # +1 or -1 by voice; an abstention is left out

HIGH_STRAIN = 0.7
LOW_RESOLUTION = 0.5
GAUGES = {  # what each is called, and its field
    "tension": "tension",
    "cohesion": "cohesion",
    "novelty": "novelty",
    "resolved": "resolution_rate",
    "productive": "productivity",
}


class Harmony(Struct, frozen=True):
    tension: float
    cohesion: float
    novelty: float
    resolution_rate: float
    productivity: float
    score: int
    strain: float
    conflict: int
    resolved: int
    dissipated: int
    open: int
    signal: bool  # whether anyone took a stance at all


class CognitiveHarmony:
    """Conflict is conserved: at every tick it is resolved + dissipated + still open."""

    __slots__ = (
        "_approving", "_open_since", "_pairs", "_possible_conflict", "_rejecting", "_signal", "_stances",
        "_ticks_with_approval", "agreement_count", "conflict_count", "dissipated", "resolved", "ticks",
    )  # fmt: skip

    def __init__(self) -> None:
        self.ticks = 0
        self.agreement_count = 0
        self.conflict_count = 0
        self.resolved = 0
        self.dissipated = 0
        self._pairs = 0
        self._possible_conflict = 0
        self._ticks_with_approval = 0
        self._signal = False
        self._stances: Stances = {}
        self._approving = 0
        self._rejecting = 0
        self._open_since: dict[tuple[str, str], int] = {}

    def record(self, votes: Iterable[int]) -> None:
        """Take one tick's votes, in seat order."""
        cast = list(votes)
        self.record_stances({str(seat): vote for seat, vote in enumerate(cast) if vote}, len(cast))

    def record_stances(self, stances: Stances, seats: int) -> None:
        if stances is not self._stances:
            self._turn_to(stances)
        self.ticks += 1
        if stances:
            approving, rejecting = self._approving, self._rejecting
            seats = max(seats, approving + rejecting)
            self.agreement_count += (approving * (approving - 1) + rejecting * (rejecting - 1)) // 2
            self.conflict_count += approving * rejecting
            self._possible_conflict += (approving + rejecting) ** 2 // 4
            self._ticks_with_approval += approving > 0
            self._signal = True
        self._pairs += seats * (seats - 1) // 2

    def _turn_to(self, stances: Stances) -> None:
        approving = [voice for voice, vote in stances.items() if vote > 0]
        rejecting = [voice for voice, vote in stances.items() if vote < 0]
        before, now = self._open_since, self.ticks
        pairs = [(a, r) if a < r else (r, a) for a in approving for r in rejecting]
        self._open_since = {pair: before.get(pair, now) for pair in pairs}
        ended = sum(now - since for pair, since in before.items() if pair not in self._open_since)
        if len(approving) == len(rejecting):
            self.dissipated += ended
        else:
            self.resolved += ended
        self._stances, self._approving, self._rejecting = stances, len(approving), len(rejecting)

    def copy(self) -> Self:
        return copy(self)  # its containers are replaced, never altered

    @property
    def open(self) -> int:
        return sum(self.ticks - since for since in self._open_since.values())

    @property
    def tension(self) -> float:
        return _ratio(self.conflict_count, self.agreement_count + self.conflict_count, 0.0)

    @property
    def cohesion(self) -> float:
        return _ratio(self.agreement_count, self.agreement_count + self.conflict_count, 1.0)

    @property
    def novelty(self) -> float:
        return _ratio(self._ticks_with_approval, self.ticks, 0.0)

    @property
    def resolution_rate(self) -> float:
        return _ratio(self.resolved, self.conflict_count, 1.0)

    @property
    def productivity(self) -> float:
        return (self.novelty + _ratio(self.agreement_count, self._pairs, 0.0)) / 2

    @property
    def harmony_score(self) -> int:
        return self.agreement_count - self.conflict_count

    @property
    def strain(self) -> float:
        """Conflict as a share of the most that the votes could have made."""
        return _ratio(self.conflict_count, self._possible_conflict, 0.0)

    def reading(self) -> Harmony:
        return Harmony(
            self.tension, self.cohesion, self.novelty, self.resolution_rate, self.productivity,
            self.harmony_score, self.strain, self.conflict_count, self.resolved, self.dissipated,
            self.open, self._signal,
        )  # fmt: skip


def harmony_over(ticks: Iterable[Stances], seats: int) -> CognitiveHarmony:
    """A window starts afresh, so only conflict from inside it can be resolved."""
    harmony = CognitiveHarmony()
    for stances in ticks:
        harmony.record_stances(stances, seats)
    return harmony


def _ratio(part: int, whole: int, otherwise: float) -> float:
    return part / whole if whole else otherwise
