"""Runs every detector over a log."""

from collections.abc import Sequence

from engine.events import Event, Message
from engine.findings.finding import Detector, Finding, Stretch
from engine.state import State

DETECTORS: dict[str, type[Detector]] = {}
KINDS = tuple(DETECTORS)


class Inspection:
    def __init__(self, state: State) -> None:
        self._state = state
        self._detectors = [detector(state) for detector in DETECTORS.values()]

    def read(self, events: Sequence[Event]) -> None:
        agents, trail = self._state.roster.agents, self._state.stance_trail or []
        speech = [e for e in events if type(e) is Message and e.kind == "message" and e.author in agents]
        stretch = Stretch(events, speech, trail.copy())
        trail.clear()
        for detector in self._detectors:
            detector.read(stretch)

    def findings(self) -> list[Finding]:
        found = [finding for detector in self._detectors for finding in detector.findings()]
        return sorted(found, key=lambda finding: (finding.ticks[0], finding.kind))
