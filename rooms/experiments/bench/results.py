"""What an experiment found: the object that `--json` prints."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from jamroom.rooms.experiments.bench.plan import BenchPlan, Variant
from jamroom.rooms.experiments.bench.totals import Interval, Sums, VariantTotals
from jamroom.rooms.roomfile.settings import literal

DIGITS = 4


class Difference(Struct, frozen=True):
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
    differences: dict[str, Difference]
    wrong: int
    wrong_seeds: list[int]
    watch: str | None
    engine: str
    about: str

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


class Point(Struct, frozen=True):
    settings: dict[str, object]
    arms: dict[str, ArmResult]


class Sweep(Struct, frozen=True):
    room: str
    protocol: str
    rooms: int
    seed: int
    baseline: str
    points: list[Point]
    notices: list[str]


def bench_of(plan: BenchPlan, totals: Sequence[VariantTotals]) -> Bench:
    arms = {variant.name: _result(plan, variant, total) for variant, total in zip(plan.variants, totals, strict=True)}
    protocol, baseline = plan.variants[0].header.room.kind, plan.variants[plan.baseline].name
    return Bench(plan.room, protocol, len(plan.seeds), plan.seeds.start, baseline, arms, list(plan.notices))


def sweep_of(plan: BenchPlan, bench: Bench) -> Sweep:
    """The same figures, grouped by point. A control that serves every point is listed under each."""
    points = []
    for point in {repr(variant.point): variant.point for variant in plan.variants if variant.point}.values():
        here = [variant for variant in plan.variants if not variant.point or repr(variant.point) == repr(point)]
        here.sort(key=lambda variant: variant.arm in plan.rules.controls)
        settings = {key: literal(value) for key, value in point.items()}
        points.append(Point(settings, {variant.arm: bench.arms[variant.name] for variant in here}))
    return Sweep(bench.room, bench.protocol, bench.rooms, bench.seed, bench.baseline, points, bench.notices)


def _result(plan: BenchPlan, variant: Variant, total: VariantTotals) -> ArmResult:
    means = {name: round(sums.mean, DIGITS) for name, sums in total.sums.items()}
    watchable = variant.change is not None and bool(total.wrong_seeds)
    return ArmResult(
        turns=means.pop("turns"),
        decided=means.pop("decided"),
        correct=means.pop("correct", None),
        stops=dict(total.stops.most_common()),
        rooms_per_s=round(len(plan.seeds) / max(total.seconds, 1e-9), 1),
        measures=means,
        intervals={
            name: _rounded(sums.wilson_interval() if sums.is_boolean else sums.student_interval())
            for name, sums in total.sums.items()
        },
        differences=_differences(total.differences),
        wrong=total.wrong,
        wrong_seeds=list(total.wrong_seeds),
        watch=plan.command(variant, total.wrong_seeds[0]) if watchable else None,
        engine=variant.engine,
        about=variant.about,
    )


def _differences(differences: Mapping[str, Sums]) -> dict[str, Difference]:
    return {
        name: Difference(
            round(sums.mean, DIGITS), _rounded(sums.tango_interval() if sums.is_boolean else sums.student_interval())
        )
        for name, sums in differences.items()
    }


def _rounded(interval: Interval | None) -> Interval | None:
    return interval and (round(interval[0], DIGITS), round(interval[1], DIGITS))
