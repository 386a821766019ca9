"""The titles of a bench's measures, and which measure to chart."""

from collections.abc import Iterable, Sequence

from jamroom.engine.core.errors import BadInput
from jamroom.engine.stages.kinds import bench_rules_for
from jamroom.rooms.experiments.bench.results import ArmResult, Bench


class Percentage(str):
    """The name of a measure that is true or false in each room, and so is shown in percent."""


def is_percentage(measure: str) -> bool:
    return isinstance(measure, Percentage)


def title_of(measure: str) -> str:
    return measure.replace("_", " ") + (" %" if is_percentage(measure) else "")


def figure(value: float, measure: str) -> str:
    return (f"{value:.1f}" if is_percentage(measure) else f"{value:,.2f}").replace("-", "−")


def measure_named(typed: str, known: Iterable[str]) -> str:
    """As the tables title it, or as --json names it."""
    known = list(known)
    for measure in known:
        if typed.strip(" %").casefold().replace("-", "_") in (
            measure.casefold(),
            title_of(measure).strip(" %").casefold(),
        ):
            return measure
    raise BadInput(f'unknown measure "{typed[:100]}". This room has: {", ".join(known)}.')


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
