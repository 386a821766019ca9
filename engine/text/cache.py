"""A cache for functions of a text. Several rules read each message, and simulated agents repeat lines across rooms."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar, TypeVarTuple

CACHED_TEXTS = 8192
LONGEST_CACHED = 1000  # characters; longer texts would cost much memory, and seldom come again

T = TypeVar("T")
Rest = TypeVarTuple("Rest")


def cache_short_texts(function: Callable[[str, *Rest], T]) -> Callable[[str, *Rest], T]:
    """For a function whose result is small, and is never changed."""
    cached: Callable[..., T] = lru_cache(CACHED_TEXTS)(function)

    @wraps(function)
    def wrapper(text: str, *rest: *Rest) -> T:
        return cached(text, *rest) if len(text) < LONGEST_CACHED else function(text, *rest)

    return wrapper
