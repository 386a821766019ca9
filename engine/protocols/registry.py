"""The protocols, one line each. Each is imported when a room first needs it."""

from functools import cache
from pkgutil import resolve_name
from typing import Any

import msgspec

from engine.errors import unknown
from engine.protocol import Protocol
from engine.spec import RoomSpec

PROTOCOLS = {
    "chat": "engine.chat.protocol:Chat",
    "jam": "engine.jam.protocol:Jam",
    "hive": "engine.hive.protocol:Hive",
    "riff": "engine.riff.protocol:Riff",
    "crew": "engine.crew.protocol:Crew",
}


@cache
def protocol_named(name: str) -> type[Protocol[Any]]:
    if name not in PROTOCOLS:
        raise unknown("protocol", name, PROTOCOLS, ("protocol",))
    protocol: type[Protocol[Any]] = resolve_name(PROTOCOLS[name])
    return protocol


def spec_from(recorded: dict[str, Any]) -> RoomSpec:
    """A definition as a log records it: already checked and resolved."""
    spec: RoomSpec = msgspec.convert(recorded, protocol_named(str(recorded.get("protocol"))).spec_type)
    return spec
