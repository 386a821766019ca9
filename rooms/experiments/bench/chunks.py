"""The unit of work: every variant on a few seeds or cases. It is the same in a process, a thread or a cluster."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import starmap
from pathlib import Path
from pkgutil import resolve_name
from threading import Lock
from time import perf_counter

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.events import Exchange, Scored, StopReason
from jamroom.engine.log.header import Header
from jamroom.engine.log.log import Log
from jamroom.engine.scoring.bench_rules import Score
from jamroom.engine.scoring.outcomes import Outcomes
from jamroom.rooms.experiments.bench.plan import BenchPlan
from jamroom.rooms.experiments.bench.saved_runs import finished_run, make_folder, path_of_run
from jamroom.rooms.experiments.bench.totals import VariantTotals
from jamroom.rooms.experiments.bench.variants import FilledRooms, Variant
from jamroom.rooms.roomfile.cases import Case
from jamroom.rooms.run.room import Room
from jamroom.rooms.seats.scorer import ScoreFunction, Scorer
from jamroom.rooms.seats.seat import Seat
from jamroom.rooms.seats.seating import OwnFunctions

KERNEL_CELLS = 80_000  # members times rooms; about as much as stays in the processor's cache
PLAYED_ROOMS = 60


class Cancelled(Exception):
    pass


class Chunk(Struct, frozen=True):
    """It carries its own cases, so a worker needs neither the file nor the other rows."""

    seeds: range
    cases: tuple[Case, ...] = ()
    repeats: tuple[int, ...] = (0,)  # what each repeat adds to a case's seed

    def samples(self) -> Iterator[tuple[Case | None, int]]:
        for index, seed in enumerate(self.seeds):
            yield from ((self.cases[index] if self.cases else None, seed + step) for step in self.repeats)


def chunks_of(plan: BenchPlan) -> Iterator[Chunk]:
    """Their size depends on the plan alone, so sums are added in the same order however the work is spread."""
    played = plan.repeats * plan.one_by_one
    members = max(len(variant.header.room.agents) for variant in plan.variants)
    size = 1 if plan.live else max(1, PLAYED_ROOMS // played) if played else KERNEL_CELLS // members
    repeats = tuple(repeat * len(plan.cases) for repeat in range(plan.repeats))
    for start in range(0, len(plan.seeds), size):
        seeds = plan.seeds[start : start + size]
        yield Chunk(seeds, plan.cases[start : start + len(seeds)], repeats)


def play_all(
    run: Callable[[Case | None, int], Log], score: Callable[[Log], Score], samples: Iterable[tuple[Case | None, int]]
) -> Outcomes:
    """Bench anything that makes a log from a case and a seed."""
    stops: list[StopReason] = []
    scores: list[Score] = []
    for log in starmap(run, samples):
        stops.append(log.head.stop.reason if log.head.stop else "interrupted")
        scores.append(score(log))
    return Outcomes.of(stops, scores)


class BenchRunner:
    """Plays and scores rooms. It can end every room in play from another thread."""

    def __init__(self, own: OwnFunctions | None = None, score: ScoreFunction | None = None) -> None:
        self.own = own or OwnFunctions()
        self.scorer = Scorer(score)
        self.cancelled = False
        self._in_play: set[Seat] = set()
        self._lock = Lock()

    def run_chunk(self, plan: BenchPlan, chunk: Chunk) -> list[VariantTotals]:
        filled: FilledRooms = {}

        def timed(variant: Variant) -> tuple[Outcomes, float, int]:
            if self.cancelled:
                raise Cancelled
            kernel, start = resolve_name(variant.kernel) if variant.kernel else None, perf_counter()
            reused: list[Path] = []
            if kernel is None:
                outcomes = play_all(
                    lambda case, seed: self._run(
                        variant, variant.header_for(case, seed, filled), plan.save_runs, reused
                    ),
                    lambda log: self._score(variant, log),
                    chunk.samples(),
                )
            elif chunk.cases:
                rooms = (variant.header_for(case, seed, filled).room for case, seed in chunk.samples())
                outcomes = Outcomes.joined([kernel(room, range(room.seed, room.seed + 1)) for room in rooms])
            else:
                outcomes = kernel(variant.header.room, chunk.seeds)
            return outcomes, perf_counter() - start, len(reused)

        baseline = timed(plan.variants[plan.baseline])
        results = (baseline if index == plan.baseline else timed(each) for index, each in enumerate(plan.variants))
        seeds = [seed for _, seed in chunk.samples()] if chunk.cases else chunk.seeds
        return [
            VariantTotals.of(own, baseline[0], seeds, len(chunk.repeats), seconds, reused)
            for own, seconds, reused in results
        ]

    def _run(self, variant: Variant, header: Header, folder: Path | None, reused: list[Path]) -> Log:
        path = folder and path_of_run(folder, variant.name, header)
        # Nothing says whether the caller's own functions are those that played a saved run.
        if path and not self.own and (log := finished_run(path)):
            reused.append(path)
            # It is scored afresh, since the scorer may have been mended.
            log = Log.of(replace(log.header, room=header.room), (e for e in log.events if type(e) is not Scored))
            if header.room.score:
                log.append(self.scorer.score(log))
            return log
        return self.play(header, variant.rules.needs_gauges or bool(self.scorer.function), path).log

    def play(self, header: Header, measured: bool = True, path: Path | None = None) -> Room:
        seats = self.own.seats(header, self.scorer)
        with self._lock:
            self._in_play.update(seats.values())
        room = Room.open(header, seats, measured=measured)
        try:
            if path:
                make_folder(path.parent)
                room.save(path, force=True)
            while room.can_go_on:
                if self.cancelled:
                    raise Cancelled
                room.run(ticks=1 if seats else 100)
        finally:
            room.close()
            with self._lock:
                self._in_play.difference_update(seats.values())
        if room.writer and room.writer.failure:
            raise room.writer.failure
        return room

    def _score(self, variant: Variant, log: Log) -> Score:
        spec, summary = log.head.spec, log.summary
        score = variant.rules.score(summary)
        if spec.has_master:  # what it returned is in its stage's result, beside the chat's own figures
            ours = ("turns", "correct") if spec.question else ("turns",)
            for result in (stage["result"] for stage in summary.result["stages"] if stage["protocol"] == "chat"):
                score = score.with_values({name: value for name, value in result.items() if name not in ours})
        run = f"seed {spec.seed}" if spec.case_number is None else f"case {spec.case_number}, seed {spec.seed}"
        if spec.live_seats() or self.own:
            failed = [event for event in log.events if type(event) is Exchange and event.error]
            score = replace(
                score.with_values({"failed_calls": len(failed)}),
                tokens=log.head.tokens,
                call_error=f"{failed[-1].seat}, on {run}: {failed[-1].error}" if failed else "",
            )
        if summary.score and summary.score.error:
            return replace(score, correct=None, scorer_error=f"{run}: {summary.score.error}")
        return score.with_values(summary.score.values) if summary.score else score

    def cancel(self) -> None:
        self.cancelled = True
        with self._lock:
            seats = list(self._in_play)
        for seat in seats:
            seat.close()
        self.scorer.close()


def run_in_worker(bench_id: str, plan: BenchPlan, chunk: Chunk) -> list[VariantTotals]:
    return _worker_runner(bench_id).run_chunk(plan, chunk)


@lru_cache(maxsize=1)
def _worker_runner(bench_id: str) -> BenchRunner:
    """A worker keeps its scorer's process for all the chunks of one bench. It ends when it is dropped."""
    return BenchRunner()
