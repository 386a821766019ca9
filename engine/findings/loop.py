"""The room goes round in circles, in any of three ways."""

from collections.abc import Iterable

from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.findings.idling import PingPong, Pleasantries
from jamroom.engine.findings.repeats import Repeats
from jamroom.engine.state import State


class Loop(Detector):
    kind = "loop"
    advice = Repeats.advice
    holds_in_a_channel = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._ways = PingPong(state), Repeats(state), Pleasantries(state)

    def read(self, batch: Batch) -> None:
        for way in self._ways:
            way.read(batch)

    def findings(self) -> Iterable[Finding]:
        """One loop may be seen in several ways, and is told once."""
        told: list[Finding] = []
        for way in self._ways:
            told += [found for found in way.findings() if not any(_overlap(found, other) for other in told)]
        return sorted(told, key=lambda found: found.ticks)[:MOST_OF_A_KIND]


def _overlap(one: Finding, other: Finding) -> bool:
    return one.ticks[0] <= other.ticks[1] and other.ticks[0] <= one.ticks[1] and not set(one.who).isdisjoint(other.who)
