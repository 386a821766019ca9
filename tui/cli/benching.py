"""The commands that run many rooms."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from jamroom.tui.cli import options as o
from jamroom.tui.cli.terminal import complain, emit_json, get_consent, progress_bar

if TYPE_CHECKING:
    from jamroom.rooms.bench.plan import Plan
    from jamroom.rooms.bench.results import Bench
    from jamroom.rooms.roomfile.loader import Options

WIDEST_PIPED = 120

Rooms = Annotated[int | None, Option(metavar="N", help="Rooms for each arm.  [default: 20000 batch, 200 tick, 5 live]")]
Arms = Annotated[list[str] | None, Option("--arm", metavar="NAME", help="Run only this arm. May repeat.")]
Engine = Annotated[str | None, Option(metavar="batch|tick", help="By default, batch wherever it can run.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Processes, or live rooms at a time.  [default: 1; 4 live]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Against = Annotated[str | None, Option(metavar="NAME", help="The row that the others are compared with.")]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Also write the figures as CSV.", readable=False)]
Vary = Annotated[list[str], Option(metavar="KEY=A,B,C", help="A setting and its values. Repeat it for a grid.")]


def bench(
    room: o.Room, rooms: Rooms = None, arm: Arms = None, engine: Engine = None, against: Against = None,
    jobs: Jobs = None, scheduler: Scheduler = None, json: o.Json = False, csv: Csv = None, force: o.Force = False,
    seed: o.Seed = None, ticks: o.Ticks = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, trust: o.Trust = False,
) -> None:  # fmt: skip
    """Run many seeded rooms against their controls."""
    from jamroom.rooms.bench.plan import plan_for
    from jamroom.rooms.files import refuse_to_overwrite
    from jamroom.rooms.roomfile.loader import read_room

    refuse_to_overwrite(csv, force)
    options = o.room_options(seed, ticks, None, settings, model, base_url)
    plan = plan_for(read_room(room), options, arms=arm or (), rooms=rooms, engine=engine, against=against)
    result = _run(plan, options, jobs, scheduler, trust)
    _report(plan, result, result if json else None, csv, force)


def sweep(
    room: o.Room, vary: Vary, rooms: Rooms = None, arm: Arms = None, engine: Engine = None, against: Against = None,
    jobs: Jobs = None, scheduler: Scheduler = None, json: o.Json = False, csv: Csv = None, force: o.Force = False,
    seed: o.Seed = None, ticks: o.Ticks = None, settings: o.Settings = None,
    model: o.Model = None, base_url: o.BaseUrl = None, trust: o.Trust = False,
) -> None:  # fmt: skip
    """Run the same seeded rooms over a grid of settings."""
    from jamroom.rooms.bench.plan import plan_for
    from jamroom.rooms.bench.results import sweep_of
    from jamroom.rooms.files import refuse_to_overwrite
    from jamroom.rooms.roomfile.loader import read_room
    from jamroom.rooms.roomfile.settings import parse_grid

    refuse_to_overwrite(csv, force)
    options, grid = o.room_options(seed, ticks, None, settings, model, base_url), parse_grid(vary)
    plan = plan_for(read_room(room), options, arms=arm or (), grid=grid, rooms=rooms, engine=engine, against=against)
    result = _run(plan, options, jobs, scheduler, trust)
    _report(plan, result, sweep_of(plan, result) if json else None, csv, force)


def _run(plan: "Plan", options: "Options", jobs: int | None, scheduler: str | None, trust: bool) -> "Bench":
    from jamroom.engine.text.wording import counted
    from jamroom.rooms.bench.experiment import jobs_for, run_plan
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
    with progress_bar("Running") as report:
        return run_plan(plan, jobs, scheduler, report)


def _report(plan: "Plan", result: "Bench", as_json: object, csv: Path | None, force: bool) -> None:
    """The figures are printed first, so that a file that cannot be written does not lose them."""
    from jamroom.tui.reports.bench import BenchReport
    from jamroom.tui.reports.printing import emit, width
    from jamroom.tui.text.colours import PRINTED

    if as_json:
        emit_json(as_json)
    else:
        report = BenchReport(result, PRINTED, min(width(), WIDEST_PIPED))
        emit([*report.figures(), *report.wrong_rooms()])
    if csv:
        from jamroom.rooms.bench.table import write_table

        write_table(plan, result, csv, force)
    if failed := sum(arm.stops.get("failed", 0) for arm in result.arms.values()):
        complain(f"{failed:,} of the rooms stopped as failed. Watch one to see why.")
        raise Exit(1)
