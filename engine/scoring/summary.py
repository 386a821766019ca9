"""A run in brief: the object that `--json` prints."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from jamroom.engine.events import StopReason
from jamroom.engine.findings.finding import Finding
from jamroom.engine.harmony import Harmony
from jamroom.engine.state import Usage

if TYPE_CHECKING:
    from jamroom.engine.log.log import Log


class Stopped(Struct, frozen=True):
    reason: StopReason
    detail: str


class Summary(Struct, frozen=True):
    room: str
    protocol: str
    seed: int | None  # an imported transcript has none
    format: str
    ticks: int
    turns: int
    messages: int
    stop: Stopped | None
    harmony: Harmony
    result: dict[str, Any]
    findings: list[Finding]
    speakers: dict[str, int]
    usage: dict[str, Usage]


def summarise(log: "Log") -> Summary:
    state = log.head.copy()
    state.close_tick()
    source = log.header.source
    return Summary(
        room=state.spec.name,
        protocol=state.spec.protocol,
        seed=None if source and not log.header.forks else state.spec.seed,
        format=source.format if source else "jamroom",
        ticks=state.tick,
        turns=state.turns,
        messages=len(log.messages),
        stop=Stopped(state.stop.reason, state.stop.detail) if state.stop else None,
        harmony=state.harmony.reading(),
        result=state.protocol.result(state, log.between(0, state.tick)),
        findings=log.findings,
        speakers=log.speakers(),
        usage=state.usage,
    )
