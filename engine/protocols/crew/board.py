"""What the markers in the chat have settled. Like the workspace, a board is replaced and never changed."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.events import Message
from jamroom.engine.protocols.crew.spec import CrewPolicy
from jamroom.engine.text.markers import Marker

Phase = Literal["design", "plan", "build", "review"]


class Claim(Struct, frozen=True):
    agent: str
    part: str
    seq: int


class Board(Struct, frozen=True):
    messages: int = 0
    speakers: frozenset[str] = frozenset()
    planned: bool = False
    agreed: tuple[str, ...] = ()  # who has said !consensus, in order
    ready: frozenset[str] = frozenset()  # who has said !ready to start
    claims: tuple[Claim, ...] = ()  # oldest first
    ever_claimed: frozenset[str] = frozenset()
    acknowledged: Mapping[str, int] = {}  # each agent accepts the claims in messages numbered below this
    reported: frozenset[str] = frozenset()  # the parts said to be built
    gone: frozenset[str] = frozenset()

    def after(self, message: Message, markers: Sequence[Marker], seen: int, policy: CrewPolicy) -> "Board":
        """`seen` is how many messages the author had read: nobody can acknowledge a claim that it has not seen."""
        who = message.author
        board = replace(self, messages=self.messages + 1, speakers=self.speakers | {who})
        claimed: list[str] = []
        for marker in markers:
            match marker.name:
                case "claim":
                    claimed += policy.parts_among(marker.about)
                case "acknowledge":
                    board = replace(board, acknowledged={**board.acknowledged, who: seen})
                case "consensus" | "plan":
                    agreed = tuple(dict.fromkeys((*board.agreed, who)))
                    board = replace(board, agreed=agreed, planned=board.planned or marker.name == "plan")
                case "ready" if parts := [part for part in marker.about if part in policy.job]:
                    board = replace(board, reported=board.reported.union(parts))
                case "ready":
                    board = replace(board, ready=board.ready | {who})
                case "despawn":
                    board = replace(board, gone=board.gone | {who})
        return board._claimed(who, claimed, message.seq) if claimed else board

    def _claimed(self, who: str, parts: Sequence[str], seq: int) -> "Board":
        """New claims replace an agent's unfinished ones. A part that it claims again keeps its place in the queue."""
        kept = [c for c in self.claims if c.agent != who or c.part in parts or c.part in self.reported]
        held = {claim.part for claim in kept if claim.agent == who}
        new = (Claim(who, part, seq) for part in dict.fromkeys(parts) if part not in held)
        return replace(self, claims=(*kept, *new), ever_claimed=self.ever_claimed.union(parts))

    def claimants(self, part: str) -> list[str]:
        return [claim.agent for claim in self.claims if claim.part == part]

    def accepted(self, claim: Claim, crew: Collection[str]) -> bool:
        return all(who == claim.agent or self.acknowledged.get(who, 0) > claim.seq for who in crew)

    def phase(self, crew: Collection[str], job: Collection[str]) -> Phase:
        if self.reported.issuperset(job):
            return "review"
        if not set(self.agreed).issuperset(crew):
            return "design"
        return "build" if self.ready.issuperset(crew) else "plan"
