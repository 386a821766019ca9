"""All that the screen shows of one tick, worked out once and handed to every widget."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter

from jamroom.engine.events import Message
from jamroom.engine.findings.finding import Finding
from jamroom.engine.harmony import Harmony, Stances, harmony_over
from jamroom.engine.log.fold import Fold
from jamroom.engine.log.log import Log
from jamroom.engine.roster import Roster
from jamroom.engine.text.words import COMPARED_MESSAGES, repetition
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.rows import Rows
from jamroom.tui.session.viewpoint import Viewpoint
from jamroom.tui.settings.keys import labels
from jamroom.tui.text.colours import Colours

HISTORY_TICKS = 24
SHARED_MESSAGES = 100


@dataclass(frozen=True)
class Moment:
    harmony: Harmony
    stances: Stances
    messages: int


class Scene:
    def __init__(self, playback: Playback, viewpoint: Viewpoint, colours: Colours, keymap: Mapping[str, str]) -> None:
        self._keymap = keymap
        self._rows: dict[str | None, Rows] = {}
        self.playback = playback
        self.viewpoint = viewpoint
        self.colours = colours
        self.log: Log = playback.log
        self.records = self.log.records
        self.tick = playback.tick
        self.history: list[Moment] = []
        for state in self.log.states(max(0, self.tick - HISTORY_TICKS + 1), self.tick):
            harmony = state.harmony.reading() if viewpoint.whole_run else _window(state)
            self.history.append(Moment(harmony, state.recent[-1] if state.recent else {}, state.messages))
        self.state: Fold = state
        self.roster: Roster = self.state.roster
        self.messages = min(self.state.messages, len(self.log.messages))
        self.settled = self.log.is_folded(self.tick)

    @property
    def now(self) -> Moment:
        return self.history[-1]

    @cached_property
    def all_findings(self) -> list[Finding]:
        return self.log.findings

    @cached_property
    def findings(self) -> list[Finding]:
        """Those that had been noticed by this tick."""
        return [finding for finding in self.all_findings if finding.noticed <= self.tick]

    @cached_property
    def findings_noticed(self) -> dict[int, list[Finding]]:
        by_tick: dict[int, list[Finding]] = {}
        for finding in self.findings:
            by_tick.setdefault(finding.noticed, []).append(finding)
        return by_tick

    @cached_property
    def repetition(self) -> list[float | None]:
        """For each moment, how like an earlier message the latest one spoken is."""
        first = max(0, min(self.history[0].messages, self.messages) - SHARED_MESSAGES)
        spoken = [message for message in self.log.messages[first : self.messages] if message.kind == "message"]
        texts = [message.text for message in spoken]
        ends = (bisect_left(spoken, moment.messages, key=attrgetter("seq")) for moment in self.history)
        return [repetition(texts[max(0, end - COMPARED_MESSAGES - 1) : end]) if end else None for end in ends]

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each author's share of the latest talk."""
        latest = self.log.messages[max(0, self.messages - SHARED_MESSAGES) : self.messages]
        counts = Counter(message.author for message in latest)
        return {author: count / counts.total() for author, count in counts.items()}

    @cached_property
    def participants(self) -> list[str]:
        """Those whose view can be taken, in the order of their number keys."""
        return self.log.participants()

    def rows(self, viewer: str | None) -> Rows:
        if viewer not in self._rows:
            self._rows[viewer] = Rows(self.log, self.state, viewer, self.viewpoint)
        return self._rows[viewer]

    @cached_property
    def current(self) -> Message | None:
        """The selected message, or else the newest in the pane."""
        rows, selected = self.rows(self.viewpoint.viewer), self.viewpoint.selected
        if selected is not None and selected in rows:
            return self.message(selected)
        return self.message(rows.seq(len(rows) - 1)) if len(rows) else None

    @property
    def explained(self) -> Message | None:
        """What "why" is about. None is the tick itself, on which nobody spoke."""
        latest = self.message(self.messages - 1)
        silent = self.viewpoint.selected is None and (latest is None or latest.tick < self.tick)
        return None if silent else self.current

    def key(self, command: str) -> str:
        return labels(command, self._keymap)[0]

    def message(self, seq: int | None) -> Message | None:
        return self.log.messages[seq] if seq is not None and 0 <= seq < self.messages else None


def _window(state: Fold) -> Harmony:
    return _reading(tuple(tuple(stances.items()) for stances in state.recent), len(state.roster.active))


@lru_cache(maxsize=4 * HISTORY_TICKS)
def _reading(ticks: tuple[tuple[tuple[str, int], ...], ...], seats: int) -> Harmony:
    return harmony_over(map(dict, ticks), seats).reading()
