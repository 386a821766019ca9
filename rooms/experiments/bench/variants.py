"""The rows of a bench: a room file under each arm, at each point of a sweep."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.log.header import Header
from jamroom.engine.scoring.bench_rules import BenchRules, Kernel
from jamroom.engine.stages.kinds import bench_rules_of
from jamroom.rooms.io.escaping import command_line
from jamroom.rooms.roomfile.cases import Case
from jamroom.rooms.roomfile.catalogue import AS_WRITTEN, arm_named, arms_of
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.roomfile.controls import control_room
from jamroom.rooms.roomfile.loader import Options, RoomFile
from jamroom.rooms.roomfile.settings import as_typed
from jamroom.rooms.seats.seating import OwnFunctions

Point = Mapping[str, object]
FilledRooms = dict[tuple[str, str, int], RoomSpec]


class Variant(Struct, frozen=True):
    """One arm at one point of a grid."""

    name: str
    arm: str
    about: str
    point: Point
    file: RoomFile
    change: Change
    header: Header  # of its first case; for a control, of the room that the control is made from
    kernel: Kernel = ""  # without one, each room is played tick by tick
    is_control: bool = False
    is_formula: bool = False

    @property
    def engine(self) -> str:
        return "formula" if self.is_formula else "batch" if self.kernel else "tick"

    @property
    def rules(self) -> BenchRules:
        return bench_rules_of(self.header.room)

    @property
    def is_live(self) -> bool:
        return not self.is_formula and self.header.room.has_live_players

    @property
    def has_live_agents(self) -> bool:
        """Whether anything but the room's own rules is live, so that a run may cost money."""
        return any(name != seat.python for name, seat in self.header.room.live_seats().items())

    @property
    def most_calls(self) -> int:
        """In one room."""
        if self.is_control:
            return len(self.header.room.agents) if self.arm == "vote" else 1
        return self.header.room.most_calls()

    def header_for(self, case: Case | None, seed: int, filled: FilledRooms | None = None) -> Header:
        """`filled` lets repeats and controls share the work of filling in a case."""
        spec, filled = self.header.room, {} if filled is None else filled
        if case:
            options = replace(self.change.options, seed=0, arm=None if self.is_control else self.change.options.arm)
            if (key := (self.file.label, repr(options), case.number)) not in filled:
                filled[key] = self.file.define(options, case)
            spec = filled[key]
        spec = replace(spec, seed=seed)
        played_control = self.is_control and not self.is_formula
        return replace(self.header, room=control_room(spec, self.arm) if played_control else spec)

    def options_for(self, case: Case | None, seed: int) -> Options:
        return replace(self.change.options, seed=seed, case=case.number if case else None)

    def command(self, case: Case | None, seed: int) -> str:
        """The command that plays one of its rooms on the screen."""
        room, flags = self.file.label, replace(self.change, options=self.options_for(case, seed)).flags()
        return command_line(["jamroom", "watch", f"./{room}" if room.startswith("-") else room, *flags])


def variants_of(
    file: RoomFile, options: Options, arms: Sequence[str], points: Sequence[Point], own: OwnFunctions
) -> list[Variant]:
    """With no arms named, a bench has the protocol's arms, and a sweep has the room itself and its controls."""
    if arms:
        return [_variant(file, options, arm, point, len(arms) > 1, own) for point in points for arm in arms]
    rooms = [_variant(file, options, AS_WRITTEN, point, False, own) for point in points]
    if points[0]:
        return [*_sweep_controls(rooms, own), *rooms]
    spec = rooms[0].header.room
    names = bench_rules_of(spec).default_arms(_seated(spec, own), list(arms_of(spec.kind, spec.question is not None)))
    variants = [_variant(file, options, arm, {}, True, own) for arm in names]
    repeated = any(each.header.room == spec and not each.is_control for each in variants)
    return variants if repeated else [*variants, *rooms]


def _variant(file: RoomFile, options: Options, name: str, point: Point, among_arms: bool, own: OwnFunctions) -> Variant:
    """A control is a formula only while its agents are simulated and no scorer needs a log."""
    given = replace(options, settings={**options.settings, **point}, arm=None if name == AS_WRITTEN else name)
    arm = arm_named(name, file.kind_with(given), file.has_question(given))
    label = " ".join([name] * (among_arms or not point) + [f"{key}={as_typed(value)}" for key, value in point.items()])
    if not arm.formula:
        return Variant(label, name, arm.about, point, file, Change(options=given), file.header(given))
    whole = replace(given, arm=None, settings={**arm.settings, **given.settings})
    header = file.header(whole)
    spec = _seated(header.room, own)
    if name not in bench_rules_of(spec).default_arms(spec, [name]):
        raise BadInput(f'the control "{name}" has nothing to work from in {file.label}.')
    if _plays_controls(spec):
        return Variant(label, name, arm.about, point, file, Change(options=given), header, is_control=True)
    change = Change(options=whole)
    return Variant(label, name, arm.about, point, file, change, header, arm.formula, is_control=True, is_formula=True)


def _seated(spec: RoomSpec, own: OwnFunctions) -> RoomSpec:
    """For planning, an agent that the caller's own function answers for counts as a Python seat."""
    agents = tuple(replace(agent, python="(function)") if agent.id in own.agents else agent for agent in spec.agents)
    return replace(spec, agents=agents)


def _plays_controls(spec: RoomSpec) -> bool:
    return bool((spec.question and spec.score) or any(agent.kinds for agent in spec.agents))


def _sweep_controls(rooms: Sequence[Variant], own: OwnFunctions) -> list[Variant]:
    """Once for all the points, unless they differ in what the controls work from."""
    first, specs = rooms[0], [_seated(variant.header.room, own) for variant in rooms]
    if not (names := first.rules.default_arms(specs[0], list(first.rules.controls))):
        return []
    inputs = [control_room(s, "vote") if _plays_controls(s) else (s.question, s.facts, s.ids) for s in specs]
    points: list[Point] = [{}] if all(each == inputs[0] for each in inputs) else [variant.point for variant in rooms]
    return [_variant(first.file, first.change.options, name, point, True, own) for point in points for name in names]
