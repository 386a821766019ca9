"""Counter-based randomness: a draw is a hash of (seed, participant, tick, purpose).

No draw depends on an earlier one, so a fork continues exactly as its parent did. The functions
take plain integers or NumPy `uint64` arrays alike, so a batch draws the same numbers as one room.
"""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from random import Random
from typing import Any, TypeVar

MASK = (1 << 64) - 1
GOLDEN = 0x9E3779B97F4A7C15

T = TypeVar("T")


def scramble(value: Any) -> Any:
    """The SplitMix64 finaliser."""
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9 & MASK
    value = (value ^ (value >> 27)) * 0x94D049BB133111EB & MASK
    return value ^ (value >> 31)


@lru_cache(maxsize=4096)
def word(name: str) -> int:
    """A hash that, unlike `hash`, is the same in every process."""
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), "little")


def key(seed: Any, participant: Any, tick: int) -> Any:
    """`participant` is the `word` of an id."""
    return scramble((scramble(seed & MASK) ^ participant) + (tick * GOLDEN & MASK) & MASK)


def draw(key: Any, purpose: str, sides: int) -> Any:
    """A number from 0 to `sides` - 1. Scaling the top 32 bits is far quicker than `%` on arrays."""
    return (scramble(key ^ word(purpose)) >> 32) * sides >> 32


def chance(key: Any, purpose: str, probability: float) -> Any:
    return draw(key, purpose, 10_000) < round(probability * 10_000)


class Dice:
    """One participant's draws on one tick. It does not keep the seed."""

    __slots__ = ("_generator", "_key")

    def __init__(self, seed: int, participant: str = "", tick: int = 0) -> None:
        self._key: int = key(seed, word(participant), tick)
        self._generator: Random | None = None

    @property
    def generator(self) -> Random:
        """For the user's code. It is seeded by this participant and tick alone."""
        if self._generator is None:
            self._generator = Random(self._key)
        return self._generator

    def below(self, purpose: str, sides: int) -> int:
        return int(draw(self._key, purpose, sides))

    def chance(self, purpose: str, probability: float) -> bool:
        return bool(chance(self._key, purpose, probability))

    def pick(self, purpose: str, choices: Sequence[T]) -> T:
        return choices[self.below(purpose, len(choices))]
