"""Runs every detector over a log."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec.structs import replace

from jamroom.engine.core.events import Event, Floor, Message, NewChat
from jamroom.engine.findings.delivered_twice import RepeatedHistory
from jamroom.engine.findings.finding import MOST_OF_A_KIND, STOCK_LINES, Batch, Detector, Finding
from jamroom.engine.findings.registry import CALL_CHECKS, DETECTORS
from jamroom.engine.gauges.relations import GaugeUpdate
from jamroom.engine.log.header import Header
from jamroom.engine.protocols.registry import PROTOCOL_DETECTORS
from jamroom.engine.state import State
from jamroom.engine.text.words import gist


def kinds_of_finding() -> tuple[str, ...]:
    return tuple(dict.fromkeys((*DETECTORS, *CALL_CHECKS, *PROTOCOL_DETECTORS)))


def can_be_withdrawn(finding: Finding) -> bool:
    return finding.kind in DETECTORS and DETECTORS[finding.kind].can_be_withdrawn


class DetectorRunner:
    """Each chat of a file has detectors of its own, so that no finding reaches from one into the next."""

    def __init__(self, state: State, header: Header) -> None:
        self._state, self._in_a_channel = state, header.is_a_channel
        self._from_outside = header.source is not None or header.program is not None
        self._is_a_program, self._gauged, self._last_tick = header.has_requests, 0, 0
        self._earlier: list[Finding] = []
        self._counts: Counter[str] = Counter()
        self._begin_chat(1)

    def _begin_chat(self, number: int) -> None:
        self._chat = number
        self._made: list[Detector] | None = None
        self._history = RepeatedHistory()

    @property
    def _detectors(self) -> list[Detector]:
        """Made on first use, since loading them is a tenth of the wait for the first screen."""
        if self._made is None:
            kinds = (*DETECTORS.values(), *PROTOCOL_DETECTORS.values())
            self._made = [kind(self._state) for kind in kinds if self._applies(kind)]
        return self._made

    def _applies(self, kind: type[Detector]) -> bool:
        return kind.holds_in_a_channel if self._in_a_channel else kind.holds_outside or not self._from_outside

    def read(self, events: Sequence[Event], threads: Sequence[int | None] = ()) -> None:
        cuts = [at for at, event in enumerate(events) if type(event) is NewChat]
        for start, end in pairwise([0, *cuts, len(events)]):
            if own := events[start:end]:
                if type(first := own[0]) is NewChat:
                    self._end_chat()
                    self._begin_chat(first.number)
                self._read(own, threads)

    def _end_chat(self) -> None:
        for finding in self._of_this_chat():
            self._counts[finding.kind] += 1
            if self._counts[finding.kind] < MOST_OF_A_KIND:
                self._earlier.append(finding)

    def _read(self, events: Sequence[Event], threads: Sequence[int | None]) -> None:
        agents = self._state.roster.agents
        messages = [event for event in events if type(event) is Message]
        speech = [message for message in messages if message.kind == "message" and message.author in agents]
        copies = {message.seq: message for message in self._history.copies(messages, agents)}
        gists = [frozenset() if m.text.startswith(STOCK_LINES) or m.seq in copies else gist(m.text) for m in speech]
        batch = Batch(
            events,
            messages,
            speech,
            gists,
            marked=[message for message in speech if "!" in message.text],
            tools=[message for message in messages if message.tool],
            routes=[message for message in messages if message.route],
            copies=copies,
            others=[event for event in events if type(event) not in (Message, Floor)],
            gauge_updates=self._gauge_updates(events),
            in_a_channel=self._in_a_channel,
            from_outside=self._from_outside,
            threads=threads,
        )
        for detector in self._detectors:
            detector.read(batch)

    def _gauge_updates(self, events: Sequence[Event]) -> list[GaugeUpdate]:
        changes = self._state.stance_changes or []
        end = bisect_left(changes, events[-1].tick, key=attrgetter("tick"))  # the last tick may have more to come
        updates = changes[self._gauged : end]
        if not self._is_a_program:
            del changes[:end]
            return updates
        # Each chat of a program has a runner, and they share the list.
        ticks, self._gauged = {self._last_tick, *(event.tick for event in events)}, end
        self._last_tick = events[-1].tick
        return [update for update in updates if update.tick in ticks]

    def _of_this_chat(self) -> list[Finding]:
        return [replace(each, chat=self._chat) for detector in self._detectors for each in detector.findings()]

    def findings(self) -> list[Finding]:
        return sorted([*self._earlier, *self._of_this_chat()], key=lambda finding: (finding.ticks[0], finding.kind))
