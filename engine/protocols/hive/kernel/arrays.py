"""Choices down the short axis of an array. NumPy's own `argmax` is several times slower there."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

RANK_BITS = 6
LOWEST = -(2**24)  # below any score, and still an int32 once shifted


def best(scores: Array, allowed: Array | None = None) -> tuple[Array, Array]:
    """The row with the highest allowed score in each column, the first on a tie, and that score (or LOWEST)."""
    last = (1 << RANK_BITS) - 1
    # Shifting up from LOWEST lets a product stand in for `where`, which branches.
    ranked = (scores.astype(np.int32, copy=False) - LOWEST) << RANK_BITS
    if allowed is not None:
        ranked *= allowed
    ranked |= last - rows(len(scores))
    top = ranked.max(axis=0)
    return last - (top & last), (top >> RANK_BITS) + LOWEST


def rows(count: int) -> Array:
    return np.arange(count, dtype=np.int32)[:, None]


def at(table: Array, row: Array) -> Array:
    """One cell from each column."""
    picked: Array = table.ravel().take(row * np.intp(len(row)) + np.arange(len(row)))
    return picked


def count(flags: Array) -> Array:
    total: Array = flags.sum(axis=0, dtype=np.int8)
    return total
