"""What a chart of a bench needs: the titles of its measures, which one to show, and a sweep's grid."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from jamroom.engine.core.errors import BadInput
from jamroom.engine.stages.kinds import bench_rules_for
from jamroom.engine.text.words import column_key
from jamroom.rooms.experiments.bench.plan import BenchPlan
from jamroom.rooms.experiments.bench.results import ArmResult, Bench
from jamroom.rooms.experiments.bench.totals import Interval
from jamroom.rooms.roomfile.settings import as_typed


class Percentage(str):
    """The name of a measure that is true or false in each room, and so is shown in percent."""


def is_percentage(measure: str) -> bool:
    return isinstance(measure, Percentage)


def title_of(measure: str) -> str:
    return measure.replace("_", " ") + (" %" if is_percentage(measure) else "")


def formatted(value: float, measure: str) -> str:
    return (f"{value:.1f}" if is_percentage(measure) else f"{value:,.2f}").replace("-", "−")


def measure_named(typed: str, known: Iterable[str]) -> str:
    """As the tables title it, or as --json names it."""
    by_key = {column_key(measure): measure for measure in known}
    if (key := column_key(typed.strip(" %"))) in by_key:
        return by_key[key]
    raise BadInput(f'unknown measure "{typed[:100]}". This room has: {", ".join(by_key.values())}.')


def measures_of(bench: Bench) -> list[str]:
    names = dict.fromkeys(name for arm in bench.arms.values() for name in arm.means())
    return [Percentage(name) if name in bench.percentages else name for name in names]


def headline_of(bench: Bench, among_rooms: bool = False) -> str:
    """The first measure that clearly differs, or else that differs at all. `among_rooms` ignores the formulas."""
    measures = measures_of(bench)
    favoured = (*bench_rules_for(bench.protocol, False).headlines, "correct", "score", "decided")
    wanted = sorted(measures, key=lambda name: favoured.index(name) if name in favoured else len(favoured))
    if wanted[0] in ("correct", "score") and (bench.cases or bench.saved_in):  # what the user set out to measure
        return wanted[0]
    if bench.arms[bench.baseline].engine == "formula":  # which takes no turns to compare with
        wanted.remove("turns")
    arms = [arm for arm in bench.arms.values() if not among_rooms or arm.engine != "formula"]
    clear = (name for name in wanted if _clearly_differ(arms, name))
    moved = (name for name in wanted if len({arm.means()[name] for arm in arms if name in arm.intervals}) > 1)
    return next(clear, None) or next(moved, wanted[0])


def _clearly_differ(arms: Sequence[ArmResult], measure: str) -> bool:
    intervals = [interval for arm in arms if (interval := arm.intervals.get(measure))]
    return bool(intervals) and max(low for low, _ in intervals) > min(high for _, high in intervals)


class Grid(Struct, frozen=True):
    values: Mapping[str, list[str]]  # by key, as they were typed
    cells: Mapping[str, Mapping[tuple[str, ...], ArmResult]]  # by arm, and then by a value of each key
    controls: Mapping[str, ArmResult]  # those that serve every point

    def scale(self, measure: str) -> Interval:
        """What the lightest and the darkest shade of a heat map stand for."""
        means = [
            arm.means()[measure] for cells in self.cells.values() for arm in cells.values() if measure in arm.intervals
        ]
        low, high = min(means, default=0), max(means, default=0)
        return (low, high) if low < high else (0, 100 if is_percentage(measure) else high or 1)


def grid_of(plan: BenchPlan, bench: Bench) -> Grid:
    """A bench has no keys. A key with one value is a setting, and no side of the grid."""
    swept = [variant for variant in plan.variants if variant.point]
    keys = swept[0].point if swept else {}
    values = {key: list(dict.fromkeys(as_typed(variant.point[key]) for variant in swept)) for key in keys}
    values = {key: listed for key, listed in values.items() if len(listed) > 1}
    cells: dict[str, dict[tuple[str, ...], ArmResult]] = {}
    for variant in swept:
        point = tuple(as_typed(variant.point[key]) for key in values)
        cells.setdefault(variant.arm, {})[point] = bench.arms[variant.name]
    return Grid(values, cells, {each.name: bench.arms[each.name] for each in plan.variants if not each.point})
