"""The keys of a jam room."""

from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from jamroom.engine.core.errors import unknown
from jamroom.engine.core.metronome import TaskProgression, phase_named
from jamroom.engine.core.spec import PhasedPolicy, Positive, RoomSpec, Share, Speaker
from jamroom.engine.protocols.jam.voices import Method, Role

ROLES = tuple(role.value for role in Role)


class Voice(Speaker, frozen=True, kw_only=True):
    role: str = "builder"
    tendency: int | None = None
    actions: tuple[Literal[-1, 0, 1], ...] = ()
    rule: Literal["parallel", "contrary", "free", "resolve"] = "free"
    weight: Annotated[float, Meta(ge=0, le=1e9)] = 1.0
    sway: Share = 0.0


class JamPolicy(PhasedPolicy, frozen=True, kw_only=True):
    sprints: Positive = 3
    mixer: Method | dict[str, Method] = "weighted"

    def mixer_in(self, phase: str) -> Method:
        if isinstance(self.mixer, str):
            return self.mixer
        return self.mixer.get(phase) or self.mixer.get("default", "weighted")


class JamSpec(RoomSpec, frozen=True, kw_only=True):
    reads_briefs: ClassVar[bool] = True
    takes_a_question: ClassVar[bool] = True

    policy: JamPolicy = JamPolicy()
    agents: tuple[Voice, ...]

    def most_calls(self) -> int:
        policy = self.policy
        ticks = min(policy.max_ticks, policy.sprints * policy.turns_per_sprint * policy.ticks_per_turn)
        return ticks * (1 + len(self.live_seats()))  # each votes, and one speaks

    def resolved(self) -> Self:
        policy = self.policy.with_known_phases()
        if isinstance(policy.mixer, dict):
            mixers = {"default" if key.lower() == "default" else phase_named(key): m for key, m in policy.mixer.items()}
            known = dict.fromkeys(("default", *policy.phases, *TaskProgression.STANDARD))
            for phase in mixers:
                if phase not in known:
                    raise unknown("phase", phase, known, ("policy", "mixer"))
            policy = replace(policy, mixer=mixers)
        voices = (replace(voice, role=self.role_of(seat, voice, ROLES)) for seat, voice in enumerate(self.agents))
        return replace(self, policy=policy, agents=tuple(voices))

    def temperament(self, seat: int) -> str:
        """The role that a voice votes by. One that is no jam role takes the next in order."""
        role = self.agents[seat].role
        return role if role in ROLES else ROLES[seat % len(ROLES)]
