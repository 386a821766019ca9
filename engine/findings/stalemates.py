"""Findings read from the gauges: a split that lasts, and a room in which nobody takes a side."""

from collections.abc import Iterable
from operator import itemgetter

from msgspec.structs import replace

from jamroom.engine.core.asking import OUT_OF_TURN
from jamroom.engine.core.events import Event, Floor, StageOpened
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Episode, Finding
from jamroom.engine.gauges.relations import GaugeUpdate
from jamroom.engine.gauges.totals import HIGH_STRAIN, LOW_RESOLUTION, GaugeTotals
from jamroom.engine.state import State
from jamroom.engine.text.wording import named

TICKS = 16  # of high strain
FEWEST_STATEMENTS = 6  # in those ticks, where stances are read from free text

TURNS = 12  # without a stance


class TrappedTension(Detector):
    kind = "trapped_tension"
    advice = "Add a voice that can break the tie, or a rule by which one side stands down."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._closed: list[Finding] = []
        self._strained: list[GaugeUpdate] = []  # the changes in the first TICKS ticks of high strain
        self._conflicts: dict[tuple[str, str], None] = {}  # the pairs now in conflict
        self._parties: list[str] = []  # those in conflict when the strain rose

    def read(self, batch: Batch) -> None:
        for update in batch.gauge_updates:
            for shift in update.shifts:
                if shift.kind == "conflict":
                    self._conflicts[shift.who, shift.whom] = None
                elif shift.kind in ("resolved", "dissipated"):
                    self._conflicts.pop((shift.who, shift.whom), None)
                    self._conflicts.pop((shift.whom, shift.who), None)
            if _is_strained(update):
                if not self._strained:
                    self._parties = [who for pair in self._conflicts for who in pair]
                if not self._strained or update.tick < self._strained[0].tick + TICKS:
                    self._strained.append(update)
            elif self._strained:
                if len(self._closed) < MOST_OF_A_KIND - 1:
                    self._closed += self._finding_until(update.tick - 1)
                self._strained = []

    def _finding_until(self, last: int) -> list[Finding]:
        first = self._strained[0].tick
        if last - first + 1 < TICKS:
            return []
        changes, updates = {update.tick: update for update in self._strained}, [self._strained[0]]
        for tick in range(first + 1, first + TICKS):
            updates.append(changes.get(tick) or replace(updates[-1], shifts=()))
        harmony, agents = GaugeTotals(updates), self.state.roster.agents
        voices = [voice for update in updates for voice in update.stances]
        if not any(update.free_text for update in self._strained):
            voices += self._parties
        elif sum(update.sided for update in self._strained) < FEWEST_STATEMENTS:
            return []
        who = dict.fromkeys(voice for voice in voices if voice in agents)
        if len(who) < 2 or harmony.resolution_rate >= LOW_RESOLUTION:
            return []
        detail = (
            f"{named(who)} disagree for {last - first + 1:,} ticks. Over the first {TICKS}, strain is "
            f"{harmony.strain:.2f} and {harmony.resolution_rate:.0%} of the conflict is resolved."
        )
        return [self.found(first, last, who, detail, first + TICKS - 1)]

    def findings(self) -> Iterable[Finding]:
        if not self._strained:
            return self._closed
        now = self.state.copy()
        now.close_tick()
        return self._closed + self._finding_until(now.tick if _is_strained(now.recent[-1]) else now.tick - 1)


def _is_strained(update: GaugeUpdate) -> bool:
    return update.conflicting > HIGH_STRAIN * update.could_conflict


class Avoidance(Detector):
    kind = "avoidance"
    advice = "Ask for a yes or a no, or give one voice a leaning, so that the others have something to answer."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._closed: list[Finding] = []
        self._abstaining = True
        self._floor: Floor | None = None
        self._turns = Episode()  # since anyone took a side

    def read(self, batch: Batch) -> None:
        # In free text, a turn that states no stance is not an abstention.
        stages = self.state.stages
        if all(stage.estimates_stances for stage in stages):
            return
        turns = [(e.tick, e) for e in batch.events if type(e) is Floor and e.reason not in OUT_OF_TURN]
        breaks = [(e.tick, e) for e in (*batch.tools, *(e for e in batch.others if type(e) is StageOpened))]
        stances = [(update.tick, update.stances) for update in batch.gauge_updates]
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
            self._turns.add(floor.tick, floor.agent, enough=TURNS)

    def _close(self, tick: int) -> None:
        turns = self._turns
        if turns.count and turns.last == tick:  # the turn on which someone took a side
            turns.count, turns.last = turns.count - 1, tick - 1
        if len(self._closed) < MOST_OF_A_KIND - 1:
            self._closed += self._open()
        self._abstaining, self._turns = False, Episode()

    def _open(self) -> list[Finding]:
        detail = f"Nobody is for or against anything for {self._turns.count:,} turns."
        return [self.found_in(self._turns, detail)] if self._turns.count >= TURNS else []

    def findings(self) -> Iterable[Finding]:
        return self._closed + self._open()
