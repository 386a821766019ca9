"""An experiment as CSV: a row for each arm at each point."""

from pathlib import Path

from jamroom.engine.scoring.outcomes import STOPS
from jamroom.rooms.experiments.bench.plan import BenchPlan
from jamroom.rooms.experiments.bench.results import ArmResult, Bench
from jamroom.rooms.experiments.bench.variants import Variant
from jamroom.rooms.export.table import write_csv
from jamroom.rooms.roomfile.settings import as_typed, literal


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
