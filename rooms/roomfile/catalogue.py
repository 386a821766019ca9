"""The built-in rooms: every TOML file in `rooms/builtin`."""

import tomllib
from pathlib import Path

from msgspec import Struct

from jamroom.engine.core.spec import STAGED
from jamroom.engine.protocols.registry import PROTOCOLS
from jamroom.engine.stages.kinds import kind_of

FOLDER = Path(__file__).parent.parent / "builtin"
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
