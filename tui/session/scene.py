"""All that the screen shows of one tick, worked out once and handed to every widget."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import filterfalse, tee
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from jamroom.engine.llm.call import Call
    from jamroom.engine.visibility.projection import Projection
    from jamroom.tui.session.call_tree import CallTree

HISTORY_TICKS = 24
SHARED_MESSAGES = 100
# These read the whole log, or show what is hidden, so a player's view does without them.
WHOLE_ROOM_COMMANDS = {"trace", "find_cause", "deliver", "suspect", "next_finding", "previous_finding", "breakpoint"}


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
        self.is_loaded = self.log.is_loaded(self.tick) and not playback.is_reading_calls

    @property
    def player(self) -> str | None:
        """The viewer, if it is an agent in a game. Nothing on screen may then give away what it was not told."""
        viewer = self.viewpoint.viewer
        is_playing = viewer in self.roster.agents and self.state.spec.has_master
        return viewer if is_playing and None not in self.viewpoint.viewers else None

    @cached_property
    def knowledge(self) -> ViewerKnowledge | None:
        return self._knowledge_from(self.rows(self.viewpoint.viewer).projection)

    def knowledge_at(self, state: Fold) -> ViewerKnowledge | None:
        viewer = self.viewpoint.viewer
        return self._knowledge_from(self.log.project(viewer, state) if viewer else None)

    def _knowledge_from(self, view: "Projection | None") -> ViewerKnowledge | None:
        """None unless something is kept from the current viewer. A recording's panels are about its calls instead."""
        knowledge = ViewerKnowledge(self.log, view) if view and not self.records.requests else None
        return None if knowledge is None or (knowledge.is_whole and not self.player) else knowledge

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
        findings = [] if is_opening or self.playback.is_reading_calls or self.player else self.log.findings
        # The part of a file that is still unread may hold the answer.
        return list(filterfalse(can_be_withdrawn, findings)) if self.playback.progress else findings

    @cached_property
    def findings(self) -> list[Finding]:
        """Those that had been noticed by this tick."""
        return [finding for finding in self.all_findings if finding.noticed <= self.tick]

    @cached_property
    def findings_under(self) -> dict[int, list[Finding]]:
        """A recording's, by the message that each is shown under: its call's reply, or the one before if it failed."""
        under: dict[int, list[Finding]] = {}
        for finding in self.all_findings:
            if self.tree and (call := self.tree.call_of(finding)) and call.tick <= self.tick:
                under.setdefault(call.replies.stop - 1, []).append(finding)
        return under

    def findings_beside(self, message: Message) -> list[Finding]:
        if self.tree:
            return self.findings_under.get(message.seq, [])
        following = self.message(message.seq + 1)
        ends_its_tick = following is None or following.tick > message.tick
        if not ends_its_tick:
            return []
        beginning = self.findings_beginning if message.tick == self.tick else []
        return beginning + [each for each in self.findings if each.noticed == message.tick and each not in beginning]

    @cached_property
    def findings_beginning(self) -> list[Finding]:
        """Those that begin at the tick where the user has paused, as after a jump to one."""
        return [] if self.playback.playing else [each for each in self.all_findings if tick_of(each) == self.tick]

    @property
    def findings_counted(self) -> list[Finding]:
        """Of a file whose chats follow one another, those of the chat at this tick."""
        return [each for each in self.all_findings if self.records.requests or each.chat == self.state.chats]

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

    @cached_property
    def tree(self) -> "CallTree | None":
        """The calls of a recording or a trace."""
        if not (self.records.requests and self.is_loaded):
            return None
        from jamroom.tui.session.call_tree import CallTree  # most logs have no calls

        return CallTree(self.log.calls, self.tick, self.viewpoint)

    @cached_property
    def call(self) -> "Call | None":
        """The call that the side panels and the request are about."""
        return self.tree.current() if self.tree else None

    @cached_property
    def chats(self) -> int:
        """How many chats a recorded program served. Each has a tab."""
        return self.log.calls.chats if self.tree else 1

    @property
    def folds(self) -> bool:
        """Whether sub-agents' threads are folded. A view or a filter has chosen its messages already."""
        return self.records.requests and self.viewpoint.viewers == [None] and not self.viewpoint.only

    @cached_property
    def findings_here(self) -> list[Finding]:
        """Those that point into the current call's request."""
        return [finding for finding in self.all_findings if self.call and finding.call == self.call.tick]

    def rows(self, viewer: str | None) -> PaneRows:
        if viewer not in self._rows:
            rows = self._rows[viewer] = PaneRows(self.log, self.state, viewer, self.viewpoint, self.is_loaded)
            if self.folds and self.tree:
                kept = {*self.findings_under, *([] if self.viewpoint.selected is None else [self.viewpoint.selected])}
                rows.seqs = self.tree.unfolded(rows.seqs, kept)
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
        if self.tree:
            return self.tree.cause(viewer, seq)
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
    has_threads = scene.folds and bool(scene.tree and scene.tree.sub_threads)
    applies = {
        "answer": is_recording,
        "output": is_recording,
        "own_pace": records.time,
        "next_view": records.views,
        "everyone": records.views,
        "split": records.views,
        "next_pane": records.views,
        "briefing": records.rules or records.requests,
        "cited": any(stage.protocol == "hive" for stage in scene.state.spec.programme),
        "next_desk": len(scene.roster.desks) > 1 or scene.chats > 1,
        "fold": has_threads,
        "fold_all": has_threads,
        "matrix": not records.requests,
        "find_cause": records.rules or records.requests,
        "deliver": records.views and not is_a_trace,
        "say": not is_a_trace,
        "fork": not is_a_trace,
        "mode": any(stage.protocol == "riff" for stage in scene.state.spec.programme),
        "restart": scene.playback.room is not None,
        "reload": scene.playback.room is not None,
    }
    idle = {command for command, does in applies.items() if not does}
    return idle | WHOLE_ROOM_COMMANDS if scene.player else idle


def has_modes(scene: Scene) -> bool:
    """Whether the stage on screen is a riff among rivals."""
    return getattr(scene.state.stage_spec.policy, "style", "") == "rivals"


def tick_of(finding: Finding) -> int:
    """Where to go to see a finding: to its call if it names one, and otherwise to where it begins."""
    return finding.ticks[0] if finding.call is None else finding.call
