"""Runs every detector over a log."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

from jamroom.engine.events import Event, Floor, Message
from jamroom.engine.findings.finding import Batch, Finding
from jamroom.engine.findings.registry import DETECTORS
from jamroom.engine.protocols.registry import PROTOCOL_DETECTORS
from jamroom.engine.state import State
from jamroom.engine.text.words import gist

KINDS = (*DETECTORS, *PROTOCOL_DETECTORS)

HANDOFF = "Transferred to "  # a framework's own words for passing the floor, which are no repeat of the agent's


class Inspection:
    def __init__(self, state: State) -> None:
        self._state = state
        self._detectors = [detector(state) for detector in (*DETECTORS.values(), *PROTOCOL_DETECTORS.values())]
        self._beats_read = 0

    def read(self, events: Sequence[Event]) -> None:
        agents, trail = self._state.roster.agents, self._state.trail or []
        messages = [event for event in events if type(event) is Message]
        speech = [message for message in messages if message.kind == "message" and message.author in agents]
        # The fold may be far ahead of these events. The last of their ticks may have more to come.
        start, end = self._beats_read, bisect_left(trail, events[-1].tick, key=attrgetter("tick"))
        batch = Batch(
            events,
            messages,
            speech,
            gists=[frozenset() if m.text.startswith(HANDOFF) else gist(m.text) for m in speech],
            marked=[message for message in speech if "!" in message.text],
            tools=[message for message in messages if message.tool],
            others=[event for event in events if type(event) is not Message and type(event) is not Floor],
            beats=trail[start:end],
        )
        self._beats_read = end
        if 2 * end > len(trail):
            del trail[:end]
            self._beats_read = 0
        for detector in self._detectors:
            detector.read(batch)

    def findings(self) -> list[Finding]:
        found = [finding for detector in self._detectors for finding in detector.findings()]
        return sorted(found, key=lambda finding: (finding.ticks[0], finding.kind))
