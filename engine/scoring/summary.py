"""A run in brief: the object that `--json` prints."""

from typing import Any

from msgspec import Struct

from jamroom.engine.core.events import Scored, StopReason
from jamroom.engine.findings.finding import Finding
from jamroom.engine.findings.suspect import Suspect, went_wrong
from jamroom.engine.gauges.totals import Harmony
from jamroom.engine.state import Usage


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
    silent: list[str]  # the agents who never spoke
    unsaid: dict[str, list[str]]  # by simulated agent, the lines of its brief that never came up
    chats: int = 1  # the separate runs in its file
    suspect: Suspect | None = None
    score: Scored | None = None

    @property
    def went_wrong(self) -> bool:
        return self.stop is not None and went_wrong(self.stop.reason, self.result.get("correct"))
