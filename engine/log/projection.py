"""One participant's view of the whole log, with a cause for each hidden message.

`sight` is asked once for each envelope, and NumPy spreads its answers over the messages.
"""

import numpy as np
from numpy.typing import NDArray

from jamroom.engine.log.columns import Columns
from jamroom.engine.sight import NOT_YET_HERE, OTHER_DESK, PRIVATE, WINDOW, window_start
from jamroom.engine.state import State

VISIBLE = 0


class Projection:
    def __init__(self, columns: Columns, viewer: str, state: State) -> None:
        count = min(state.messages, len(columns.envelope))
        envelopes = np.frombuffer(columns.envelope, np.intc, count)
        veil, desks = state.veils.get(viewer), state.roster.desks_of(viewer)
        codes = {"": VISIBLE, OTHER_DESK: 1, PRIVATE: 2, NOT_YET_HERE: 3}

        def coded(causes: list[str]) -> NDArray[np.int8]:
            return np.array([codes.setdefault(cause, len(codes)) for cause in causes], np.int8)

        causes = coded(columns.causes(viewer, None, desks)).take(envelopes, mode="clip")
        if veil is not None:
            causes[veil.since :] = coded(columns.causes(viewer, veil, desks)).take(envelopes[veil.since :], mode="clip")
        readable = np.flatnonzero(causes == VISIBLE)
        dropped = window_start(len(readable), state.spec.policy.window)
        causes[readable[:dropped]] = codes.setdefault(WINDOW, len(codes))
        self.visible: NDArray[np.intp] = readable[dropped:]
        self._causes = causes
        self._names = list(codes)

    def hidden(self, first: int = 0, end: int | None = None) -> dict[str, int]:
        """How many of the messages numbered `first` up to `end` are hidden, by cause."""
        run = self._causes[first:end]
        counts = {cause: int(np.count_nonzero(run == code)) for code, cause in enumerate(self._names) if cause}
        return {cause: count for cause, count in counts.items() if count}

    def cause(self, seq: int) -> str:
        """Why one message is hidden, or "" if it is not."""
        return self._names[self._causes[seq]] if seq < len(self._causes) else ""
