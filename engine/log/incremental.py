"""Readers of a log that work only when their results are wanted."""

from collections.abc import Sequence
from typing import Generic, Protocol, TypeVar

from jamroom.engine.core.events import Event
from jamroom.engine.log.pages import Pages


class EventConsumer(Protocol):
    def read(self, events: Sequence[Event]) -> None: ...


R = TypeVar("R", bound=EventConsumer)


class IncrementalReader(Generic[R]):
    """Feeds a reader each folded event once, and only when its results are wanted."""

    def __init__(self, reader: R) -> None:
        self._reader = reader
        self._page = self._offset = 0

    def caught_up(self, pages: Pages, folded: int) -> R:
        for number in range(self._page, folded):
            events = pages.page(number)
            if unread := events[self._offset if number == self._page else 0 :]:
                self._reader.read(unread)
            self._page, self._offset = number, len(events)
        return self._reader
