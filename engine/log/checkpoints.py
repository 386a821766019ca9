"""The state at any tick, at the cost of one page: the fold is copied at the start of each."""

from collections.abc import Iterator
from functools import partial

from jamroom.engine.log.fold import Fold
from jamroom.engine.log.pages import Pages, events_from, page_of
from jamroom.engine.spec import RoomSpec

PAGES_TO_WARM_UP = 2


class Checkpoints:
    """`head` is the fold of all that has been read so far."""

    def __init__(self, spec: RoomSpec, pages: Pages, measured: bool = True) -> None:
        self.head = Fold(spec, measured)
        self._pages = pages
        self._opening = partial(Fold, spec, measured)  # made anew when wanted, which in a bench is never
        self._saved: list[Fold | None] = []

    def __len__(self) -> int:
        """How many pages have been folded, or begun."""
        return len(self._saved)

    def begin_page(self) -> None:
        self._saved.append(self.head.copy() if self._saved else None)

    def fold_next_page(self) -> None:
        self.begin_page()
        for event in self._pages.page(len(self) - 1):
            self.head.apply(event)

    def before(self, tick: int) -> Fold:
        return next(self.states(tick - 1, tick - 1)) if tick else self._opening()

    def states(self, first: int, last: int) -> Iterator[Fold]:
        """The state after each tick from `first` to `last`. It is one object, moving on: copy it to keep it.

        Beyond the folded pages it starts from nothing, and is only a rough guide.
        """
        page = page_of(self._pages, first)
        if page < len(self):
            state = saved.copy() if (saved := self._saved[page]) else self._opening()
        else:
            state = self._opening()
            page = max(0, page_of(self._pages, first - 4 * state.relations.lasting) - PAGES_TO_WARM_UP)
        for event in events_from(self._pages, page):
            if event.tick > last:
                break
            if event.tick > state.tick and event.tick > first:
                state.close_tick()
                yield state
            state.apply(event)
        state.close_tick()
        yield state
