"""The room as one participant could know it: the state built from only the events that reached them."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from jamroom.engine.core.events import Event, Exchange, Floor, Message, Rest, Stop
from jamroom.engine.log.fold import Fold
from jamroom.engine.log.log import Log
from jamroom.engine.log.pages import ROSTER_OR_RULE_EVENTS
from jamroom.engine.visibility.rules import SUMMARISED, WINDOW

if TYPE_CHECKING:
    from jamroom.engine.visibility.projection import Projection

KNOWN_TICKS = 120  # folded afresh for each frame, so no further back than this
_COMMON_KNOWLEDGE = (*ROSTER_OR_RULE_EVENTS, Stop)


class ViewerKnowledge:
    def __init__(self, log: Log, projection: "Projection") -> None:
        self._log, self._projection = log, projection

    @property
    def is_whole(self) -> bool:
        return not self.unknown

    @property
    def unknown(self) -> int:
        """How many messages the viewer has never had."""
        return sum(count for cause, count in self._projection.hidden().items() if cause not in (WINDOW, SUMMARISED))

    def knows(self, seq: int) -> bool:
        """A message that has left the window was read while it was there."""
        return self._projection.cause(seq) in ("", WINDOW, SUMMARISED)

    def _is_secret(self, event: Event) -> bool:
        if type(event) is Floor:
            return event.is_hidden_from(self._projection.rules.viewer)
        return type(event) is Message and not self.knows(event.seq)

    def states(self, first: int, last: int) -> Iterator[Fold]:
        """As `Log.states`. On a tick with a hidden message or turn, its votes, grades and calls are hidden too."""
        start = max(0, min(first, last - KNOWN_TICKS))
        state = self._log.afresh_at(start)
        for tick, group in groupby(self._log.between(start, last), attrgetter("tick")):
            events = list(group)
            secret = any(map(self._is_secret, events))
            state.apply(Rest(tick))
            for event in events:
                if type(event) is Message:
                    is_known = self.knows(event.seq)
                elif type(event) is Exchange:  # the size of another's prompt tells how much it was told
                    is_known = event.seat == self._projection.rules.viewer
                else:
                    is_known = not secret or isinstance(event, _COMMON_KNOWLEDGE)
                if is_known:
                    state.apply(event)
            state.close_tick()
            if first <= tick < last:
                yield state
        yield state
