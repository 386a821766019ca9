"""All that the screen shows of one tick, worked out once and handed to every widget."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import filterfalse, tee

from jamroom.engine.core.events import Message
from jamroom.engine.core.roster import Roster
from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.detector_runner import can_be_withdrawn
from jamroom.engine.log.fold import Fold
from jamroom.engine.log.log import Log
from jamroom.engine.log.readings import Reading, readings
from jamroom.engine.visibility.rules import CUT_SHORT, LazyView
from jamroom.tui.session.beats import Beat, Beats
from jamroom.tui.session.knowledge import ViewerKnowledge
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.rows import PaneRows
from jamroom.tui.session.viewpoint import Viewpoint
from jamroom.tui.settings.keys import labels
from jamroom.tui.text.colours import Colours

HISTORY_TICKS = 24
SHARED_MESSAGES = 100


class Scene:
    def __init__(
        self,
        playback: Playback,
        viewpoint: Viewpoint,
        colours: Colours,
        keymap: Mapping[str, str],
        beats: Beats | None = None,
    ) -> None:
        self._keymap, self._beats = keymap, beats or Beats()
        self._rows: dict[str | None, PaneRows] = {}
        self._views: dict[str, LazyView] = {}
        self.playback = playback
        self.viewpoint = viewpoint
        self.colours = colours
        self.log: Log = playback.log
        self.records = self.log.records
        self.tick = playback.tick
        self._first_tick = max(0, self.tick - HISTORY_TICKS + 1)
        self._all_history, self.state = _read(self.log, self.log.states(self._first_tick, self.tick))
        self.roster: Roster = self.state.roster
        self.messages = min(self.state.messages, len(self.log.messages))
        # Until a long file is loaded up to this tick, only its messages are known. The rest of `state` is a stand-in.
        self.is_loaded = self.log.is_loaded(self.tick)

    @cached_property
    def knowledge(self) -> ViewerKnowledge | None:
        """None unless something is hidden from the current viewer."""
        projection = self.rows(self.viewpoint.viewer).projection
        knowledge = ViewerKnowledge(self.log, projection) if projection else None
        return None if knowledge is None or knowledge.is_whole else knowledge

    def knows(self, seq: int) -> bool:
        return self.knowledge is None or self.knowledge.knows(seq)

    @property
    def known(self) -> Fold:
        """The state as far as the current viewer could know it. The side panels draw from this."""
        return self._as_known[1]

    @property
    def history(self) -> list[Reading]:
        """The gauges of the latest ticks, likewise."""
        return self._as_known[0]

    @cached_property
    def _as_known(self) -> tuple[list[Reading], Fold]:
        if self.knowledge is None:
            return self._all_history, self.state
        return _read(self.log, self.knowledge.states(self._first_tick, self.tick), self.knowledge.knows)

    @property
    def now(self) -> Reading:
        return self.history[-1]

    @cached_property
    def all_findings(self) -> list[Finding]:
        is_opening = self.playback.room is not None and not self.log.ticks  # the detectors load after the first paint
        findings = [] if is_opening else self.log.findings
        # The part of a file that is still unread may hold the answer.
        return list(filterfalse(can_be_withdrawn, findings)) if self.playback.progress else findings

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
    def shares(self) -> dict[str, float]:
        """Each author's share of the latest talk."""
        latest = self.log.messages[max(0, self.messages - SHARED_MESSAGES) : self.messages]
        counts = Counter(message.author for message in latest if self.knows(message.seq))
        return {author: count / counts.total() for author, count in counts.items()}

    @cached_property
    def participants(self) -> list[str]:
        """Those whose view can be taken, in the order of their number keys."""
        return self.log.participants()

    def rows(self, viewer: str | None) -> PaneRows:
        if viewer not in self._rows:
            self._rows[viewer] = PaneRows(self.log, self.state, viewer, self.viewpoint, self.is_loaded)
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

    def beat(self, tick: int) -> Beat:
        return self._beats.at(self.log, tick) if tick <= self.playback.last_tick else Beat()

    def cause(self, viewer: str, seq: int) -> str:
        """Why a participant does not have the whole of a message at this tick, or "" if they do."""
        if viewer not in self._views:
            self._views[viewer] = self.log.lazy_view(viewer, self.state)
        return CUT_SHORT if self._views[viewer].is_cut(seq) else self._views[viewer].cause(seq)

    def key(self, command: str) -> str:
        return labels(command, self._keymap)[0]

    def message(self, seq: int | None) -> Message | None:
        return self.log.messages[seq] if seq is not None and 0 <= seq < self.messages else None


def _read(log: Log, states: Iterable[Fold], known: Callable[[int], bool] | None = None) -> tuple[list[Reading], Fold]:
    """The readings of some states, and the last of those."""
    to_read, to_keep = tee(states)
    pairs = list(zip(readings(log, to_read, known), to_keep, strict=True))
    return [reading for reading, _ in pairs], pairs[-1][1]


def unavailable_commands(scene: Scene) -> set[str]:
    records, is_recording = scene.records, scene.playback.recording is not None
    is_a_trace = records.requests and not scene.log.header.program  # it has no program to speak to or run again
    applies = {
        "answer": is_recording,
        "output": is_recording,
        "own_pace": records.time,
        "next_view": records.sight,
        "everyone": records.sight,
        "split": records.sight,
        "next_pane": records.sight,
        "briefing": records.rules or records.requests,
        "cited": any(stage.protocol == "hive" for stage in scene.state.spec.programme),
        "next_desk": len(scene.roster.desks) > 1,
        "say": not is_a_trace,
        "fork": not is_a_trace,
        "mode": any(stage.protocol == "riff" for stage in scene.state.spec.programme),
        "restart": scene.playback.room is not None,
        "reload": scene.playback.room is not None,
    }
    return {command for command, does in applies.items() if not does}


def has_modes(scene: Scene) -> bool:
    """Whether the stage on screen is a riff among rivals."""
    return getattr(scene.state.playing.policy, "style", "") == "rivals"
