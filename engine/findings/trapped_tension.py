"""Strain stays high, and little of the conflict is resolved."""

from collections.abc import Iterable

from msgspec.structs import replace

from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.gauges.totals import HIGH_STRAIN, LOW_RESOLUTION, GaugeTotals
from jamroom.engine.gauges.update import GaugeUpdate
from jamroom.engine.state import State
from jamroom.engine.text.wording import named

TICKS = 16


class TrappedTension(Detector):
    kind = "trapped_tension"
    advice = "Add a voice that can break the tie, or a rule by which one side stands down."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._over: list[Finding] = []
        self._spell: list[GaugeUpdate] = []  # the changes in the first TICKS ticks of high strain

    def read(self, batch: Batch) -> None:
        for beat in batch.beats:
            if _strained(beat):
                if not self._spell or beat.tick < self._spell[0].tick + TICKS:
                    self._spell.append(beat)
            elif self._spell:
                if len(self._over) < MOST_OF_A_KIND - 1:
                    self._over += self._judged(beat.tick - 1)
                self._spell = []

    def _judged(self, last: int) -> list[Finding]:
        first = self._spell[0].tick
        if last - first + 1 < TICKS:
            return []
        changes, beats = {beat.tick: beat for beat in self._spell}, [self._spell[0]]
        for tick in range(first + 1, first + TICKS):
            beats.append(changes.get(tick) or replace(beats[-1], shifts=()))
        harmony, who = GaugeTotals(beats), dict.fromkeys(voice for beat in beats for voice in beat.stances)
        if harmony.resolution_rate >= LOW_RESOLUTION:
            return []
        detail = (
            f"{named(who)} stay split for {last - first + 1:,} ticks. Over the first {TICKS}, strain is "
            f"{harmony.strain:.2f} and {harmony.resolution_rate:.0%} of the conflict is resolved."
        )
        return [self.found(first, last, who, detail, first + TICKS - 1)]

    def findings(self) -> Iterable[Finding]:
        if not self._spell:
            return self._over
        now = self.state.copy()
        now.close_tick()
        return self._over + self._judged(now.tick if _strained(now.recent[-1]) else now.tick - 1)


def _strained(beat: GaugeUpdate) -> bool:
    return beat.conflicting > HIGH_STRAIN * beat.could_conflict
