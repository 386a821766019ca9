"""Everyone abstains, and nobody is at work."""

from collections.abc import Iterable
from operator import itemgetter

from jamroom.engine.core.events import Event, Floor, StageOpened
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.state import State

TURNS = 12


class Avoidance(Detector):
    kind = "avoidance"
    advice = "Ask for a yes or a no, or give one voice a leaning, so that the others have something to answer."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._over: list[Finding] = []
        self._abstaining = True
        self._floor: Floor | None = None
        self._turns = self._first = self._last = self._noticed = 0
        self._who: dict[str, None] = {}

    def read(self, batch: Batch) -> None:
        # Where stances are only guessed from the words, having none is no signal, and not an abstention.
        stages = self.state.stages
        if all(stage.estimates_stances for stage in stages):
            return
        turns = [(e.tick, e) for e in batch.events if type(e) is Floor and e.reason != "cue"]
        breaks = [(e.tick, e) for e in (*batch.tools, *(e for e in batch.others if type(e) is StageOpened))]
        stances = [(beat.tick, beat.stances) for beat in batch.beats]
        # The sort is stable, so a tick's turn comes before the stances with which that tick ends.
        for tick, step in sorted([*turns, *breaks, *stances], key=itemgetter(0)):
            if isinstance(step, Floor):
                if not next(stage for stage in reversed(stages) if stage.first <= tick).estimates_stances:
                    self._floor = step
                    self._count(step)
            elif isinstance(step, Event):
                abstaining = self._abstaining
                self._close(tick)
                self._abstaining = abstaining
            elif step:
                self._close(tick)
            elif not self._abstaining:
                self._abstaining = True
                if self._floor and self._floor.tick == tick:
                    self._count(self._floor)

    def _count(self, floor: Floor) -> None:
        if self._abstaining:
            self._first, self._last = self._first if self._turns else floor.tick, floor.tick
            self._turns += 1
            self._who[floor.agent] = None
            if self._turns == TURNS:
                self._noticed = floor.tick

    def _close(self, tick: int) -> None:
        if self._turns and self._last == tick:  # the turn on which someone took a side
            self._turns, self._last = self._turns - 1, tick - 1
        if len(self._over) < MOST_OF_A_KIND - 1:
            self._over += self._open()
        self._abstaining, self._turns, self._who = False, 0, {}

    def _open(self) -> list[Finding]:
        if self._turns < TURNS:
            return []
        detail = f"Nobody is for or against anything for {self._turns:,} turns."
        return [self.found(self._first, self._last, self._who, detail, self._noticed)]

    def findings(self) -> Iterable[Finding]:
        return self._over + self._open()
