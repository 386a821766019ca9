"""The state at any tick, at the cost of one page: the fold is copied at the start of each."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial

from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.log.fold import Fold
from jamroom.engine.log.pages import ROSTER_OR_RULE_EVENTS, Pages, events_from, page_of

PAGES_TO_WARM_UP = 2
MOST_RECASTING_PAGES = 32  # that a frame may read, on the way to a tick that is not folded yet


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
        """Without the gauges, which are most of the cost."""
        return next(self.states(tick - 1, tick - 1, measured=False)) if tick else self._opening()

    def states(self, first: int, last: int, measured: bool = True) -> Iterator[Fold]:
        """The state after each tick from `first` to `last`. It is one object, moving on: copy it to keep it.

        Beyond the folded pages it has only the latest talk, so its totals and its protocol's share are not to be shown.
        """
        page = page_of(self._pages, first)
        if page >= len(self):
            lasting = self._skipping_to(page).relations.lasting
            page = max(0, page_of(self._pages, first - 4 * lasting) - PAGES_TO_WARM_UP)
        if page >= len(self):
            state = self._skipping_to(page)
        else:
            state = saved.copy() if (saved := self._saved[page]) else self._opening()
        state.measured = state.measured and measured
        for event in events_from(self._pages, page):
            if event.tick > last:
                break
            if event.tick > state.tick and event.tick > first:
                state.close_tick()
                yield state
            state.apply(event)
        state.close_tick()
        yield state

    def can_look_ahead(self, tick: int) -> bool:
        """Whether its state has the right rules, seats and veils, however little has been folded."""
        return len(self._recasting_before(page_of(self._pages, tick))) <= MOST_RECASTING_PAGES

    def _recasting_before(self, page: int) -> Sequence[int]:
        recasting = self._pages.recasting
        return recasting[bisect_left(recasting, len(self)) : bisect_left(recasting, page)]

    def _skipping_to(self, page: int) -> Fold:
        state = self.head.afresh()
        for number in self._recasting_before(page)[:MOST_RECASTING_PAGES]:
            for event in self._pages.page(number):
                if isinstance(event, ROSTER_OR_RULE_EVENTS):
                    state.apply(event)
        return state
