"""The log is the room: its events, and every question that they can answer."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from operator import attrgetter
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from jamroom.engine.errors import BadInput
from jamroom.engine.events import Event, Floor, Message
from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.columns import Columns
from jamroom.engine.log.header import Header
from jamroom.engine.log.inspection import Inspection
from jamroom.engine.log.pages import EVENTS_PER_PAGE, MemoryPages, Pages
from jamroom.engine.scoring.summary import Summary, summarise
from jamroom.engine.state import State

if TYPE_CHECKING:
    from jamroom.engine.log.projection import Projection


class Reader(Protocol):
    def read(self, events: Sequence[Event]) -> None: ...


R = TypeVar("R", bound=Reader)


class Bookmark(Generic[R]):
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


class Log:
    """A transcript, growing or finished. `head` is the fold of all that has been read so far."""

    def __init__(self, header: Header, pages: Pages | None = None) -> None:
        self._memory = MemoryPages()
        self.pages: Pages = pages or self._memory
        self.notices: list[str] = []
        self.start_over(header)

    @classmethod
    def of(cls, header: Header, events: Iterable[Event]) -> "Log":
        log = cls(header)
        for event in events:
            log.append(event)
        return log

    def start_over(self, header: Header) -> None:
        """Forget the fold, so that pages held elsewhere can be folded under another header."""
        self.header = header
        self.head = State(header.room)
        self.head.stance_trail = []
        self._opening = self.head.copy()
        self._checkpoints: list[State] = []
        self._columns = Bookmark(Columns())
        self._inspection = Bookmark(Inspection(self.head))

    def append(self, event: Event) -> None:
        memory = self._memory
        if not len(memory.events) % EVENTS_PER_PAGE:
            memory.first_ticks.append(event.tick)
            self._checkpoints.append(self.head.copy())
        memory.events.append(event)
        if type(event) is Message:
            memory.messages.append(event)
        self.head.apply(event)

    @property
    def appended(self) -> int:
        return len(self._memory.events)

    def take_new(self, seen: int) -> list[Event]:
        """The events appended after the first `seen`."""
        return self._memory.events[seen:]

    def fold_next_page(self) -> None:
        """For pages held elsewhere, which are folded one by one instead of appended to."""
        self._checkpoints.append(self.head.copy())
        for event in self.pages.page(self.folded_pages - 1):
            self.head.apply(event)
        # Read while the page is still decoded.
        self._columns.caught_up(self.pages, self.folded_pages)
        self._inspection.caught_up(self.pages, self.folded_pages)

    @property
    def folded_pages(self) -> int:
        return len(self._checkpoints)

    @property
    def ticks(self) -> int:
        """The number of the last tick."""
        return self.pages.last_tick

    @property
    def messages(self) -> Sequence[Message]:
        return self.pages.messages

    @property
    def events(self) -> list[Event]:
        return list(self.between(0, self.ticks))

    @property
    def columns(self) -> Columns:
        return self._columns.caught_up(self.pages, self.folded_pages)

    @property
    def findings(self) -> list[Finding]:
        return self._inspection.caught_up(self.pages, self.folded_pages).findings()

    @property
    def summary(self) -> Summary:
        return summarise(self)

    def speakers(self) -> dict[str, int]:
        """How many messages each author has, in order of first appearance."""
        if self.pages is self._memory:
            return dict(Counter(map(attrgetter("author"), self.messages)))
        counts = Counter(self.columns.author)
        return {author: counts[number] for author, number in self.columns.authors.items()}

    def page_of(self, tick: int) -> int:
        return max(0, bisect_right(self.pages.first_ticks, tick) - 1)

    def _from_page(self, first: int) -> Iterator[Event]:
        for number in range(first, len(self.pages.first_ticks)):
            yield from self.pages.page(number)

    def between(self, first: int, last: int) -> Iterator[Event]:
        """The events of ticks `first` to `last`, both included."""
        for event in self._from_page(self.page_of(first - 1)):
            if event.tick > last:
                return
            if event.tick >= first:
                yield event

    def is_folded(self, tick: int) -> bool:
        return self.page_of(tick) < self.folded_pages or not self.pages.first_ticks

    def trace(self, first: int, last: int) -> Iterator[State]:
        """The state after each tick from `first` to `last`. It is one object, moving on: copy it to keep it.

        Beyond the folded pages it starts from nothing, and is only a rough guide.
        """
        page = self.page_of(first)
        if page < self.folded_pages:
            state = self._checkpoints[page].copy()
        else:
            page, state = max(0, page - 2), self._opening.copy()
        for event in self._from_page(page):
            if event.tick > last:
                break
            if event.tick > state.tick and event.tick > first:
                state.close_tick()
                yield state
            state.apply(event)
        state.close_tick()
        yield state

    def state_at(self, tick: int) -> State:
        return next(self.trace(tick, tick))

    def checked_tick(self, tick: int | None) -> int:
        if tick is not None and not 0 <= tick <= self.ticks:
            raise BadInput(f"there is no tick {tick}: this transcript runs from 0 to {self.ticks}.")
        return self.ticks if tick is None else tick

    def project(self, viewer: str, state: State) -> "Projection":
        from jamroom.engine.log.projection import Projection  # NumPy is slow to import, and most runs never need it

        return Projection(self.columns, viewer, state)

    def sight(self, speaker: str, tick: int) -> "Projection":
        """What a speaker could read as it was given the floor on a tick."""
        state = self.state_at(tick - 1) if tick else self._opening.copy()
        for event in takewhile(lambda event: type(event) is not Message, self.between(tick, tick)):
            state.apply(event)
            if type(event) is Floor:
                break
        return self.project(speaker, state)

    def view(self, participant: str, at: int | None = None) -> list[Message]:
        """The messages that a participant can read after tick `at`, or at the end."""
        state = self.state_at(self.ticks if at is None else max(0, at))
        visible = self.project(state.roster.participant(participant), state).visible
        return [self.messages[seq] for seq in visible.tolist()]
