"""The protocols, and the detectors that they bring."""

from typing import Any

from jamroom.engine.core.registry import Registry
from jamroom.engine.findings.finding import Detector
from jamroom.engine.protocols.base import Protocol

PROTOCOLS: Registry[type[Protocol[Any]]] = Registry(
    "protocol",
    "jamroom.engine.protocols",
    {
        "chat": "chat.protocol:ChatProtocol",
        "jam": "jam.protocol:JamProtocol",
        "hive": "hive.protocol:HiveProtocol",
        "riff": "riff.protocol:RiffProtocol",
        "crew": "crew.protocol:CrewProtocol",
    },
)

# These run on every log, since a plain chat or an imported one may use any protocol's markers.
PROTOCOL_DETECTORS: Registry[type[Detector]] = Registry(
    "finding",
    "jamroom.engine.protocols",
    {
        "claim_loop": "crew.findings:ClaimLoop",
        "duplicate_work": "crew.findings:DuplicateWork",
        "endless_deliberation": "crew.findings:EndlessDeliberation",
        "cascade": "hive.cascade:Cascade",
    },
)


def protocol_named(name: str) -> type[Protocol[Any]]:
    return PROTOCOLS.named(name, ("protocol",))
