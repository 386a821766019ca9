"""The unit of work: every variant on one run of seeds. It is the same in a process, a thread or a cluster."""

from collections.abc import Callable, Iterable, Iterator
from pkgutil import resolve_name
from threading import Lock
from time import perf_counter

from msgspec.structs import replace

from jamroom.engine.core.events import Exchange, StopReason
from jamroom.engine.log.header import Header
from jamroom.engine.log.log import Log
from jamroom.engine.scoring.bench_rules import Score
from jamroom.engine.scoring.outcomes import Outcomes
from jamroom.rooms.experiments.bench.plan import BenchPlan, Variant
from jamroom.rooms.experiments.bench.totals import VariantTotals
from jamroom.rooms.roomfile.controls import control_room
from jamroom.rooms.run.room import Room
from jamroom.rooms.seats.own import OwnFunctions
from jamroom.rooms.seats.seat import Seat

KERNEL_CELLS = 80_000  # members times rooms; about as much as stays in the processor's cache
PLAYED_ROOMS = 60

Case = int | None
Run = Callable[[Case, int], Log]  # given a case and a seed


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
    played = sum(not variant.kernel for variant in plan.variants)
    members = max(len(variant.header.room.agents) for variant in plan.variants)
    size = 1 if plan.live else max(1, PLAYED_ROOMS // played) if played else KERNEL_CELLS // members
    for start in range(plan.seeds.start, plan.seeds.stop, size):
        yield range(start, min(start + size, plan.seeds.stop))


def run_chunk(plan: BenchPlan, seeds: range, runner: Runner | None = None) -> list[VariantTotals]:
    runner = runner or Runner()

    def timed(variant: Variant) -> tuple[Outcomes, float]:
        if runner.cancelled:
            raise Cancelled
        run = resolve_name(variant.kernel) if variant.kernel else None
        start = perf_counter()
        outcomes = run(variant.header.room, seeds) if run else _played(plan, variant, seeds, runner)
        return outcomes, perf_counter() - start

    baseline = timed(plan.variants[plan.baseline])
    results = (baseline if index == plan.baseline else timed(variant) for index, variant in enumerate(plan.variants))
    return [VariantTotals.of(outcomes, baseline[0], seeds, seconds) for outcomes, seconds in results]


def play_all(run: Run, score: Callable[[Log], Score], samples: Iterable[tuple[Case, int]]) -> Outcomes:
    """Play and score each case and seed. `run` may open a room, fork a log, or do anything else that gives a log."""
    stops: list[StopReason] = []
    scores: list[Score] = []
    for case, seed in samples:
        log = run(case, seed)
        stops.append(log.head.stop.reason if log.head.stop else "interrupted")
        scores.append(score(log))
    return Outcomes.of(stops, scores)


def _played(plan: BenchPlan, variant: Variant, seeds: range, runner: Runner) -> Outcomes:
    header = variant.header
    live, rules = bool(runner.own or header.room.live_seats()), plan.rules

    def run(case: Case, seed: int) -> Log:
        spec = replace(header.room, seed=seed)
        spec = control_room(spec, variant.arm) if variant.is_control else spec
        return runner.play(replace(header, room=spec), rules.needs_gauges, live).log

    def score(log: Log) -> Score:
        scored = rules.score(log.summary)
        if not live:
            return scored
        failed = [event for event in log.events if type(event) is Exchange and event.error]
        if failed:
            runner.last_failure = f"{failed[-1].seat}, on seed {log.head.spec.seed}: {failed[-1].error}"
        return replace(scored, measures={**scored.measures, "failed_calls": len(failed)})

    return play_all(run, score, ((None, seed) for seed in seeds))
