"""What an experiment found: the object that `--json` prints, and the rows that `--csv` writes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from jamroom.engine.scoring.outcomes import STOPS
from jamroom.engine.text.wording import counted
from jamroom.rooms.experiments.bench.plan import BenchPlan
from jamroom.rooms.experiments.bench.saved_runs import path_of_run
from jamroom.rooms.experiments.bench.totals import Interval, Sums, VariantTotals
from jamroom.rooms.experiments.bench.variants import Variant
from jamroom.rooms.export.table import write_csv
from jamroom.rooms.io.escaping import command_line
from jamroom.rooms.roomfile.settings import as_typed, literal

DIGITS = 4


class PairedDifference(Struct, frozen=True):
    """From the baseline, on the same rooms."""

    mean: float
    interval: Interval | None


class ArmResult(Struct, frozen=True):
    """`decided` and `correct` are in percent. Intervals are at 95%."""

    turns: float
    decided: float
    correct: float | None
    stops: dict[str, int]
    rooms_per_s: float
    measures: dict[str, float]
    intervals: dict[str, Interval | None]
    differences: dict[str, PairedDifference]
    wrong: int
    wrong_seeds: list[int]
    watch: str | None
    engine: str
    about: str
    wrong_cases: list[int] = []  # the case of each of those seeds
    tokens: int | None = None  # of all its rooms, with live seats
    unscored: int = 0  # rooms in which the scorer failed

    def means(self) -> dict[str, float]:
        judged = {} if self.correct is None else {"correct": self.correct}
        return {"turns": self.turns, "decided": self.decided, **judged, **self.measures}


class Bench(Struct, frozen=True):
    room: str
    protocol: str
    rooms: int
    seed: int
    baseline: str
    arms: dict[str, ArmResult]
    notices: list[str]
    cases: int | None = None
    repeats: int = 1
    saved_in: str | None = None
    percentages: list[str] = []  # the measures that are shares of rooms


def bench_of(plan: BenchPlan, totals: Sequence[VariantTotals]) -> Bench:
    arms = {variant.name: _result(plan, variant, total) for variant, total in zip(plan.variants, totals, strict=True)}
    protocol, baseline = plan.variants[0].header.room.kind, plan.variants[plan.baseline].name
    is_boolean = [(name, sums.is_boolean) for total in totals for name, sums in total.sums.items()]
    return Bench(
        plan.room, protocol, plan.rooms, plan.seeds.start, baseline, arms, [*plan.notices, *_notices(plan, totals)],
        cases=len(plan.seeds) if plan.cases else None,
        repeats=plan.repeats,
        saved_in=str(plan.save_runs) if plan.save_runs else None,
        percentages=[name for name in dict(is_boolean) if (name, False) not in is_boolean],
    )  # fmt: skip


def _notices(plan: BenchPlan, totals: Sequence[VariantTotals]) -> Iterator[str]:
    if reused := sum(total.reused for total in totals):
        runs = counted(reused, "run was", "runs were")
        yield f"{runs} read from {plan.save_runs}, and not played again. For fresh runs, give --save-runs a new folder."
    if error := next((total.call_error for total in reversed(totals) if total.call_error), ""):
        yield f"some calls failed. The last was to {error}"
    if error := next((total.scorer_error for total in totals if total.scorer_error), ""):
        runs = counted(sum(total.unscored for total in totals), "run")
        yield f"the scorer failed on {runs}, which the scores leave out. The first was {error}"


def sweep_of(plan: BenchPlan, bench: Bench) -> dict[str, object]:
    """The same figures, grouped by point. A control that serves every point is listed under each."""
    points = []
    for point in {repr(variant.point): variant.point for variant in plan.variants if variant.point}.values():
        here = [variant for variant in plan.variants if not variant.point or repr(variant.point) == repr(point)]
        here.sort(key=lambda variant: variant.arm in variant.rules.controls)
        settings = {key: literal(value) for key, value in point.items()}
        points.append({"settings": settings, "arms": {variant.arm: bench.arms[variant.name] for variant in here}})
    return {key: value for key, value in asdict(bench).items() if key != "arms"} | {"points": points}


def _result(plan: BenchPlan, variant: Variant, total: VariantTotals) -> ArmResult:
    means = {name: round(sums.mean, DIGITS) for name, sums in total.sums.items()}
    watchable = not variant.is_formula and bool(total.wrong_seeds)
    return ArmResult(
        turns=means.pop("turns"),
        decided=means.pop("decided"),
        correct=means.pop("correct", None),
        stops=dict(total.stops.most_common()),
        rooms_per_s=round(plan.rooms / max(total.seconds, 1e-9), 1),
        measures=means,
        intervals={
            name: _rounded(sums.wilson_interval() if sums.is_boolean else sums.student_interval())
            for name, sums in total.sums.items()
        },
        differences={name: _difference(sums) for name, sums in total.differences.items()},
        wrong=total.wrong,
        wrong_seeds=list(total.wrong_seeds),
        watch=_command(plan, variant, total.wrong_seeds[0]) if watchable else None,
        engine=variant.engine,
        about=variant.about,
        wrong_cases=[case.number for case in map(plan.case_for, total.wrong_seeds) if case],
        tokens=total.tokens,
        unscored=total.unscored,
    )


def _command(plan: BenchPlan, variant: Variant, seed: int) -> str:
    """A saved run is replayed, since a live one would not come out the same twice."""
    case = plan.case_for(seed)
    if plan.save_runs is None:
        return variant.command(case, seed)
    path = path_of_run(plan.save_runs, variant.name, variant.header_for(case, seed))
    return command_line(["jamroom", "replay", path])


def _difference(sums: Sums) -> PairedDifference:
    interval = sums.tango_interval() if sums.is_boolean else sums.student_interval()
    return PairedDifference(round(sums.mean, DIGITS), _rounded(interval))


def _rounded(interval: Interval | None) -> Interval | None:
    return interval and (round(interval[0], DIGITS), round(interval[1], DIGITS))


def write_table(plan: BenchPlan, bench: Bench, path: Path, force: bool) -> None:
    rows = [_row(variant, bench.arms[variant.name], bench.rooms) for variant in plan.variants]
    # The baseline has no differences, so the longest row names the columns.
    columns = dict.fromkeys(column for row in sorted(rows, key=len, reverse=True) for column in row)
    write_csv(path, force, columns, rows)


def _row(variant: Variant, arm: ArmResult, rooms: int) -> dict[str, object]:
    row: dict[str, object] = {key: _cell(value) for key, value in variant.point.items()}
    figures: dict[str, object] = {"arm": variant.arm if variant.point else variant.name, "rooms": rooms}
    for name, mean in arm.means().items():
        low, high = arm.intervals[name] or (None, None)
        figures |= {name: mean, f"{name}_low": low, f"{name}_high": high}
    for name, difference in arm.differences.items():
        low, high = difference.interval or (None, None)
        figures |= {f"{name}_diff": difference.mean, f"{name}_diff_low": low, f"{name}_diff_high": high}
    figures |= {f"stop_{stop}": arm.stops.get(stop, 0) for stop in STOPS}
    figures |= {"wrong_seeds": " ".join(map(str, arm.wrong_seeds)), "watch": arm.watch}
    figures |= {"wrong_cases": " ".join(map(str, arm.wrong_cases))} if arm.wrong_cases else {}
    figures |= {} if arm.tokens is None else {"tokens": arm.tokens}
    return {f"set_{key}" if key in figures else key: value for key, value in row.items()} | figures


def _cell(value: object) -> object:
    """A number stays as it was typed. Only a plain `str` is guarded against being run as a formula."""
    return value if type(literal(value)) in (int, float) else str(as_typed(value))
