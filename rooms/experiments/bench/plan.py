"""What a bench will run: its variants, its cases and seeds, and the engine for each variant."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.scoring.bench_rules import BenchRules
from jamroom.rooms.experiments.bench.variants import Variant, variants_of
from jamroom.rooms.roomfile.cases import Case
from jamroom.rooms.roomfile.catalogue import AS_WRITTEN
from jamroom.rooms.roomfile.loader import Options, RoomFile
from jamroom.rooms.roomfile.settings import as_typed
from jamroom.rooms.seats.seating import OwnFunctions

ENGINES = ("batch", "tick")
MOST_POINTS = 1000
MOST_REPEATS = 10_000
LAST_SEED = 2**63 - 1
USUAL_ROOMS = {"batch": 20_000, "tick": 200, "live": 5}

Axes = Mapping[str, Sequence[object]]  # the values of each setting that a sweep varies


class BenchPlan(Struct, frozen=True):
    """Every run has a seed of its own, and the variants share them.

    With cases, case N has the Nth of `seeds`, and each repeat is a whole file of cases further on.
    """

    room: str
    variants: tuple[Variant, ...]
    baseline: int
    seeds: range
    notices: tuple[str, ...]
    cases: tuple[Case, ...] = ()
    repeats: int = 1
    save_runs: Path | None = None

    @property
    def rooms(self) -> int:
        """For each variant."""
        return len(self.seeds) * self.repeats

    @property
    def one_by_one(self) -> int:
        """How many variants take their rooms one at a time. With cases, even a kernel must."""
        return sum(bool(self.cases) or not variant.kernel for variant in self.variants)

    @property
    def live(self) -> list[Variant]:
        return [variant for variant in self.variants if variant.is_live]

    @property
    def most_calls(self) -> int:
        return self.rooms * sum(variant.most_calls for variant in self.live)

    def case_for(self, seed: int) -> Case | None:
        return self.cases[(seed - self.seeds.start) % len(self.cases)] if self.cases else None

    def with_rooms(self, rooms: int) -> "BenchPlan":
        """With cases, no more than there are."""
        return replace(self, seeds=range(self.seeds.start, self.seeds.start + min(rooms, len(self.cases) or rooms)))


def plan_for(
    files: RoomFile | Sequence[RoomFile], options: Options, *, arms: Sequence[str] = (), grid: Axes | None = None,
    rooms: int | None = None, repeats: int = 1, engine: str | None = None, against: str | None = None,
    save_runs: Path | None = None, own: OwnFunctions | None = None,
) -> BenchPlan:  # fmt: skip
    """One file runs its protocol's arms, several run as they are written, and a `grid` runs at each of its points."""
    files, own = [files] if isinstance(files, RoomFile) else files, own or OwnFunctions()
    if rooms is not None and rooms < 1:
        raise BadInput(f"--rooms {rooms}: run at least one room.")
    if engine is not None and (engine := engine.lower()) not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    names = list(dict.fromkeys(name.lower() for name in arms))
    if grid and len(files) > 1:
        raise BadInput("--vary goes with one room only.")
    if len(files) == 1:
        variants = variants_of(files[0], options, names, _points(grid or {}), own)
    else:
        variants = _side_by_side(files, options, names or [AS_WRITTEN], own)
    for variant in variants:
        if any(seat.human for seat in variant.header.room.live_seats().values()):
            cause = "a bench cannot wait for a human seat. Script it, or let it be simulated."
            raise BadInput(cause, file=variant.file.label)
    cases = _shared_cases(variants)
    _check_counts(len(cases), rooms, repeats)
    variants, notices = _with_engines(variants, engine, needs_logs=bool(own or save_runs))
    live = any(variant.is_live for variant in variants)

    pace = "live" if live else "batch" if all(variant.kernel for variant in variants) else "tick"
    first = variants[0].header.room.seed
    seeds = range(first, first + (rooms or len(cases) or USUAL_ROOMS[pace]))
    if seeds[-1] + (repeats - 1) * len(cases) > LAST_SEED:
        raise BadInput(f"the seeds would run past the largest, {LAST_SEED}. Lower --seed or --rooms.")
    label, baseline = " vs ".join(file.label for file in files), _baseline(variants, against, variants[0].rules)
    return BenchPlan(label, tuple(variants), baseline, seeds, tuple(notices), cases, repeats, save_runs)


