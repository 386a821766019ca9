"""Sparing work on text: a cache for functions of a text, and patterns that are compiled on first use."""

import re
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, TypeVarTuple, cast

CACHED_TEXTS = 8192
LONGEST_CACHED = 1000  # characters; longer texts would cost much memory, and seldom come again

T = TypeVar("T")
Rest = TypeVarTuple("Rest")


def cache_short_texts(function: Callable[[str, *Rest], T]) -> Callable[[str, *Rest], T]:
    """For a function whose result is small and never changed. Several rules read each message, and lines repeat."""
    cached: Callable[..., T] = lru_cache(CACHED_TEXTS)(function)

    @wraps(function)
    def wrapper(text: str, *rest: *Rest) -> T:
        return cached(text, *rest) if len(text) < LONGEST_CACHED else function(text, *rest)

    return wrapper


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._arguments = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(*self._arguments), name)
        setattr(self, name, found)
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For a large pattern that most runs never use, and that would slow start-up. Use it only through its methods."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))
