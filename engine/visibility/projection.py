"""The rules of `rules.py` applied to a whole log at once. Each envelope is judged once, and NumPy does the rest."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from jamroom.engine.core.events import Message, MessagesHidden
from jamroom.engine.visibility.columns import Columns, Turns
from jamroom.engine.visibility.rules import (
    CUT_SHORT,
    NOT_YET_HERE,
    OTHER_DESK,
    PRIVATE,
    SUMMARISED,
    WINDOW,
    ViewRules,
    as_sent,
)

Array = NDArray[Any]
VISIBLE = 0


class Projection:
    """One participant's view of the first `count` messages, with a cause for each that is hidden.

    `visible` holds the numbers of the messages in the view. `codes` holds, for every message, a place in `causes`.
    """

    def __init__(self, columns: Columns, count: int, rules: ViewRules) -> None:
        self.rules = rules
        self.causes = ["", OTHER_DESK, PRIVATE, NOT_YET_HERE]
        count = min(count, len(columns.envelope))
        envelopes = np.frombuffer(columns.envelope, np.intc, count)

        def codes_under(veil: MessagesHidden | None, since: int) -> Array:
            causes = columns.causes(rules.viewer, veil, rules.desks)
            by_envelope = np.array([self._code(cause) for cause in causes], np.int8)
            return by_envelope.take(envelopes[since:], mode="clip")

        self.codes = codes = codes_under(None, 0)
        if rules.veil:
            codes[rules.veil.since :] = codes_under(rules.veil, rules.veil.since)
        for start, end, cause in rules.unsent(count):
            codes[start:end] = self._code(cause)
        self.cut = frozenset(np.flatnonzero(codes == self._code(CUT_SHORT)).tolist() if rules.by_request else ())
        codes[list(self.cut)] = VISIBLE
        readable = np.flatnonzero(codes == VISIBLE)
        dropped = rules.outside_window(len(readable))
        codes[readable[:dropped]] = self._code(WINDOW)
        if rules.summary:
            left = readable[:dropped]
            codes[left[left < rules.summary.before]] = self._code(SUMMARISED)
        self.codes_before_overrides = codes.copy() if rules.overrides else codes
        for seq in rules.overrides:
            if seq < count:
                codes[seq] = self._code(rules.overridden(seq, self.cause(seq)))
        self.visible: NDArray[np.intp] = np.flatnonzero(codes == VISIBLE) if rules.overrides else readable[dropped:]

    def _code(self, cause: str) -> int:
        if cause not in self.causes:
            self.causes.append(cause)
        return self.causes.index(cause)

    def hidden(self, first: int = 0, end: int | None = None) -> dict[str, int]:
        """How many of the messages numbered `first` up to `end` are hidden, by cause."""
        run = self.codes[first:end]
        counts = {cause: int(np.count_nonzero(run == code)) for code, cause in enumerate(self.causes) if cause}
        return {cause: count for cause, count in counts.items() if count}

    def cause(self, seq: int) -> str:
        """Why one message is hidden, or "" if it is not."""
        return self.causes[self.codes[seq]] if seq < len(self.codes) else ""

    def summary_for(self, first: int, end: int) -> str:
        """The viewer's summary, if the last of the messages that it stands for is among `first` up to `end`."""
        summary = self.rules.summary
        return summary.text if summary and first < summary.before <= end else ""

    def is_cut(self, seq: int) -> bool:
        return seq in self.cut

    def read(self, messages: Sequence[Message]) -> list[Message]:
        """The view as the viewer had it. Its summary takes the place of the last message that it stands for."""
        view = [self.as_read(messages[seq]) for seq in self.visible.tolist()]
        summary, viewer = self.rules.summary, self.rules.viewer
        if summary and self.hidden().get(SUMMARISED):
            view.append(Message(summary.tick, summary.before - 1, viewer, summary.text, to=(viewer,), kind="summary"))
            view.sort(key=lambda message: message.seq)
        return view

    def as_read(self, message: Message) -> Message:
        """A visible message as the viewer had it."""
        if self.rules.sent and self.is_cut(message.seq):
            return replace(message, text=as_sent(message, self.rules.sent), spans=())
        return message


def turns_that_saw(columns: Columns, viewer: str, windows: Array, seqs: Array) -> Array:
    """For each of a viewer's turns, whether its view held any of the messages `seqs`. `windows` has one a turn."""
    turns = columns.turns.get(viewer) or Turns()
    counts = np.array(turns.counts, np.intp)
    saw = np.zeros(len(counts), bool)
    for first, end in pairwise([*turns.overrides, len(counts)]):
        overrides = turns.overrides[first]
        by_rule = seqs[~np.isin(seqs, list(overrides))]
        saw[first:end] = _saw_by_rule(columns, viewer, turns, windows, by_rule)[first:end]
        if delivered := [seq for seq in np.intersect1d(seqs, list(overrides)).tolist() if overrides[seq]]:
            saw[first:end] |= counts[first:end] > delivered[0]
    return saw


def _saw_by_rule(columns: Columns, viewer: str, turns: Turns, windows: Array, seqs: Array) -> Array:
    """Only the latest of `seqs` that the viewer could read is tested: it is in view if the window reaches it."""
    counts, envelopes = np.array(turns.counts, np.intp), np.array(columns.envelope)
    saw = np.zeros(len(counts), bool)

    def readable(veil: MessagesHidden | None) -> Array:
        mask: Array = np.array([not cause for cause in columns.causes(viewer, veil, ())], bool)[envelopes]
        return mask

    if not len(seqs) or not len(counts) or not (unveiled := readable(None))[seqs].any():
        return saw
    veiled_since = counts.copy()
    groups: dict[tuple[str, ...], tuple[MessagesHidden | None, Any]] = {}  # turns whose veils spare the same authors
    for number, veil in turns.veils.items():
        veiled_since[number] = min(veil.since, counts[number])
        groups.setdefault(veil.spare, (veil, []))[1].append(number)
    under_no_veil = np.setdiff1d(np.arange(len(counts)), list(turns.veils), assume_unique=True)
    for group_veil, numbers in [(None, under_no_veil), *groups.values()]:
        spared = readable(group_veil)
        end, cut = counts[numbers], veiled_since[numbers]
        total, total_spared = (np.concatenate([[0], np.cumsum(mask)]) for mask in (unveiled, spared))
        early, late = _latest(seqs[unveiled[seqs]], cut), _latest(seqs[spared[seqs]], end)
        depth = np.where(  # how many readable messages back it is
            late >= cut,
            total_spared[end] - total_spared[late],
            total_spared[end] - total_spared[cut] + total[cut] - total[early],
        )
        saw[numbers] = ((late >= cut) | (early >= 0)) & ((windows[numbers] == 0) | (depth <= windows[numbers]))
    return saw


def _latest(seqs: Array, ends: Array) -> Array:
    """For each end, the last of `seqs` below it, or -1."""
    latest: Array = np.concatenate([[-1], seqs])[np.searchsorted(seqs, ends)]
    return latest