def _points(grid: Axes) -> list[dict[str, object]]:
    for key, values in grid.items():
        if key in ("seed", "protocol"):
            raise BadInput(f"--vary {key}: every point of a sweep runs the same seeds of the same protocol.")
        if not values:
            raise BadInput(f"--vary {key}: give it values, as in {key}=1,2,3.")
    if (count := prod(map(len, grid.values()))) > MOST_POINTS:
        raise BadInput(f"a grid of {count:,} points is over the limit of {MOST_POINTS:,}. Vary fewer values.")
    distinct = ({as_typed(value): value for value in values}.values() for values in grid.values())
    return [dict(zip(grid, values, strict=True)) for values in product(*distinct)]


def _side_by_side(files: Sequence[RoomFile], options: Options, arms: list[str], own: OwnFunctions) -> list[Variant]:
    if len({file.label for file in files}) < len(files):
        raise BadInput("a room is named twice. Give each once.")
    return [
        replace(variant, name=file.label if len(arms) == 1 else f"{file.label} {variant.arm}")
        for file in files
        for variant in variants_of(file, options, arms, [{}], own)
    ]


def _shared_cases(variants: Sequence[Variant]) -> tuple[Case, ...]:
    """Every case is filled in and checked now, so that a bad row cannot stop a bench that is under way."""
    first, checked = variants[0], set()
    cases = first.file.cases(first.change.options)
    for variant in variants:
        own = variant.file.cases(variant.change.options)
        if own is not cases and [case.row for case in own] != [case.row for case in cases]:
            cause = f"{first.name} and {variant.name} have different cases, so they cannot be compared case by case."
            raise BadInput(f"{cause} Give --cases FILE to use one file for all.")
        if (source := (variant.file.label, repr(variant.point))) not in checked:
            checked.add(source)
            variant.file.check_cases(variant.change.options)
    return cases


def _check_counts(cases: int, rooms: int | None, repeats: int) -> None:
    if not 1 <= repeats <= MOST_REPEATS:
        raise BadInput(f"--repeats {repeats}: give a number from 1 to {MOST_REPEATS:,}.")
    if repeats > 1 and not cases:
        raise BadInput("--repeats plays each case several times, and there are no cases. Use --rooms N.")
    if cases and rooms and rooms > cases:
        raise BadInput(f"--rooms {rooms:,}: there are only {cases:,} cases. To play each again, use --repeats N.")


def _with_engines(variants: Sequence[Variant], engine: str | None, needs_logs: bool) -> tuple[list[Variant], list[str]]:
    """Use the batch kernel wherever it can run, and say why not elsewhere."""
    chosen, notices = [], []
    for variant in variants:
        rules = variant.rules
        if not (variant.is_control or engine == "tick" or needs_logs):
            if not (obstacle := _kernel_obstacle(variant.header.room, rules)):
                variant = replace(variant, kernel=rules.kernel)
            elif rules.kernel or engine:
                notices.append(f"{obstacle}, so the tick engine plays those rooms.")
        chosen.append(variant)
    return chosen, list(dict.fromkeys(notices))


def _kernel_obstacle(spec: RoomSpec, rules: BenchRules) -> str:
    return "the batch kernel cannot run cases or a scorer" if spec.cases or spec.score else rules.kernel_obstacle(spec)


def _baseline(variants: Sequence[Variant], against: str | None, rules: BenchRules) -> int:
    names = [variant.name for variant in variants]
    if against is None:
        return names.index(rules.baseline) if rules.baseline in names else 0
    if against not in names:
        raise unknown("arm to compare against", against, names)
    return names.index(against)
