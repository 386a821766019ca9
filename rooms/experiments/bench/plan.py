"""What an experiment will run: its variants, its seeds, and the engine for each."""

from collections.abc import Collection, Mapping, Sequence
from itertools import product
from math import prod

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.log.header import Header
from jamroom.engine.scoring.bench_rules import CONTROLS, BenchRules, Kernel
from jamroom.engine.stages.kinds import bench_rules_for
from jamroom.rooms.io.shell import command_line
from jamroom.rooms.roomfile.catalogue import AS_WRITTEN, arm_named, arms_of
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.roomfile.controls import control_room
from jamroom.rooms.roomfile.loader import Options, RoomFile
from jamroom.rooms.roomfile.settings import as_typed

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
    header: Header  # for a control, of the room that it is made from
    change: Change | None  # to the room file; a formula has none
    kernel: Kernel  # without one, each room is played tick by tick

    @property
    def engine(self) -> str:
        return "formula" if self.change is None else "batch" if self.kernel else "tick"

    @property
    def is_control(self) -> bool:
        return self.header.room.question is not None and self.arm in CONTROLS

    @property
    def most_calls(self) -> int:
        """In one room."""
        spec = self.header.room
        if self.is_control:
            return len(spec.agents) if self.arm == "vote" else 1
        return rules_for(spec).most_calls(spec)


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
        return len(self.seeds) * sum(variant.most_calls for variant in self.live)

    def command(self, variant: Variant, seed: int) -> str:
        """The command that opens one of a variant's rooms."""
        change = variant.change or Change()
        flags = replace(change, options=replace(change.options, seed=seed)).flags()
        return command_line(["jamroom", "watch", f"./{self.room}" if self.room.startswith("-") else self.room, *flags])


def plan_for(
    file: RoomFile, options: Options, *, arms: Sequence[str] = (), grid: Grid | None = None,
    rooms: int | None = None, engine: str | None = None, against: str | None = None, own: Collection[str] = (),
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
        names = rules.default_arms(_with_own_seats(written, own), list(arms_of(protocol, file.has_question)))

    variants = [_variant(file, options, name, point, len(names) > 1, own) for point in points for name in names]
    if written and not any(each.change and not each.is_control and each.header.room == written for each in variants):
        variants += [_variant(file, options, AS_WRITTEN, point, False, own) for point in points]

    if written and grid:
        variants = [*_controls(file, options, variants), *variants]
    notices: dict[str, None] = {}
    for index, variant in enumerate(variants):
        if any(seat.human for seat in variant.header.room.live_seats().values()):
            raise BadInput(f"{file.label}: a bench cannot wait for a human seat. Script it, or let it be simulated.")
        if variant.change and not variant.is_control and engine != "tick" and not own:
            if not (obstacle := rules.kernel_obstacle(variant.header.room)):
                variants[index] = replace(variant, kernel=rules.kernel)
            elif rules.kernel or engine:
                notices[f"{obstacle}, so the tick engine plays those rooms."] = None

    if (own or _live(variants)) and (formulas := dict.fromkeys(each.arm for each in variants if not each.change)):
        notices[f"these rows are formulas over simulated readings, and call no live seat: {', '.join(formulas)}."] = (
            None
        )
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
    file: RoomFile, options: Options, name: str, point: Mapping[str, object], among_arms: bool, own: Collection[str]
) -> Variant:
    """A control is a formula only while its agents are simulated. Live ones must play it themselves."""
    arm = arm_named(name, file.kind_with(options), file.has_question)
    label = " ".join([name] * (among_arms or not point) + [f"{key}={as_typed(value)}" for key, value in point.items()])
    given = replace(options, settings={**options.settings, **point}, arm=None if name == AS_WRITTEN else name)
    if not arm.formula:
        return Variant(label, name, arm.about, point, file.header(given), Change(options=given), "")
    header = file.header(replace(given, arm=None, settings={**arm.settings, **given.settings}))
    spec = _with_own_seats(header.room, own)
    if name not in rules_for(spec).default_arms(spec, [name]):
        raise BadInput(f'the control "{name}" has nothing to work from in {file.label}.')
    if spec.question and (spec.score or any(agent.kinds for agent in spec.agents)):
        return Variant(label, name, arm.about, point, header, Change(options=given), "")
    return Variant(label, name, arm.about, point, header, None, arm.formula)


def _with_own_seats(spec: RoomSpec, own: Collection[str]) -> RoomSpec:
    """For planning, an agent that a caller's function answers for is a Python seat."""
    return replace(spec, agents=tuple(replace(a, python="(function)") if a.id in own else a for a in spec.agents))


def rules_for(spec: RoomSpec) -> BenchRules:
    return bench_rules_for(spec.kind, spec.question is not None, spec.programme)


def _controls(file: RoomFile, options: Options, rooms: Sequence[Variant]) -> list[Variant]:
    """A sweep's controls: once for all its points, unless they differ in what the controls work from."""
    specs = [variant.header.room for variant in rooms]
    rules = rules_for(specs[0])
    played = specs[0].score or any(agent.kinds for spec in specs for agent in spec.agents)
    inputs = [
        control_room(spec, "vote") if played and spec.question else (spec.question, spec.facts, spec.ids)
        for spec in specs
    ]
    points = [{}] if all(each == inputs[0] for each in inputs) else [variant.point for variant in rooms]
    if points == [{}]:
        options = replace(options, settings={**options.settings, **rooms[0].point})
    names = rules.default_arms(specs[0], list(rules.controls))
    return [_variant(file, options, name, point, True, ()) for point in points for name in names]


def _baseline(variants: Sequence[Variant], against: str | None, rules: BenchRules) -> int:
    names = [variant.name for variant in variants]
    if against is None:
        return names.index(rules.baseline) if rules.baseline in names else 0
    if against not in names:
        raise unknown("arm to compare against", against, names)
    return names.index(against)


def _live(variants: Sequence[Variant]) -> list[Variant]:
    return [variant for variant in variants if variant.change and variant.header.room.live_seats()]
