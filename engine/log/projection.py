"""One participant's view of the whole log, with a cause for each hidden message.

`Inboxes` applies the same three tests (audience, veil, window) as the room runs.
"""

import numpy as np
from numpy.typing import NDArray

from jamroom.engine.events import GENERAL
from jamroom.engine.log.columns import Circle, Columns
from jamroom.engine.state import State

VISIBLE, OTHER_DESK, PRIVATE, NOT_YET_HERE, VEILED, WINDOW = range(6)


class Projection:
    def __init__(self, columns: Columns, viewer: str, state: State) -> None:
        count = min(state.messages, len(columns.author))
        desks = {desk for desk, members in state.roster.desks.items() if viewer in members}
        by_circle = np.array([_cause(circle, viewer, desks) for circle in columns.circles], np.int8)
        causes = by_circle.take(np.frombuffer(columns.circle, np.intc, count), mode="clip")

        veil = state.veils.get(viewer)
        if veil is not None:
            spared = [columns.authors.get(who, -1) for who in (viewer, *veil.spare)]
            withheld = ~np.isin(np.array(columns.author[veil.since : count], np.int32), spared)
            tail = causes[veil.since :]
            tail[withheld & (tail == VISIBLE)] = VEILED

        visible = np.flatnonzero(causes == VISIBLE)
        if window := state.spec.policy.window:
            causes[visible[:-window]] = WINDOW
            visible = visible[-window:]

        self.visible: NDArray[np.intp] = visible
        self._causes = causes
        self._names = ("", "other desk", "private", "not yet here", veil.cause if veil else "", "window")

    def hidden(self, first: int = 0, end: int | None = None) -> dict[str, int]:
        """How many of the messages numbered `first` up to `end` are hidden, by cause."""
        run = self._causes[first:end]
        counts = {self._names[cause]: int(np.count_nonzero(run == cause)) for cause in range(1, WINDOW + 1)}
        return {cause: count for cause, count in counts.items() if count}


def _cause(circle: Circle, viewer: str, desks: set[str]) -> int:
    desk, to, audience = circle
    if audience is None or viewer in audience:
        return VISIBLE
    if desk not in desks and desk != GENERAL:
        return OTHER_DESK
    return PRIVATE if to and viewer not in to else NOT_YET_HERE
