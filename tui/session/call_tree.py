"""A recorded program's calls as the screen needs them: whose each message is, who holds it, and what is folded away."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter
from weakref import WeakKeyDictionary

from jamroom.engine.core.runs import is_in
from jamroom.engine.findings.finding import Finding
from jamroom.engine.llm.call import Call
from jamroom.engine.log.calls import RecordedCalls
from jamroom.engine.visibility.rules import (
    CUT_SHORT,
    DROPPED,
    NO_CALL_SINCE,
    NO_CALL_YET,
    NOT_RECORDED,
    NOT_SENT,
    OTHER_CHAT,
    SUMMARISED,
)
from jamroom.tui.session.viewpoint import Viewpoint

MOST_THREADS_ASKED = 50  # of the latest that held a message
_BEST_FIRST = ("", CUT_SHORT, SUMMARISED, DROPPED)
_TICK = attrgetter("tick")


class _Index:
    """What does not depend on the tick. It reads each call once, and holds only numbers."""

    def __init__(self) -> None:
        self.calls_read = 0
        self.owners: dict[int, int] = {}  # by message: the call that said it, or else was the first to be sent it
        self.holders: dict[tuple[str, int], dict[int, int]] = defaultdict(dict)  # by agent and message: thread, tick
        self.begun_by: dict[int, list[int]] = defaultdict(list)  # by message: the threads whose task it is
        self.parents: dict[int, int] = {}  # of a sub-agent's thread, the thread that began it

    def catch_up(self, calls: RecordedCalls, most: int | None = None) -> None:
        for call in islice(map(calls.__getitem__, range(self.calls_read, len(calls))), most):
            self.calls_read += 1
            self.owners |= dict.fromkeys(call.replies, call.number)
            for seq in (*call.replies, *(span.source for span in call.new_spans if span.source is not None)):
                self.owners.setdefault(seq, call.number)
                if call.thread:
                    self.holders[call.agent, seq].setdefault(call.thread, call.tick)
            thread, parent, task = call.thread, call.parent, call.lineage.task
            if thread and parent and parent.thread and task is not None and calls.threads[thread][0] is call:
                self.parents[thread] = parent.thread
                self.begun_by[task].append(thread)


_INDEXES: WeakKeyDictionary[RecordedCalls, _Index] = WeakKeyDictionary()


def indexing_steps(calls: RecordedCalls) -> Iterator[None]:
    """Do ahead, a call at a time, what the first `CallTree` of these calls would do at once."""
    index = _INDEXES.setdefault(calls, _Index())
    while index.calls_read < len(calls):
        index.catch_up(calls, 1)
        yield


class CallTree:
    """The calls up to one tick, from one viewpoint."""

    def __init__(self, calls: RecordedCalls, tick: int, viewpoint: Viewpoint) -> None:
        self.calls, self._tick, self._viewpoint = calls, tick, viewpoint
        self._index = _INDEXES.setdefault(calls, _Index())
        self._index.catch_up(calls)
        self._made = bisect_right(calls.exchanges, tick, key=_TICK)

    def latest(self, agent: str | None = None, chat: int | None = None) -> Call | None:
        earlier = map(self.calls.__getitem__, reversed(range(self._made)))
        return next((call for call in earlier if agent in (None, call.agent) and chat in (None, call.chat)), None)

    def current(self) -> Call | None:
        """The call of the selected message, or else the latest in this view."""
        viewer, selected = self._viewpoint.viewer, self._viewpoint.selected
        call = None if selected is None else self.owner(selected)
        if call and call.tick > self._tick:  # the message waits for a call that is still to come
            call = call.previous
        return call if call and viewer in (None, call.agent) else self.latest(viewer, self._viewpoint.chat)

    def owner(self, seq: int) -> Call | None:
        return None if (number := self._index.owners.get(seq)) is None else self.calls[number]

    def thread_of(self, seq: int) -> int | None:
        return owner.thread if (owner := self.owner(seq)) else None

    def so_far(self, thread: int) -> list[Call]:
        calls = self.calls.threads[thread]
        return calls[: bisect_right(calls, self._tick, key=_TICK)]

    @property
    def sub_threads(self) -> set[int]:
        return set(self._index.parents)

    def begun_by(self, seq: int) -> list[int]:
        """The threads that have this message as their task, and have made a call."""
        return [each for each in self._index.begun_by.get(seq, ()) if self.calls.threads[each][0].tick <= self._tick]

    def path_to(self, thread: int | None) -> Iterator[int]:
        """The sub-agents' threads that must be open for this one to show: itself first, and then upward."""
        while thread is not None and (parent := self._index.parents.get(thread)):
            yield thread
            thread = parent if parent < thread else None  # a damaged file must not make a circle

    def unfolded(self, seqs: Sequence[int], kept: set[int]) -> Sequence[int]:
        """The messages that are in no folded thread. The latest call's are never folded away, and nor are `kept`."""
        folded: set[int] = set()
        for thread, parent in self._index.parents.items():
            if thread not in self._viewpoint.opened or parent in folded:
                folded.add(thread)
        if not folded:
            return seqs
        latest = self.latest(chat=self._viewpoint.chat)

        def is_shown(seq: int) -> bool:
            thread = self.thread_of(seq)
            is_new = latest is not None and thread == latest.thread and seq >= latest.replies.start
            return thread not in folded or is_new or seq in kept

        return [seq for seq in map(int, seqs) if is_shown(seq)]

    def cause(self, agent: str, seq: int) -> str:
        """Why none of an agent's threads has the whole of a message in its latest request, or "" if one has."""
        holders = self._index.holders.get((agent, seq), {})
        threads = [thread for thread, since in holders.items() if since <= self._tick][-MOST_THREADS_ASKED:]
        if threads:
            return min((_cause_in(self._head(thread), seq) for thread in threads), key=_BEST_FIRST.index)
        numbers = self.calls.by_seat.get(agent, [])
        if not (made := bisect_right(numbers, self._made - 1)):
            return NO_CALL_YET
        last = self.calls[numbers[made - 1]]
        if seq >= last.replies.stop:
            return NO_CALL_SINCE
        if last.saved.partial:
            return NOT_RECORDED
        chats = self.calls.chats_of_messages
        return OTHER_CHAT if seq < len(chats) and chats[seq] and not self.latest(agent, chats[seq]) else NOT_SENT

    def _head(self, thread: int) -> Call:
        calls = self.calls.threads[thread]
        return calls[bisect_right(calls, self._tick, key=_TICK) - 1]

    def call_of(self, finding: Finding) -> Call | None:
        number = self.calls.at(finding.noticed if finding.call is None else finding.call)
        return None if number is None else self.calls[number]


def _cause_in(call: Call, seq: int) -> str:
    """For a message that the call's thread has had. A task counts as whole without the tool call around it."""
    if seq in call.replies or is_in(seq, call.saved.given):
        return ""
    if is_in(seq, call.held):
        return "" if seq == call.lineage.task else CUT_SHORT
    return SUMMARISED if is_in(seq, call.lineage.summarised) else DROPPED
