"""The gauges, as sums over ticks."""

from collections.abc import Iterable
from copy import copy
from typing import Self

from msgspec import Struct

from jamroom.engine.gauges.relations import GaugeUpdate, Relations

HIGH_STRAIN = 0.7
LOW_RESOLUTION = 0.5
# Tension is shown for free text only if this many turns, and this share of them, state a stance.
FEWEST_STATED, STATED_SHARE = 2, 1 / 3
FIELDS = {  # what each gauge is called, and its field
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
    signal: bool  # whether enough stances were taken to measure tension
    agreement: int
    turns: int
    sided: int  # the turns that took a side

    def with_signal(self) -> dict[str, float]:
        """The gauges that have anything to measure, by name."""
        paired, turns = self.signal and self.agreement + self.conflict > 0, self.turns > 0
        has = {"tension": paired, "cohesion": paired, "novelty": turns, "resolved": paired and self.conflict > 0}
        has["productive"] = self.signal and turns
        return {name: getattr(self, field) for name, field in FIELDS.items() if has[name]}


class GaugeTotals:
    """Conflict is counted in pairs for each tick, and conserved: it is always resolved + dissipated + still open."""

    __slots__ = (
        "_could_strain", "_free_text", "_novel", "_pairs", "_sided", "_signal", "_straining", "_turns",
        "agreement_count", "conflict_count", "dissipated", "resolved", "ticks",
    )  # fmt: skip

    def __init__(self, updates: Iterable[GaugeUpdate] = ()) -> None:
        self.ticks = self.agreement_count = self.conflict_count = self.resolved = self.dissipated = 0
        self._pairs = self._straining = self._could_strain = 0
        self._turns = self._novel = self._sided = self._free_text = 0
        self._signal = False
        for update in updates:
            self.add(update)

    def add(self, update: GaugeUpdate) -> None:
        for shift in update.shifts:
            # Of a conflict that began before the first update, only the part since then has been counted.
            if shift.kind == "resolved":
                self.resolved += min(shift.age, self.ticks)
            elif shift.kind == "dissipated":
                self.dissipated += min(shift.age, self.ticks)
        self.ticks += 1
        self._pairs += update.pairs
        self._turns += update.turn
        self._novel += update.novel
        self._free_text += update.free_text
        if update.stances or update.sided:
            self._signal = True
            self._sided += update.sided
            self.agreement_count += update.agreeing
            self.conflict_count += update.conflicting
            self._straining += update.conflicting
            self._could_strain += update.could_conflict
        if update.decided:
            self._straining = self._could_strain = 0

    def copy(self) -> Self:
        return copy(self)

    @property
    def open(self) -> int:
        return self.conflict_count - self.resolved - self.dissipated

    @property
    def tension(self) -> float:
        return _ratio(self.conflict_count, self.agreement_count + self.conflict_count, 0.0)

    @property
    def cohesion(self) -> float:
        return _ratio(self.agreement_count, self.agreement_count + self.conflict_count, 1.0)

    @property
    def novelty(self) -> float:
        return _ratio(self._novel, self._turns, 0.0)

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
        """Conflict as a share of the most that two camps could have made. A decision releases it."""
        return _ratio(self._straining, self._could_strain, 0.0)

    def reading(self) -> Harmony:
        """With too few stances, the gauges that rest on them read as they do with none."""
        enough = not self._free_text or self._sided >= max(FEWEST_STATED, STATED_SHARE * self._free_text)
        shown = self if enough else GaugeTotals()
        return Harmony(
            shown.tension, shown.cohesion, self.novelty, shown.resolution_rate, self.productivity,
            shown.harmony_score, shown.strain, self.conflict_count, self.resolved, self.dissipated,
            self.open, shown._signal, self.agreement_count, self._turns, self._sided,
        )  # fmt: skip


class CognitiveHarmony(GaugeTotals):
    """The gauges of votes that are all on one motion."""

    def __init__(self) -> None:
        super().__init__()
        self._relations = Relations()

    def record(self, votes: Iterable[int]) -> None:
        """Take one tick's votes, in seat order."""
        cast = {str(seat): vote for seat, vote in enumerate(votes)}
        self._relations.chord(cast)
        self.add(self._relations.close(self.ticks, len(cast)))

    def copy(self) -> Self:
        twin = super().copy()
        twin._relations = self._relations.copy()
        return twin


def _ratio(part: int, whole: int, otherwise: float) -> float:
    return part / whole if whole else otherwise
