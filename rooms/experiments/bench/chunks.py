"""The unit of work: every entrant on one run of seeds. It is the same in a process, a thread or a cluster."""

from collections.abc import Iterator
from pkgutil import resolve_name
from threading import Lock
from time import perf_counter

from msgspec.structs import replace

from jamroom.engine.core.events import Exchange, StopReason
from jamroom.engine.log.header import Header
from jamroom.engine.scoring.bench_rules import Score
from jamroom.engine.scoring.outcomes import Outcomes
from jamroom.rooms.experiments.bench.plan import BenchPlan, Variant
from jamroom.rooms.experiments.bench.totals import VariantTotals
from jamroom.rooms.run.room import Room
from jamroom.rooms.seats.own import OwnFunctions
from jamroom.rooms.seats.seat import Seat

KERNEL_CELLS = 80_000  # members times rooms; about as much as stays in the processor's cache
PLAYED_ROOMS = 60


class Cancelled(Exception):
    pass


class Runner:
    """Opens each room's seats, and can end every room in play from another thread."""

    def __init__(self, own: OwnFunctions | None = None) -> None:
        self.own = own or OwnFunctions()
        self.cancelled = False
        self.last_failure = ""  # of a live seat
        self._in_play: set[Seat] = set()
        self._lock = Lock()

    def play(self, header: Header, measured: bool = True, live: bool = True) -> Room:
        seats = self.own.seats(header) if live else {}
        with self._lock:
            self._in_play.update(seats.values())
        room = Room.open(header, seats, measured=measured)
        try:
            while room.can_go_on:
                if self.cancelled:
                    raise Cancelled
                room.run(ticks=1 if seats else 100)
        finally:
            room.close()
            with self._lock:
                self._in_play.difference_update(seats.values())
        return room

    def cancel(self) -> None:
        self.cancelled = True
        with self._lock:
            seats = list(self._in_play)
        for seat in seats:
            seat.close()


def chunks_of(plan: BenchPlan) -> Iterator[range]:
    """Their size depends on the plan alone, so sums are added in the same order however the work is spread."""
    played = sum(not entrant.kernel for entrant in plan.entrants)
    members = max(len(entrant.header.room.agents) for entrant in plan.entrants)
    size = 1 if plan.live else max(1, PLAYED_ROOMS // played) if played else KERNEL_CELLS // members
    for start in range(plan.seeds.start, plan.seeds.stop, size):
        yield range(start, min(start + size, plan.seeds.stop))


def run_chunk(plan: BenchPlan, seeds: range, runner: Runner | None = None) -> list[VariantTotals]:
    runner = runner or Runner()

    def timed(entrant: Variant) -> tuple[Outcomes, float]:
        if runner.cancelled:
            raise Cancelled
        run = resolve_name(entrant.kernel) if entrant.kernel else None
        start = perf_counter()
        outcomes = run(entrant.header.room, seeds) if run else _played(plan, entrant.header, seeds, runner)
        return outcomes, perf_counter() - start

    baseline = timed(plan.entrants[plan.baseline])
    results = (baseline if index == plan.baseline else timed(entrant) for index, entrant in enumerate(plan.entrants))
    return [VariantTotals.of(outcomes, baseline[0], seeds, seconds) for outcomes, seconds in results]


def _played(plan: BenchPlan, header: Header, seeds: range, runner: Runner) -> Outcomes:
    live, trial = bool(runner.own or header.room.live_seats()), plan.trial
    stops: list[StopReason] = []
    scores: list[Score] = []
    for seed in seeds:
        log = runner.play(replace(header, room=replace(header.room, seed=seed)), trial.reads_harmony, live).log
        summary = log.summary
        assert summary.stop is not None
        stops.append(summary.stop.reason)
        score = trial.score(summary)
        if live:
            failed = sum(seat.failures for seat in summary.usage.values())
            for call in (event for event in log.events if failed and type(event) is Exchange and event.error):
                runner.last_failure = f"{call.seat}, on seed {seed}: {call.error}"
            score = replace(score, measures={**score.measures, "failed_calls": failed})
        scores.append(score)
    return Outcomes.of(stops, scores)
