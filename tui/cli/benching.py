"""The commands that run many rooms."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from jamroom.engine.core.errors import BadInput
from jamroom.tui.cli import options as o
from jamroom.tui.cli.terminal import complain, emit_json, get_consent, progress_bar

if TYPE_CHECKING:
    from jamroom.rooms.experiments.bench.plan import BenchPlan
    from jamroom.rooms.experiments.bench.results import Bench
    from jamroom.rooms.roomfile.loader import Options

WIDEST_PIPED = 120

Rooms = Annotated[int | None, Option(metavar="N", help="Rooms for each arm.  [default: 20000 batch, 200 tick, 5 live]")]
Arms = Annotated[list[str] | None, Option("--arm", metavar="NAME", help="Run only this arm. May repeat.")]
Engine = Annotated[str | None, Option(metavar="batch|tick", help="By default, batch wherever it can run.")]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Processes, or live rooms at a time.  [default: all cores; 4 live]")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Against = Annotated[str | None, Option(metavar="NAME", help="The row that the others are compared with.")]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Also write the figures as CSV.", readable=False)]
Plot = Annotated[Path | None, Option(metavar="FILE.svg", help="Also draw a figure, with intervals.", readable=False)]
Measure = Annotated[str | None, Option(metavar="NAME", help="What to chart.  [default: the measure that differs]")]
Vary = Annotated[list[str], Option(metavar="KEY=A,B,C", help="A setting and its values. Repeat it for a grid.")]


@dataclass(frozen=True)
class _Outputs:
    csv: Path | None
    plot: Path | None
    measure: str | None
    force: bool

    def check(self, plan: "BenchPlan") -> None:
        """Before any room is run."""
        from jamroom.rooms.io.outputs import refuse_to_overwrite
        from jamroom.rooms.roomfile.loader import inputs_of

        if self.plot and self.plot.suffix.lower() != ".svg":
            raise BadInput(f"--plot {self.plot}: the figure is SVG, so end its name in .svg.")
        if self.plot and self.csv and self.plot.resolve() == self.csv.resolve():
            raise BadInput(f"--csv and --plot both name {self.plot}. Give each its own file.")
        inputs = inputs_of(plan.room, *(variant.header for variant in plan.variants))
        for path in (self.csv, self.plot):
            refuse_to_overwrite(path, self.force, inputs)


def bench(
    room: o.Room, rooms: Rooms = None, arm: Arms = None, engine: Engine = None, against: Against = None,
    jobs: Jobs = None, scheduler: Scheduler = None, json: o.Json = False, csv: Csv = None, force: o.Force = False,
    plot: Plot = None, measure: Measure = None, seed: o.Seed = None, ticks: o.Ticks = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, trust: o.Trust = False,
) -> None:  # fmt: skip
    """Run many seeded rooms against their controls."""
    from jamroom.rooms.experiments.bench.plan import plan_for
    from jamroom.rooms.roomfile.loader import read_room

    outputs = _Outputs(csv, plot, measure, force)
    options = o.room_options(seed, ticks, None, settings, model, base_url)
    plan = plan_for(read_room(room), options, arms=arm or (), rooms=rooms, engine=engine, against=against)
    outputs.check(plan)
    result = _run(plan, options, jobs, scheduler, trust, measure)
    _report(plan, result, result if json else None, outputs)


def sweep(
    room: o.Room, vary: Vary, rooms: Rooms = None, arm: Arms = None, engine: Engine = None, against: Against = None,
    jobs: Jobs = None, scheduler: Scheduler = None, json: o.Json = False, csv: Csv = None, force: o.Force = False,
    plot: Plot = None, measure: Measure = None, seed: o.Seed = None, ticks: o.Ticks = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, trust: o.Trust = False,
) -> None:  # fmt: skip
    """Run the same seeded rooms over a grid of settings."""
    from jamroom.rooms.experiments.bench.plan import plan_for
    from jamroom.rooms.experiments.bench.results import sweep_of
    from jamroom.rooms.roomfile.loader import read_room
    from jamroom.rooms.roomfile.settings import parse_grid

    outputs = _Outputs(csv, plot, measure, force)
    options, grid = o.room_options(seed, ticks, None, settings, model, base_url), parse_grid(vary)
    plan = plan_for(read_room(room), options, arms=arm or (), grid=grid, rooms=rooms, engine=engine, against=against)
    outputs.check(plan)
    result = _run(plan, options, jobs, scheduler, trust, measure)
    _report(plan, result, sweep_of(plan, result) if json else None, outputs)


def _run(
    plan: "BenchPlan", options: "Options", jobs: int | None, scheduler: str | None, trust: bool, measure: str | None
) -> "Bench":
    from jamroom.engine.text.wording import counted
    from jamroom.rooms.experiments.bench.chunks import Runner
    from jamroom.rooms.experiments.bench.experiment import jobs_for, run_plan
    from jamroom.rooms.seats.seating import needs_consent

    at_once = jobs_for(plan, jobs)
    for notice in plan.notices:
        complain(notice)
    if plan.live:
        calls, rooms = counted(plan.most_calls, "call"), counted(len(plan.seeds) * len(plan.live), "live room")
        complain(f"this may take up to {calls}, retries aside: {rooms}, {at_once} at a time.")
    by_actions = {tuple(needs_consent(e.header.room, folder=e.header.folder)): e.header for e in plan.live}
    for header in by_actions.values():
        get_consent(header.room, options, trust, header.folder)
    runner = Runner()
    with progress_bar("Running") as report:
        result = run_plan(plan, jobs, scheduler, report, runner, measure)
    if runner.last_failure:
        complain(f"some calls failed. The last was to {runner.last_failure}")
    return result


def _report(plan: "BenchPlan", result: "Bench", as_json: object, outputs: _Outputs) -> None:
    """The figures are printed first, so that a file that cannot be written does not lose them."""
    from jamroom.rooms.experiments.bench.grid import grid_of
    from jamroom.rooms.experiments.bench.measures import headline_of, measure_named, measures_of
    from jamroom.tui.reports.bench import BenchReport
    from jamroom.tui.reports.printing import emit, width
    from jamroom.tui.text.colours import PRINTED

    grid, asked = grid_of(plan, result), outputs.measure
    measure = headline_of(result, bool(grid.values)) if asked is None else measure_named(asked, measures_of(result))
    try:
        if as_json:
            emit_json(as_json)
        else:
            report = BenchReport(result, PRINTED, min(width(), WIDEST_PIPED), measure, grid)
            emit([*report.figures(), *report.wrong_rooms()])
    finally:  # nor does a pipe that closes early lose the files
        if outputs.csv:
            from jamroom.rooms.experiments.bench.table import write_table

            write_table(plan, result, outputs.csv, outputs.force)
        if outputs.plot:
            from jamroom.rooms.experiments.bench.figure import write_figure

            write_figure(result, grid, measure, outputs.plot, outputs.force)
    if failed := sum(arm.stops.get("failed", 0) for arm in result.arms.values()):
        complain(f"{failed:,} of the rooms stopped as failed. Watch one to see why.")
        raise Exit(1)
