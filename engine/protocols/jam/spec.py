"""The keys of a jam room."""

from typing import Annotated, Literal

from msgspec import Meta

from jamroom.engine.metronome import Phase, PhaseName
from jamroom.engine.protocols.jam.mixing import Method
from jamroom.engine.spec import PhasedPolicy, Positive, RoomSpec, Share, Speaker


class Voice(Speaker, frozen=True, kw_only=True):
    role: Literal["builder", "explorer", "critic", "researcher", "integrator"] = "builder"
    tendency: int | None = None
    actions: tuple[Literal[-1, 0, 1], ...] = ()
    rule: Literal["parallel", "contrary", "free", "resolve"] = "free"
    weight: Annotated[float, Meta(ge=0, le=1e9)] = 1.0
    sway: Share = 0.0


class JamPolicy(PhasedPolicy, frozen=True, kw_only=True):
    sprints: Positive = 3
    mixer: Method | dict[Literal[PhaseName, "default"], Method] = "weighted"

    def mixer_in(self, phase: Phase) -> Method:
        if isinstance(self.mixer, str):
            return self.mixer
        return self.mixer.get(phase.value) or self.mixer.get("default", "weighted")


class JamSpec(RoomSpec, frozen=True, kw_only=True):
    policy: JamPolicy = JamPolicy()
    agents: tuple[Voice, ...]
