"""Where a log keeps its events: in pages, so that a seek reads one page and not the whole log."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, Protocol, TypeVar, get_args

from jamroom.engine.core.events import DeskMove, Event, Message, SpecChanged, StageOpened
from jamroom.engine.visibility.rules import VisibilityEvent

EVENTS_PER_PAGE = 256
ROSTER_OR_RULE_EVENTS = (DeskMove, SpecChanged, StageOpened, *get_args(VisibilityEvent))


class Pages(Protocol):
    @property
    def first_ticks(self) -> Sequence[int]:
        """For each page, a tick that no earlier event is after and none of its own is before."""

    @property
    def messages(self) -> Sequence[Message]: ...

    @property
    def last_tick(self) -> int: ...

    def page(self, number: int) -> Sequence[Event]: ...

    def may_say(self, number: int, text: str) -> bool:
        """False only if no message of the page holds the text, in any letter case."""

    def texts_that_may_say(self, phrases: Sequence[str]) -> Iterable[tuple[int, str]]:
        """The number and text of every message that holds one of these, and perhaps of others."""

    def hold(self) -> None:
        """Keep the file open, if there is one."""

    def release(self) -> None:
        """Close the file. The pages can still be read."""


class MemoryPages:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.messages: list[Message] = []
        self.first_ticks: list[int] = []

    @property
    def last_tick(self) -> int:
        return self.events[-1].tick if self.events else 0

    def page(self, number: int) -> Sequence[Event]:
        return self.events[number * EVENTS_PER_PAGE : (number + 1) * EVENTS_PER_PAGE]

    def may_say(self, number: int, text: str) -> bool:
        return True

    def texts_that_may_say(self, phrases: Sequence[str]) -> Iterable[tuple[int, str]]:
        return ((message.seq, message.text) for message in self.messages)

    def hold(self) -> None:
        """There is no file."""

    release = hold

    def append(self, event: Event) -> bool:
        """True if the event begins a page."""
        begins = not len(self.events) % EVENTS_PER_PAGE
        if begins:
            self.first_ticks.append(event.tick)
        self.events.append(event)
        if type(event) is Message:
            self.messages.append(event)
        return begins


class EventConsumer(Protocol):
    def read(self, events: Sequence[Event]) -> None: ...


Consumer = TypeVar("Consumer", bound=EventConsumer)


class IncrementalReader(Generic[Consumer]):
    """Feeds a consumer each event once, and only when its results are wanted."""

    def __init__(self, consumer: Consumer) -> None:
        self._consumer = consumer
        self._page = self._offset = 0

    def caught_up(self, pages: Pages, loaded_pages: int) -> Consumer:
        for number in range(self._page, loaded_pages):
            events = pages.page(number)
            if unread := events[self._offset if number == self._page else 0 :]:
                self._consumer.read(unread)
            self._page, self._offset = number, len(events)
        return self._consumer


def page_of(pages: Pages, tick: int) -> int:
    """The last page that could hold an event of this tick."""
    return max(0, bisect_right(pages.first_ticks, tick) - 1)


def events_from(pages: Pages, first_page: int) -> Iterator[Event]:
    for number in range(first_page, len(pages.first_ticks)):
        yield from pages.page(number)
