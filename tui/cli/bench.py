"""The commands that run many rooms."""

from pathlib import Path
from typing import Annotated, Any

from msgspec.structs import replace
from typer import Argument, Exit, Option

from jamroom.engine.core.errors import BadInput
from jamroom.engine.text.wording import counted
from jamroom.rooms.experiments.bench.experiment import jobs_for, run_plan
from jamroom.rooms.experiments.bench.figure import write_figure
from jamroom.rooms.experiments.bench.measures import grid_of, headline_of, measure_named, measures_of
from jamroom.rooms.experiments.bench.plan import BenchPlan, plan_for
from jamroom.rooms.experiments.bench.results import Bench, sweep_of, write_table
from jamroom.rooms.experiments.bench.saved_runs import default_folder, make_folder
from jamroom.rooms.io.outputs import refuse_to_overwrite
from jamroom.rooms.roomfile.loader import inputs_of, read_room
from jamroom.rooms.roomfile.settings import parse_grid
from jamroom.tui.cli import options as o
from jamroom.tui.cli.terminal import complain, emit_json, get_consent, progress_bar
from jamroom.tui.reports.bench import BenchReport
from jamroom.tui.reports.printing import emit, width
from jamroom.tui.text.colours import PRINTED

WIDEST_PIPED = 120

RoomFiles = Annotated[
    list[str], Argument(metavar="ROOM...", help="A built-in room or a room file; several are compared.")
]
Rooms = Annotated[
    int | None,
    Option(metavar="N", help="Rooms for each arm, or the first N cases.  [default: 20000 batch, 200 tick, 5 live]"),
]
Repeats = Annotated[int, Option(metavar="N", help="How often to play each case.")]
SaveRuns = Annotated[
    Path | None, Option(metavar="FOLDER", help="Keep every transcript here, and reuse those that are there.")
]
Arms = Annotated[list[str] | None, Option("--arm", metavar="NAME", help="Run only this arm. May repeat.")]
Engine = Annotated[str | None, Option(metavar="batch|tick", help="By default, batch wherever it can run.")]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Processes, or live rooms at a time.  [default: all cores; 4 live]")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Against = Annotated[str | None, Option(metavar="NAME", help="The row that the others are compared with.")]
Plot = Annotated[Path | None, Option(metavar="FILE.svg", help="Also draw a figure, with intervals.", readable=False)]
Measure = Annotated[str | None, Option(metavar="NAME", help="What to chart.  [default: the measure that differs]")]
Vary = Annotated[list[str], Option(metavar="KEY=A,B,C", help="A setting and its values. Repeat it for a grid.")]


def bench(
    room: RoomFiles, rooms: Rooms = None, arm: Arms = None, cases: o.Cases = None, repeats: Repeats = 1,
    engine: Engine = None, against: Against = None, jobs: Jobs = None, scheduler: Scheduler = None,
    json: o.Json = False, csv: o.Csv = None, save_runs: SaveRuns = None, force: o.Force = False,
    plot: Plot = None, measure: Measure = None, seed: o.Seed = None, ticks: o.Ticks = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, trust: o.Trust = False,
    vary: Annotated[list[str] | None, Option(hidden=True)] = None,
) -> None:  # fmt: skip
    options = o.room_options(seed, ticks, None, settings, model, base_url, cases)
    plan = plan_for(
        [read_room(each) for each in room], options, arms=arm or (), rooms=rooms, repeats=repeats, engine=engine,
        grid=parse_grid(vary or []), against=against, save_runs=save_runs,
    )  # fmt: skip
    _check_outputs(plan, csv, plot, force)
    result = _run(plan, jobs, scheduler, measure, trust)
    grid = grid_of(plan, result)
    measure = _measure_to_chart(result, measure, bool(grid.values))
    try:  # the figures are printed first, so that a file that cannot be written does not lose them
        if json:
            emit_json(sweep_of(plan, result) if vary else result)
        else:
            report = BenchReport(result, PRINTED, min(width(), WIDEST_PIPED), measure, grid)
            emit([*report.figures(), *report.wrong_rooms()])
    finally:  # nor does a pipe that closes early lose the files
        if csv:
            write_table(plan, result, csv, force)
        if plot:
            write_figure(result, grid, measure, plot, force)
    if failed := sum(arm.stops.get("failed", 0) for arm in result.arms.values()):
        complain(f"{failed:,} of the rooms stopped as failed. Watch one to see why.")
    # A control ends after one call for each seat, which may be too few for its room to stop as failed.
    dead = [name for name, arm in result.arms.items() if arm.measures.get("failed_calls", 0) >= arm.turns > 0]
    if dead and not failed:
        complain(f"no call was answered in {', '.join(dead)}.")
    if failed or dead or any(arm.unscored for arm in result.arms.values()):
        raise Exit(1)


