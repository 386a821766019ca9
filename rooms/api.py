"""The entry points of `import jamroom`."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from jamroom.engine.causes.answer import Answer
from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.log import Log
from jamroom.engine.log.trace_result import Trace
from jamroom.rooms.experiments.bench.plan import plan_for
from jamroom.rooms.roomfile.loader import Options, read_room
from jamroom.rooms.run.room import Room
from jamroom.rooms.seats.function import Answerer, reference_to
from jamroom.rooms.seats.master import Master
from jamroom.rooms.seats.rule import Rule
from jamroom.rooms.seats.seating import OwnFunctions

if TYPE_CHECKING:
    from jamroom.rooms.experiments.bench.results import Bench
    from jamroom.rooms.seats.scorer import ScoreFunction


def load(
    room: str | PathLike[str],
    *,
    seed: int | None = None,
    ticks: int | None = None,
    arm: str | None = None,
    settings: Mapping[str, object] | None = None,
    agents: Mapping[str, Answerer] | None = None,
    speaker: Rule | str | None = None,
    master: Master | str | None = None,
    cases: str | PathLike[str] | None = None,
    case: int | None = None,
    trust: bool = False,
) -> Room:
    """Open a built-in room or a room file, with its task said at tick 0.

    `agents` seats functions, by id: each is given the turn and returns its line, or None to pass.
    `speaker` is a rule for who speaks in a chat: it is given the room so far.
    `master` is a game master, which runs the whole chat.
    `case` is the row to play, counted from 0, of `cases` or of the cases file that the room names.
    A room that would run a program or call a server is refused unless `trust` is true.
    """
    own = OwnFunctions(agents or {}, speaker, master)
    file = None if cases is None else str(cases)
    options = Options(seed=seed, ticks=ticks, arm=arm, settings=own.settings_with(settings), cases=file, case=case)
    header = read_room(room).header(options)
    own.check(room, header, trust)
    return Room.open(header, own.seats(header))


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
    from jamroom.rooms.experiments.bench.chunks import BenchRunner  # NumPy is slow to import
    from jamroom.rooms.experiments.bench.experiment import run_plan

    own = OwnFunctions(agents or {}, speaker, master)
    settings = {**(settings or {}), "score": reference_to(score, "score")} if score else settings
    options = Options(seed=seed, ticks=ticks, settings=own.settings_with(settings), cases=str(cases) if cases else None)
    plan = plan_for(
        [read_room(each) for each in (room, *others)], options, arms=[arms] if isinstance(arms, str) else arms,
        rooms=rooms, repeats=repeats, engine=engine, save_runs=Path(save_runs) if save_runs else None, own=own,
    )  # fmt: skip
    for variant in plan.variants:
        own.check(variant.file.label, variant.header, trust)
    # The caller's own functions need not be safe on several threads, so they get more than one only if asked.
    result = run_plan(plan, 1 if (own or score) and jobs is None else jobs, runner=BenchRunner(own, score))
    if any(arm.unscored for arm in result.arms.values()):
        warnings.warn(result.notices[-1], RuntimeWarning, stacklevel=2)
    return result


def trace(log: Log, text: str) -> Trace:
    """Follow a phrase, or a fact by its id: where it was first said, and who was handed it."""
    from jamroom.engine.log.tracer import Tracer  # NumPy is slow to import

    return Tracer(log, text).trace()


def why(
    log: Log,
    *,
    at: int | None = None,
    want: str | None = None,
    avoid: str | None = None,
    check: Callable[[Log], object] | None = None,
    rerun: bool = False,
    max_calls: int = 200,
    jobs: int | None = None,
    upstream: str | None = None,
    trust: bool = False,
) -> Answer:
    """Find the smallest set of messages that, delivered or withheld, turns a bad outcome good.

    The arguments are the flags of `jamroom why`. `check` is given each trial's log, and returns true for a good one.
    A search that would run a program, or a room's live seats, is refused unless `trust` is true.
    """
    from jamroom.rooms.why.experiment import Goal
    from jamroom.rooms.why.investigation import Investigation, experiment_for

    experiment = experiment_for(log, "", Goal(want, avoid, check), at, rerun, upstream)
    if experiment.actions and not trust:
        raise BadInput(f"this search would {'; '.join(experiment.actions)}. Pass trust=True to allow that.")
    return Investigation(experiment, max_calls, jobs).run()
