"""Which messages a chat pane lists: a view, narrowed by the desk and the filter."""

from bisect import bisect_left
from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, cast

import msgspec

from jamroom.engine.log.log import Log
from jamroom.engine.state import State
from jamroom.engine.visibility.rules import Sent
from jamroom.tui.session.viewpoint import Viewpoint

if TYPE_CHECKING:
    from jamroom.engine.visibility.projection import Projection


class PaneRows:
    def __init__(
        self, log: Log, state: State, viewer: str | None, viewpoint: Viewpoint, is_loaded: bool = True
    ) -> None:
        self.count = min(state.messages, len(log.messages))
        self.projection: Projection | None = None
        self.narrowed = viewpoint.desk is not None or viewpoint.only is not None
        self.narrowed |= viewpoint.chat is not None and viewer is None
        self.seqs: Sequence[int] = range(self.count)
        self.is_filtered = viewer is not None or self.narrowed
        self.is_pending = self.is_filtered and not is_loaded
        if self.is_pending:
            self.seqs = ()
        elif self.is_filtered:
            self.projection = _projected(log, viewer, state, viewpoint.chat) if viewer else None
            whole_view: Any = self.projection and self.projection.visible
            self.seqs = self._masked(log, viewpoint) if self.narrowed else whole_view

    def _masked(self, log: Log, viewpoint: Viewpoint) -> Any:
        import numpy as np

        columns, only = log.columns, viewpoint.only
        count = min(self.count, len(columns.author))
        wanted: list[Any] = [self.projection.visible] if self.projection else []
        if viewpoint.desk is not None:
            wanted.append(columns.at_desk.get(viewpoint.desk, ()))
        if viewpoint.chat is not None and not self.projection:  # a view shows what it was sent of other chats too
            wanted.append([seq for seq, chat in enumerate(log.calls.chats_of_messages) if chat == viewpoint.chat])
        if only is not None and only.startswith("@"):
            wanted.append(columns.pinging.get(only[1:], ()))
        elif only is not None:
            wanted.append(np.flatnonzero(np.array(columns.author) == columns.authors.get(only, -1)))
        hits = np.zeros(len(columns.author), np.int8)
        for seqs in wanted:
            hits[np.array(seqs, np.intp)] += 1
        return np.flatnonzero(hits[:count] == len(wanted))

    def __len__(self) -> int:
        return len(self.seqs)

    def __contains__(self, seq: int) -> bool:
        row = self.row_of(seq)
        return row < len(self) and self.seq(row) == seq

    def seq(self, row: int) -> int:
        """The message in a row; one row past the last, the number that the next message will have."""
        return int(self.seqs[row]) if row < len(self) else self.count

    def row_of(self, seq: int) -> int:
        """The row of a message, or of the next one listed."""
        return bisect_left(self.seqs, seq)

    @staticmethod
    def union(views: Sequence["PaneRows"]) -> "PaneRows":
        """The rows that any of some views has."""
        import numpy as np

        union = copy(max(views, key=len))
        if all(view.projection for view in views):  # otherwise one of them has every row
            shown = np.zeros(union.count, bool)
            for view in views:
                shown[view.seqs] = True
            union.seqs = cast(Sequence[int], np.flatnonzero(shown))
        return union


def _projected(log: Log, viewer: str, state: State, chat: int | None) -> "Projection":
    """Within one chat, a view is of the agent's latest call in that chat."""
    from jamroom.engine.visibility.projection import Projection

    if chat is None:
        return log.project(viewer, state)
    own = (log.calls[number] for number in reversed(log.calls.by_seat.get(viewer, ())))
    call = next((call for call in own if call.tick <= state.tick and call.chat == chat), None)
    sent = Sent(call.saved, call.replies.start, log.calls.outside_chat_of(viewer, call.tick)) if call else None
    return Projection(
        log.columns, state.messages, msgspec.structs.replace(state.view_rules(viewer), by_request=True, sent=sent)
    )
