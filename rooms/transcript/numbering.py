"""The number at which each page starts: exact up to some page, and estimated beyond it."""

from collections.abc import Sequence
from typing import Any


class Numbering(Sequence[int]):
    """Settling one page moves every later estimate by the same amount, in constant time."""

    def __init__(self) -> None:
        self._bounds = [0]  # each page's start, then the end of the last
        self._settled = 0
        self._drift = 0

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, page: Any) -> Any:
        return self._bound(range(len(self))[page])

    @property
    def end(self) -> int:
        return self._bound(len(self))

    def _bound(self, place: int) -> int:
        return self._bounds[place] + (self._drift if place > self._settled else 0)

    def add_page(self, estimated_end: int) -> None:
        self._bounds.append(estimated_end - self._drift)

    def settle_next(self, end: int) -> bool:
        """Give the first unsettled page its real end. False if the estimate was wrong."""
        self._settled += 1
        before, self._drift = self._drift, end - self._bounds[self._settled]
        self._bounds[self._settled] = end
        return before == self._drift
