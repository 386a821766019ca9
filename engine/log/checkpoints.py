"""The state at any tick, at the cost of folding one page: a copy of the state is kept at the start of each."""

from collections.abc import Iterator
from functools import partial

from jamroom.engine.core.events import Floor, Message, Stop
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.log.fold import Fold
from jamroom.engine.log.pages import Pages, events_from, page_of
from jamroom.engine.state import State


class Checkpoints:
    """`head` is the state after all that has been loaded."""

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

    def covers(self, tick: int) -> bool:
        return page_of(self._pages, tick) < len(self) or not self._pages.first_ticks

    def before(self, tick: int) -> Fold:
        """Without the gauges, which are most of the cost."""
        return next(self.states(tick - 1, tick - 1, measured=False)) if tick else self._opening()

    def states(self, first: int, last: int, measured: bool = True) -> Iterator[Fold]:
        """The state after each tick from `first` to `last`. It is one object, moving on: copy it to keep it."""
        if not self.covers(last):
            yield self._position(last)
            return
        page = page_of(self._pages, first)
        state = saved.copy() if self._saved and (saved := self._saved[page]) else self._opening()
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

    def _position(self, tick: int) -> Fold:
        """A stand-in for a tick that is not loaded yet. Only its tick, message count, floor and stop are true."""
        state = Fold(self.head.spec, measured=False)
        page = page_of(self._pages, tick)
        while page and not any(type(event) is Message and event.tick <= tick for event in self._pages.page(page)):
            page -= 1
        for event in events_from(self._pages, page):
            if event.tick > tick:
                break
            if isinstance(event, Message | Floor | Stop):
                State.apply(state, event)
        state.tick = tick
        return state
