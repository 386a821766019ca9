"""Strain stays high, and little of the conflict is resolved."""

from collections.abc import Iterable

from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.harmony import HIGH_STRAIN, LOW_RESOLUTION, Stances, harmony_over
from jamroom.engine.state import State
from jamroom.engine.text.wording import named

TICKS = 16


class TrappedTension(Detector):
    kind = "trapped_tension"
    advice = "Add a voice that can break the tie, or a rule by which one side stands down."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._over: list[Finding] = []
        self._spell: list[tuple[int, Stances]] = []  # the changes in the first TICKS ticks of high strain

    def read(self, batch: Batch) -> None:
        for tick, stances in batch.stances:
            if _strained(stances):
                if not self._spell or tick < self._spell[0][0] + TICKS:
                    self._spell.append((tick, stances))
            elif self._spell:
                if len(self._over) < MOST_OF_A_KIND - 1:
                    self._over += self._judged(tick - 1)
                self._spell = []

    def _judged(self, last: int) -> list[Finding]:
        first = self._spell[0][0]
        if last - first + 1 < TICKS:
            return []
        changes, held = dict(self._spell), self._spell[0][1]
        ticks = [held := changes.get(tick, held) for tick in range(first, first + TICKS)]
        harmony, who = harmony_over(ticks, 0), dict.fromkeys(voice for stances in ticks for voice in stances)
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


def _strained(stances: Stances) -> bool:
    votes = len(stances)
    approving = (votes + sum(stances.values())) // 2
    return approving * (votes - approving) > HIGH_STRAIN * (votes * votes // 4)
