"""Running a plan, and `jamroom.bench`."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from operator import add
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.experiments.bench.plan import BenchPlan, plan_for
from jamroom.rooms.roomfile.loader import Options, read_room
from jamroom.rooms.seats.function import Answerer, reference_to
from jamroom.rooms.seats.master import Master
from jamroom.rooms.seats.own import OwnFunctions
from jamroom.rooms.seats.rule import Rule

if TYPE_CHECKING:
    from jamroom.rooms.experiments.bench.chunks import Runner
    from jamroom.rooms.experiments.bench.results import Bench
    from jamroom.rooms.experiments.bench.totals import VariantTotals
    from jamroom.rooms.seats.scorer import ScoreFunction

LIVE_JOBS = 4
MOST_JOBS = 256
ROOMS_A_PROCESS = 100  # fewer are played sooner than a process starts


def jobs_for(plan: BenchPlan, jobs: int | None) -> int:
    from jamroom.rooms.experiments.workers import cores

    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise BadInput(f"--jobs {jobs}: give a number from 1 to {MOST_JOBS}.")
    played = plan.rooms * sum(bool(plan.cases) or not variant.kernel for variant in plan.variants)
    usual = LIVE_JOBS if plan.live else max(1, min(cores(), played // ROOMS_A_PROCESS))
    return min(len(plan.seeds), jobs or usual)


def run_plan(
    plan: BenchPlan, jobs: int | None = None, scheduler: str | None = None,
    on_progress: Callable[[float], None] = lambda done: None, runner: "Runner | None" = None,
    measure: str | None = None,
) -> "Bench":  # fmt: skip
    """A `measure` that the rooms do not have is refused as soon as the first of them show it."""
    # NumPy is slow to import, and `import jamroom` should not pay for it.
    from jamroom.rooms.experiments import workers
    from jamroom.rooms.experiments.bench.chunks import Runner, chunks_of, run_in_worker
    from jamroom.rooms.experiments.bench.measures import measure_named
    from jamroom.rooms.experiments.bench.results import bench_of

    runner, jobs = runner or Runner(), jobs_for(plan, jobs)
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


def bench(
    room: str | PathLike[str],
    *others: str | PathLike[str],
    rooms: int | None = None,
    arms: Sequence[str] = (),
    seed: int | None = None,
    ticks: int | None = None,
    settings: Mapping[str, object] | None = None,
    agents: Mapping[str, Answerer] | None = None,
    speaker: Rule | str | None = None,
    master: Master | str | None = None,
    cases: str | PathLike[str] | None = None,
    repeats: int = 1,
    score: "ScoreFunction | None" = None,
    save_runs: str | PathLike[str] | None = None,
    engine: str | None = None,
    jobs: int | None = None,
    trust: bool = False,
) -> "Bench":
    """Run many seeded rooms under each arm, as `jamroom bench` does. The other arguments are as for `load`."""
    from jamroom.rooms.experiments.bench.chunks import Runner

    own = OwnFunctions(agents or {}, speaker, master)
    settings = {**(settings or {}), "score": reference_to(score, "score")} if score else settings
    options = Options(seed=seed, ticks=ticks, settings=own.under(settings), cases=str(cases) if cases else None)
    plan = plan_for(
        [read_room(each) for each in (room, *others)], options, arms=[arms] if isinstance(arms, str) else arms,
        rooms=rooms, repeats=repeats, engine=engine, save_runs=Path(save_runs) if save_runs else None, own=own,
    )  # fmt: skip
    for variant in plan.variants:
        own.check(variant.file.label, variant.header, trust)
    # The caller's own functions need not be safe on several threads, so they get more than one only if asked.
    result = run_plan(plan, 1 if (own or score) and jobs is None else jobs, runner=Runner(own, score))
    if any(arm.unscored for arm in result.arms.values()):
        warnings.warn(result.notices[-1], RuntimeWarning, stacklevel=2)
    return result
