"""The protocols, one line each. Each is imported when a room first needs it."""

from functools import cache
from pkgutil import resolve_name
from typing import Any

import msgspec

from jamroom.engine.errors import unknown
from jamroom.engine.protocol import Protocol
from jamroom.engine.spec import RoomSpec

PROTOCOLS = {
    "chat": "jamroom.engine.protocols.chat.protocol:Chat",
    "jam": "jamroom.engine.protocols.jam.protocol:Jam",
    "hive": "jamroom.engine.protocols.hive.protocol:Hive",
    "riff": "jamroom.engine.protocols.riff.protocol:Riff",
    "crew": "jamroom.engine.protocols.crew.protocol:Crew",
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
