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
from jamroom.engine.findings.registry import DETECTORS
from jamroom.engine.log.header import Header
from jamroom.engine.protocols.registry import PROTOCOL_DETECTORS
from jamroom.engine.state import State
from jamroom.engine.text.words import gist


def kinds_of_finding() -> tuple[str, ...]:
    return (*DETECTORS, *PROTOCOL_DETECTORS)


def can_be_withdrawn(finding: Finding) -> bool:
    return finding.kind in DETECTORS and DETECTORS[finding.kind].can_be_withdrawn


class DetectorRunner:
    """Each chat of a file has detectors of its own, so that no finding reaches from one into the next."""

    def __init__(self, state: State, header: Header) -> None:
        self._state, self._in_a_channel = state, header.is_a_channel
        self._from_outside = header.source is not None or header.program is not None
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

    def read(self, events: Sequence[Event]) -> None:
        cuts = [at for at, event in enumerate(events) if type(event) is NewChat]
        for start, end in pairwise([0, *cuts, len(events)]):
            if own := events[start:end]:
                if type(first := own[0]) is NewChat:
                    self._end_chat()
                    self._begin_chat(first.number)
                self._read(own)

    def _end_chat(self) -> None:
        for finding in self._of_this_chat():
            self._counts[finding.kind] += 1
            if self._counts[finding.kind] < MOST_OF_A_KIND:
                self._earlier.append(finding)

    def _read(self, events: Sequence[Event]) -> None:
        agents, changes = self._state.roster.agents, self._state.stance_changes or []
        messages = [event for event in events if type(event) is Message]
        speech = [message for message in messages if message.kind == "message" and message.author in agents]
        copies = {message.seq: message for message in self._history.copies(messages, agents)}
        end = bisect_left(changes, events[-1].tick, key=attrgetter("tick"))  # the last tick may have more to come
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
            gauge_updates=changes[:end],
            in_a_channel=self._in_a_channel,
            from_outside=self._from_outside,
        )
        del changes[:end]
        for detector in self._detectors:
            detector.read(batch)

    def _of_this_chat(self) -> list[Finding]:
        return [replace(each, chat=self._chat) for detector in self._detectors for each in detector.findings()]

    def findings(self) -> list[Finding]:
        return sorted([*self._earlier, *self._of_this_chat()], key=lambda finding: (finding.ticks[0], finding.kind))
