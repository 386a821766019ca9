"""What can be asked for by name: the rooms in `rooms/builtin`, and the arms of each protocol."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.spec import STAGED
from jamroom.engine.protocols.registry import PROTOCOLS
from jamroom.engine.scoring.bench_rules import Arm
from jamroom.engine.stages.kinds import bench_rules_for, kind_of

FOLDER = Path(__file__).parent.parent / "builtin"
AS_WRITTEN = "room"  # the arm that changes nothing
FIRST = "launch"
STARTER = Path(__file__).parent / "starter.toml"


class Listing(Struct, frozen=True):
    name: str
    title: str
    protocol: str
    agents: int
    about: str


def builtin_paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.toml"), key=lambda path: path.stem)}


def listings() -> list[Listing]:
    """Grouped by protocol, in the registry's order."""
    found = []
    for name, path in builtin_paths().items():
        room = tomllib.loads(path.read_text(encoding="utf-8"))
        found.append(Listing(name, room["name"], kind_of(room), len(room["agents"]), room["about"]))
    return sorted(found, key=lambda listing: ([*PROTOCOLS, STAGED].index(listing.protocol), listing.name != FIRST))


@cache
def arms_of(protocol: str, has_question: bool = False) -> Mapping[str, Arm]:
    rules = bench_rules_for(protocol, has_question)
    if not rules.rooms_as_arms:
        return rules.arms()
    rooms = [room for room in listings() if room.protocol == protocol]
    policies = [tomllib.loads(builtin_paths()[room.name].read_text("utf-8")).get("policy", {}) for room in rooms]
    # A key that one room sets is back at its default in the others.
    defaults = dict.fromkeys(key for policy in policies for key in policy)
    return {room.name: Arm(room.about, defaults | policy) for room, policy in zip(rooms, policies, strict=True)}


def arm_named(name: str, protocol: str, has_question: bool = False) -> Arm:
    if name.lower() == AS_WRITTEN:
        return Arm("the room as it is written")
    arms = arms_of(protocol, has_question)
    if not arms:
        raise BadInput(f'unknown arm "{name}": {protocol} rooms have none. Use --set to change a setting.')
    if name.lower() not in arms:
        raise unknown("arm", name, [*arms, AS_WRITTEN])
    return arms[name.lower()]
