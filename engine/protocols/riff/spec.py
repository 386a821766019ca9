"""The keys of a riff room."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.spec import Agent, Definition, Live, Policy, Positive, RoomSpec
from jamroom.engine.protocols.riff.session import Quality
from jamroom.engine.text.words import caseless

JUDGE = "judge"
SLOT = re.compile(r"\{(\w+)\}")

# Neighbours are opposites: the first and the second, the third and the fourth, and so on.
USUAL_PITCH = "{thing} for {crowd} that {twist}, {price}"
USUAL_PARTS = {
    "thing": (
        "a pocket notebook",
        "a public billboard",
        "a slow pen pal",
        "an instant hotline",
        "a members' club",
        "an open market",
    ),
    "crowd": (
        "complete beginners",
        "jaded experts",
        "busy parents",
        "bored teenagers",
        "city commuters",
        "remote villages",
    ),
    "twist": (
        "forgets everything overnight",
        "remembers every last detail",
        "only asks questions",
        "only gives orders",
        "grows with each use",
        "shrinks as you improve",
    ),
    "price": (
        "free for ever",
        "priced like jewellery",
        "paid by the minute",
        "bought once for life",
        "funded by strangers",
        "funded by your friends",
    ),
}

Style = Literal["rivals", "committee", "solo"]
Parts = Annotated[tuple[Annotated[str, Meta(min_length=1)], ...], Meta(min_length=1)]


class ScriptedRiff(Definition, frozen=True, kw_only=True):
    """A scripted riff with its own marks."""

    text: str
    quality: Literal["weak", "ok", "strong", -1, 0, 1] | None = None
    surprise: float | None = None

    def __str__(self) -> str:
        return self.text

    @property
    def grade(self) -> Quality | None:
        if isinstance(self.quality, str):
            return Quality[self.quality.upper()]
        return None if self.quality is None else Quality(self.quality)


class Riffer(Agent, frozen=True, kw_only=True):
    script: tuple[str | ScriptedRiff, ...] | None = None


class RiffPolicy(Policy, frozen=True, kw_only=True):
    rounds: Positive = 12
    stale_threshold: Positive = 5
    style: Style = "rivals"
    pitch: str = ""
    parts: dict[str, Parts] = {}


class RiffSpec(RoomSpec, frozen=True, kw_only=True):
    policy: RiffPolicy = RiffPolicy()
    agents: tuple[Riffer, ...]
    judge: Live | None = None

    def seats(self) -> dict[str, Live | None]:
        return {JUDGE: self.judge} | super().seats()

    @property
    def gives(self) -> tuple[str, ...]:
        return "pitches", "decision"

    def policy_cautions(self) -> Iterator[str]:
        if self.policy.parts == USUAL_PARTS and any(agent.simulated for agent in self.agents):
            yield "Simulated riffers pitch stock ideas, whatever the task, until [policy] has its own parts."

    def most_calls(self) -> int:
        return min(self.policy.max_ticks, self.policy.rounds * len(self.agents)) * (2 if self.judge else 1)

    def resolved(self) -> Self:
        if self.judge and not self.judge.kinds:
            raise BadInput("a judge needs one of model, command, python or human.", (JUDGE,))
        if self.judge and JUDGE in map(caseless, self.ids):
            raise BadInput(f'the id "{JUDGE}" is taken by the [judge] seat. Rename that participant.', (JUDGE,))
        parts = self.policy.parts or USUAL_PARTS
        if len(parts) > limits.RIFF_LISTS:
            cause = f"{len(parts):,} lists of parts are over the limit of {limits.RIFF_LISTS} in one pitch. Use fewer."
            raise BadInput(cause, ("policy", "parts"))
        pitch = self.policy.pitch or (" ".join(f"{{{slot}}}" for slot in parts) if self.policy.parts else USUAL_PITCH)
        slots = SLOT.findall(pitch)
        for slot in slots:
            if slot not in parts:
                raise unknown("list of parts", slot, parts, ("policy", "pitch"))
        for slot in parts:
            if slot not in slots:
                raise BadInput(f"the pitch never uses these parts. Put {{{slot}}} in it.", ("policy", "parts", slot))
        return replace(self, policy=replace(self.policy, parts=parts, pitch=pitch))
