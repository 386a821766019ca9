"""What an experiment will run: its variants, its seeds, and the engine for each."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.log.header import Header
from jamroom.engine.scoring.bench_rules import Arm, BenchRules, Kernel
from jamroom.engine.stages.kinds import bench_rules_for
from jamroom.rooms.io.shell import command_line
from jamroom.rooms.roomfile.catalogue import arm_named, arms_of
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.roomfile.loader import Options, RoomFile
from jamroom.rooms.roomfile.settings import as_typed

AS_WRITTEN = "room"
ENGINES = ("batch", "tick")
MOST_POINTS = 1000
LAST_SEED = 2**63 - 1
USUAL_ROOMS = {"batch": 20_000, "tick": 200, "live": 5}

Grid = Mapping[str, Sequence[object]]


class Variant(Struct, frozen=True):
    """One arm at one point of a grid."""

    name: str
    arm: str
    about: str
    point: Mapping[str, object]
    header: Header
    change: Change | None  # to the room file; a formula has none
    kernel: Kernel  # without one, each room is played tick by tick

    @property
    def engine(self) -> str:
        return "formula" if self.change is None else "batch" if self.kernel else "tick"


class BenchPlan(Struct, frozen=True):
    room: str
    variants: tuple[Variant, ...]
    baseline: int
    seeds: range
    notices: tuple[str, ...]

    @property
    def rules(self) -> BenchRules:
        return rules_for(self.variants[0].header.room)

    @property
    def live(self) -> list[Variant]:
        return _live(self.variants)

    @property
    def most_calls(self) -> int:
        return len(self.seeds) * sum(
            rules_for(variant.header.room).most_calls(variant.header.room) for variant in self.live
        )

    def command(self, variant: Variant, seed: int) -> str:
        """The command that opens one of a variant's rooms."""
        change = variant.change or Change()
        flags = replace(change, options=replace(change.options, seed=seed)).flags()
        return command_line(["jamroom", "watch", f"./{self.room}" if self.room.startswith("-") else self.room, *flags])


def plan_for(
    file: RoomFile, options: Options, *, arms: Sequence[str] = (), grid: Grid | None = None,
    rooms: int | None = None, engine: str | None = None, against: str | None = None, own_agents: bool = False,
) -> BenchPlan:  # fmt: skip
    """A bench runs the protocol's arms; a sweep, which has a `grid`, runs the room itself at each point."""
    if rooms is not None and rooms < 1:
        raise BadInput(f"--rooms {rooms}: run at least one room.")
    if engine is not None and (engine := engine.lower()) not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    points = _points(grid or {})
    written = file.define(replace(options, settings={**options.settings, **points[0]})) if not arms else None
    protocol = file.kind_with(options)
    rules = bench_rules_for(protocol, file.has_question)
    names = list(dict.fromkeys(name.lower() for name in arms))
    if written and not grid:
        names = rules.default_arms(written, list(arms_of(protocol, file.has_question)))

    chosen = [(name, arm_named(name, protocol, file.has_question)) for name in names]
    variants = [_variant(file, options, *arm, point, len(names) > 1) for point in points for arm in chosen]
    if written and not any(variant.change and variant.header.room == written for variant in variants):
        variants += [_variant(file, options, None, Arm("the room as it is written"), point, False) for point in points]

    if written and grid:
        variants = [*_controls(file, options, variants), *variants]
    notices: dict[str, None] = {}
    for index, variant in enumerate(variants):
        if any(seat.human for seat in variant.header.room.live_seats().values()):
            raise BadInput(f"{file.label}: a bench cannot wait for a human seat. Script it, or let it be simulated.")
        if variant.change and engine != "tick" and not own_agents:
            if not (obstacle := rules.kernel_obstacle(variant.header.room)):
                variants[index] = replace(variant, kernel=rules.kernel)
            elif rules.kernel or engine:
                notices[f"{obstacle}, so the tick engine plays those rooms."] = None

    pace = "live" if _live(variants) else "batch" if all(variant.kernel for variant in variants) else "tick"
    first = variants[0].header.room.seed
    seeds = range(first, first + (rooms or USUAL_ROOMS[pace]))
    if seeds[-1] > LAST_SEED:
        raise BadInput(f"the seeds would run past the largest, {LAST_SEED}. Lower --seed or --rooms.")
    return BenchPlan(file.label, tuple(variants), _baseline(variants, against, rules), seeds, tuple(notices))


def _points(grid: Grid) -> list[dict[str, object]]:
    for key, values in grid.items():
        if key in ("seed", "protocol"):
            raise BadInput(f"--vary {key}: every point of a sweep runs the same seeds of the same protocol.")
        if not values:
            raise BadInput(f"--vary {key}: give it values, as in {key}=1,2,3.")
    if (count := prod(map(len, grid.values()))) > MOST_POINTS:
        raise BadInput(f"a grid of {count:,} points is over the limit of {MOST_POINTS:,}. Vary fewer values.")
    distinct = ({as_typed(value): value for value in values}.values() for values in grid.values())
    return [dict(zip(grid, values, strict=True)) for values in product(*distinct)]


def _variant(
    file: RoomFile, options: Options, name: str | None, arm: Arm, point: Mapping[str, object], among_arms: bool
) -> Variant:
    label = [f"{key}={as_typed(value)}" for key, value in point.items()]
    if among_arms or not point:
        label.insert(0, name or AS_WRITTEN)
    given = replace(options, settings={**options.settings, **point})
    if arm.formula:
        header = file.header(replace(given, settings={**arm.settings, **given.settings}))
        if name not in rules_for(header.room).default_arms(header.room, [str(name)]):
            raise BadInput(f'the control "{name}" has nothing to work from in {file.label}.')
        return Variant(" ".join(label), str(name), arm.about, point, header, None, arm.formula)
    given = replace(given, arm=name)
    return Variant(" ".join(label), name or AS_WRITTEN, arm.about, point, file.header(given), Change(options=given), "")


def rules_for(spec: RoomSpec) -> BenchRules:
    return bench_rules_for(spec.kind, spec.question is not None, spec.programme)


def _controls(file: RoomFile, options: Options, rooms: Sequence[Variant]) -> list[Variant]:
    """A sweep's controls: once for all its points, unless they differ in what the controls work from."""
    specs = [variant.header.room for variant in rooms]
    rules, inputs = rules_for(specs[0]), [(spec.question, spec.facts, spec.ids) for spec in specs]
    points = [{}] if all(each == inputs[0] for each in inputs) else [variant.point for variant in rooms]
    if points == [{}]:
        options = replace(options, settings={**options.settings, **rooms[0].point})
    names = rules.default_arms(specs[0], list(rules.controls))
    return [_variant(file, options, name, rules.arms()[name], point, True) for point in points for name in names]


def _baseline(variants: Sequence[Variant], against: str | None, rules: BenchRules) -> int:
    names = [variant.name for variant in variants]
    if against is None:
        return names.index(rules.baseline) if rules.baseline in names else 0
    if against not in names:
        raise unknown("arm to compare against", against, names)
    return names.index(against)


def _live(variants: Sequence[Variant]) -> list[Variant]:
    return [variant for variant in variants if variant.change and variant.header.room.live_seats()]
