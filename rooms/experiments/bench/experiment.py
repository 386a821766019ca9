"""Running a plan, here or on workers."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from operator import add
from uuid import uuid4

from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.experiments import workers
from jamroom.rooms.experiments.bench.chunks import BenchRunner, chunks_of, run_in_worker
from jamroom.rooms.experiments.bench.measures import measure_named
from jamroom.rooms.experiments.bench.plan import BenchPlan
from jamroom.rooms.experiments.bench.results import Bench, bench_of
from jamroom.rooms.experiments.bench.totals import VariantTotals

LIVE_JOBS = 4
MOST_JOBS = 256
ROOMS_A_PROCESS = 100  # fewer are played sooner than a process starts


def jobs_for(plan: BenchPlan, jobs: int | None) -> int:
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise BadInput(f"--jobs {jobs}: give a number from 1 to {MOST_JOBS}.")
    played = plan.rooms * plan.one_by_one
    usual = LIVE_JOBS if plan.live else max(1, min(workers.cores(), played // ROOMS_A_PROCESS))
    return min(len(plan.seeds), jobs or usual)


def run_plan(
    plan: BenchPlan, jobs: int | None = None, scheduler: str | None = None,
    on_progress: Callable[[float], None] = lambda done: None, runner: BenchRunner | None = None,
    measure: str | None = None,
) -> Bench:  # fmt: skip
    """A `measure` that the rooms do not have is refused as soon as the first of them show it."""
    runner, jobs = runner or BenchRunner(), jobs_for(plan, jobs)
    if scheduler and plan.live:
        raise BadInput("live rooms run on this machine only, where their keys and programs are. Drop --scheduler.")
    if scheduler and plan.save_runs:
        raise BadInput("a cluster's workers cannot save runs on this machine. Drop --scheduler or --save-runs.")
    if any(each.header.room.score or each.header.room.live_seats() for each in plan.variants):
        measure = None  # the user's code may give a measure in only some rooms
    totals: list[VariantTotals] = []
    with ExitStack() as stack:
        stack.callback(runner.scorer.close)
        here, anywhere = partial(runner.run_chunk, plan), partial(run_in_worker, uuid4().hex, replace(plan, cases=()))
        if scheduler:
            results = workers.in_order(stack.enter_context(workers.cluster(scheduler)), anywhere, chunks_of(plan))
        elif jobs == 1:
            results = (here(chunk) for chunk in chunks_of(plan))
        elif plan.live or runner.own or runner.scorer.function:
            results = workers.in_order(stack.enter_context(workers.threads(jobs, runner.cancel)), here, chunks_of(plan))
        else:
            results = workers.in_order(stack.enter_context(workers.processes(jobs)), anywhere, chunks_of(plan))
        for chunk in stack.enter_context(closing(results)):
            if measure is not None and not totals:
                measure_named(measure, dict.fromkeys(name for total in chunk for name in total.sums))
            totals = list(map(add, totals, chunk)) if totals else chunk
            on_progress(totals[0].stops.total() / plan.rooms)
    return bench_of(plan, totals)
