"""One participant's view of the whole log, with a cause for each hidden message.

`sight` is asked once for each envelope, and NumPy spreads its answers over the messages.
"""

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from jamroom.engine.core.events import Message
from jamroom.engine.log.columns import Columns
from jamroom.engine.state import State
from jamroom.engine.visibility.rules import (
    CUT_SHORT,
    NOT_YET_HERE,
    OTHER_DESK,
    PRIVATE,
    WINDOW,
    as_sent,
    unsent,
    window_start,
)

VISIBLE = 0


class Projection:
    def __init__(self, columns: Columns, viewer: str, state: State, by_request: bool = False) -> None:
        count = min(state.messages, len(columns.envelope))
        envelopes = np.frombuffer(columns.envelope, np.intc, count)
        veil, desks = state.veils.get(viewer), state.roster.desks_of(viewer)
        codes = {"": VISIBLE, OTHER_DESK: 1, PRIVATE: 2, NOT_YET_HERE: 3}

        def coded(causes: list[str]) -> NDArray[np.int8]:
            return np.array([codes.setdefault(cause, len(codes)) for cause in causes], np.int8)

        causes = coded(columns.causes(viewer, None, desks)).take(envelopes, mode="clip")
        if veil is not None:
            since = veil.since
            causes[since:] = coded(columns.causes(viewer, veil, desks)).take(envelopes[since:], mode="clip")
        self._sent = state.sent.get(viewer)
        for start, end, cause in unsent(self._sent, count) if by_request else ():
            causes[start:end] = codes.setdefault(cause, len(codes))
        self._cut = frozenset(np.flatnonzero(causes == codes[CUT_SHORT]).tolist() if CUT_SHORT in codes else ())
        causes[list(self._cut)] = VISIBLE
        readable = np.flatnonzero(causes == VISIBLE)
        dropped = window_start(len(readable), state.playing.policy.window)
        causes[readable[:dropped]] = codes.setdefault(WINDOW, len(codes))
        self.visible: NDArray[np.intp] = readable[dropped:]
        self._causes = causes
        self._names = list(codes)

    def hidden(self, first: int = 0, end: int | None = None) -> dict[str, int]:
        """How many of the messages numbered `first` up to `end` are hidden, by cause."""
        run = self._causes[first:end]
        counts = {cause: int(np.count_nonzero(run == code)) for code, cause in enumerate(self._names) if cause}
        return {cause: count for cause, count in counts.items() if count}

    def is_cut(self, seq: int) -> bool:
        return seq in self._cut

    def as_read(self, message: Message) -> Message:
        """A visible message as the viewer had it."""
        if self._sent and self.is_cut(message.seq):
            return replace(message, text=as_sent(message, self._sent), spans=())
        return message

    def cause(self, seq: int) -> str:
        """Why one message is hidden, or "" if it is not."""
        return self._names[self._causes[seq]] if seq < len(self._causes) else ""