def sweep(
    room: o.Room, vary: Vary, rooms: Rooms = None, arm: Arms = None, cases: o.Cases = None, repeats: Repeats = 1,
    engine: Engine = None, against: Against = None, jobs: Jobs = None, scheduler: Scheduler = None,
    json: o.Json = False, csv: o.Csv = None, save_runs: SaveRuns = None, force: o.Force = False,
    plot: Plot = None, measure: Measure = None, seed: o.Seed = None, ticks: o.Ticks = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, trust: o.Trust = False,
) -> None:  # fmt: skip
    arguments: dict[str, Any] = {**locals(), "room": [room]}
    bench(**arguments)


def _check_outputs(plan: BenchPlan, csv: Path | None, plot: Path | None, force: bool) -> None:
    if plot and plot.suffix.lower() != ".svg":
        raise BadInput(f"--plot {plot}: the figure is SVG, so end its name in .svg.")
    if plot and csv and plot.resolve() == csv.resolve():
        raise BadInput(f"--csv and --plot both name {plot}. Give each its own file.")
    inputs = {path for variant in plan.variants for path in inputs_of(variant.file.label, variant.header)}
    for path in (csv, plot):
        refuse_to_overwrite(path, force, inputs)


def _run(plan: BenchPlan, jobs: int | None, scheduler: str | None, measure: str | None, trust: bool) -> Bench:
    at_once = jobs_for(plan, jobs)
    for notice in plan.notices:
        complain(notice)
    may_cost = any(variant.has_live_agents for variant in plan.live)  # a tool or a rule alone calls no model
    if may_cost:
        calls, rooms = counted(plan.most_calls, "call"), counted(plan.rooms * len(plan.live), "live room")
        agents = [agent for variant in plan.live for agent in variant.header.room.agents]
        has_more = any(agent.tools or agent.asks or agent.memory == "summary" for agent in agents)
        aside = "retries, tools and summaries" if has_more else "retries"
        complain(f"this may take up to {calls}, {aside} aside: {rooms}, {at_once} at a time.")
    headers = [variant.header for variant in plan.variants if not variant.is_formula]
    get_consent(headers, plan.variants[0].change.options, trust)
    if plan.save_runs is None and may_cost:
        plan = replace(plan, save_runs=default_folder(plan.variants[0].file.label))
        complain(f"the runs are kept in {plan.save_runs}. If this stops early, the same command goes on from there.")
    if plan.save_runs:
        make_folder(plan.save_runs)
    try:
        with progress_bar("Running") as report:
            result = run_plan(plan, jobs, scheduler, report, measure=measure)
    except KeyboardInterrupt:
        complain(
            f"stopped. The finished runs are kept in {plan.save_runs}, and the same command goes on from there."
            if plan.save_runs
            else "stopped, and nothing was kept. With --save-runs FOLDER, a second start goes on from the first."
        )
        raise
    for notice in result.notices[len(plan.notices) :]:
        complain(notice)
    return result


def _measure_to_chart(result: Bench, asked: str | None, is_a_sweep: bool) -> str:
    if asked:
        try:
            return measure_named(asked, measures_of(result))
        except BadInput as error:  # a scorer's measures are known only now, and a wrong name must not lose them
            complain(str(error))
    return headline_of(result, is_a_sweep)
