"""Reading a text once. Several rules read each message, and simulated agents say the same lines in many rooms."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar, TypeVarTuple

REMEMBERED_TEXTS = 8192
REMEMBERED_LENGTH = 1000  # characters; keeping longer texts would cost much memory, and they seldom come again

T = TypeVar("T")
Rest = TypeVarTuple("Rest")


def remembered(read: Callable[[str, *Rest], T]) -> Callable[[str, *Rest], T]:
    """For a function whose result is small, and is never changed."""
    recall: Callable[..., T] = lru_cache(REMEMBERED_TEXTS)(read)

    @wraps(read)
    def reading(text: str, *rest: *Rest) -> T:
        return recall(text, *rest) if len(text) < REMEMBERED_LENGTH else read(text, *rest)

    return reading
