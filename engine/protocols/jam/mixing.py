"""Four ways to make one decision of many votes."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Literal, Self

from jamroom.engine.protocols.jam.voices import Trit

Method = Literal["weighted", "majority", "unanimous", "veto"]


class ConsensusMix:
    def __init__(self, weights: Iterable[float]) -> None:
        self.weights = list(weights)

    @classmethod
    def uniform(cls, voices: int) -> Self:
        return cls([1] * voices)

    def weighted_vote(self, votes: Sequence[int]) -> Trit:
        """A voice beyond the last weight weighs 1."""
        weights = self.weights + [1] * len(votes)
        # Decimal weights are summed exactly, so that 0.1 + 0.2 against 0.3 is a tie.
        exact = (int(w) if w == int(w) else Fraction(str(w)) for w in weights)
        return Trit.sign(float(sum(weight * vote for weight, vote in zip(exact, votes, strict=False))))

    def majority(self, votes: Sequence[int]) -> Trit:
        return Trit.sum(votes)

    def unanimous(self, votes: Sequence[int]) -> bool:
        return len({vote for vote in votes if vote}) <= 1

    def veto(self, votes: Sequence[int]) -> Trit:
        return Trit(min(votes, default=0))

    def mix(self, method: Method, votes: Sequence[int]) -> Trit:
        if method == "unanimous":
            return Trit.sum(votes) if self.unanimous(votes) else Trit.ABSTAIN
        return {"weighted": self.weighted_vote, "majority": self.majority, "veto": self.veto}[method](votes)
