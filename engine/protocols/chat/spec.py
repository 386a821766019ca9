"""The keys of a chat room."""

from collections.abc import Iterator
from typing import Literal, Self

from msgspec.structs import replace

from jamroom.engine.errors import BadInput, unknown
from jamroom.engine.events import Count
from jamroom.engine.spec import PhasedPolicy, RoomSpec, Speaker


class ChatPolicy(PhasedPolicy, frozen=True, kw_only=True):
    speaker: Literal["ladder", "round_robin", "random", "relay", "none"] = "ladder"
    max_hops: Count = 8
    stop_on: tuple[str, ...] = ()
    orchestrator: str = ""


class ChatSpec(RoomSpec, frozen=True, kw_only=True):
    policy: ChatPolicy = ChatPolicy()
    agents: tuple[Speaker, ...]

    def cautions(self) -> Iterator[str]:
        in_order = self.policy.speaker not in ("ladder", "none")
        if in_order and any(cue.tick is None for cue in self.cues) and any(agent.simulated for agent in self.agents):
            yield f"A cue with no tick waits for quiet, which never comes in {self.policy.speaker}. Give it a tick."

    def resolved(self) -> Self:
        ids = [agent.id for agent in self.agents]
        if self.policy.orchestrator not in ("", *ids):
            raise unknown("agent", self.policy.orchestrator, ids, ("policy", "orchestrator"))
        if not all(word.strip() for word in self.policy.stop_on):
            raise BadInput("a stop word is blank. Remove it.", ("policy", "stop_on"))
        return replace(self, policy=replace(self.policy, orchestrator=self.policy.orchestrator or ids[0]))
