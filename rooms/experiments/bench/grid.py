"""A sweep's results, laid out by the keys that it varies."""

from collections.abc import Mapping

from msgspec import Struct

from jamroom.rooms.experiments.bench.measures import is_percentage
from jamroom.rooms.experiments.bench.plan import BenchPlan
from jamroom.rooms.experiments.bench.results import ArmResult, Bench
from jamroom.rooms.experiments.bench.totals import Interval
from jamroom.rooms.roomfile.settings import as_typed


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
