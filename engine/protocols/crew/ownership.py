"""How a simulated agent gets a part of its own: claims, clashes and acknowledgements."""

from collections.abc import Sequence

from jamroom.engine.core.dice import Dice
from jamroom.engine.protocols.crew.beliefs import Beliefs, CrewMove, assigned

VAGUE_PARTS = 2  # what a slice covers when nobody has drawn the lines between them


class Ownership:
    def __init__(self, beliefs: Beliefs, dice: Dice) -> None:
        self.beliefs, self.dice = beliefs, dice
        self.policy, self.board, self.who = beliefs.policy, beliefs.me.board, beliefs.agent.id
        self.unbuilt, self.crew = beliefs.unbuilt, beliefs.working
        # A claim lapses when its part is built or its author has left.
        self.claims = [c for c in self.board.claims if c.part in self.unbuilt and c.agent in self.crew]
        self.mine = [claim for claim in self.claims if claim.agent == self.who]
        self.theirs = [claim for claim in self.claims if claim.agent != self.who]
        taken = {claim.part for claim in self.theirs}
        self.free = [part for part in self.unbuilt if part not in taken]
        # With a shared plan and nowhere left to move to, even a crew with no rule falls back on who came first.
        self.first_wins = self.policy.tie_break == "first_wins" or (self.policy.decompose == "agreed" and not self.free)
        self.rivals = [
            rival
            for rival in self.theirs
            if any(rival.part == own.part and (rival.seq < own.seq or not self.first_wins) for own in self.mine)
        ]
        lost = {rival.part for rival in self.rivals}
        self.held = [claim for claim in self.mine if claim.part not in lost]

    def share(self) -> Sequence[str] | None:
        """The unbuilt parts that are agreed to be this agent's, or None while there is no agreement."""
        policy = self.policy
        if policy.assign:
            return [part for part in assigned(self.who, self.beliefs.crew, policy.job) if part in self.unbuilt]
        if policy.claims == "none":
            return self.unbuilt if policy.decompose == "agreed" and self.board.planned else None
        if not self.held:
            return () if self.first_wins and not self.free else None
        if (self.rivals and not self.first_wins) or self.held[-1].seq >= self.beliefs.me.seen:
            return None
        # A negotiated deal is one package: a new claim by anyone reopens all of it.
        deal = self.claims if policy.tie_break == "negotiate" else self.held
        if policy.claims == "acknowledge" and not all(self.board.accepted(claim, self.crew) for claim in deal):
            return None
        return [claim.part for claim in self.held]

    def move(self, restless: bool) -> CrewMove | None:
        """What there is to say about who owns what. A `restless` agent reopens whatever is negotiable."""
        policy = self.policy
        if policy.assign or policy.claims == "none":
            return None
        has_polled_since = not self.mine or self.mine[-1].seq < self.beliefs.me.seen
        if self.rivals and not self.first_wins and has_polled_since:
            rival = self.rivals[0]
            if policy.tie_break == "none":
                return self._claim("restart", rival.agent, rival.part)
            return self._claim("defer", rival.agent) if restless or rival.seq < self.mine[-1].seq else None
        if not self.held and (self.free or not self.first_wins) and has_polled_since:
            return self._claim("yield", self.rivals[0].agent) if self.rivals else self._claim("claim")
        nothing_built = len(self.unbuilt) == len(policy.job)
        if policy.tie_break == "negotiate" and restless and self.theirs and nothing_built and has_polled_since:
            wanted = self.dice.pick("counter", self.theirs)
            return CrewMove("counter", self._slice(wanted.part), wanted.agent)
        if self.must_acknowledge() and (self.first_wins or not self.rivals):
            latest = self.theirs[-1]
            owner = next(claim.agent for claim in self.claims if claim.part == latest.part)
            return (
                CrewMove("acknowledge", [latest.part], owner) if owner != self.who else CrewMove("keep", [latest.part])
            )
        return None

    def move_upstream(self) -> CrewMove | None:
        """All that it holds must wait for other parts. If nobody has taken one of those, it does."""
        if self.policy.assign or self.policy.claims == "none":
            return None
        wanted = {needed for part in self.unbuilt for needed in self.beliefs.lacking(part)}
        open_now = [part for part in self.free if part in wanted and not self.beliefs.lacking(part)]
        if not open_now:
            return None
        return CrewMove("upstream", [self.dice.pick("part", open_now)], acknowledges=self.must_acknowledge())

    def must_acknowledge(self) -> bool:
        accepted_below = self.board.acknowledged.get(self.who, 0)
        return self.policy.claims == "acknowledge" and any(claim.seq >= accepted_below for claim in self.theirs)

    def _claim(self, act: str, rival: str = "", *also_open: str) -> CrewMove:
        parts = self._slice(self.dice.pick("part", [*self.free, *also_open] or self.unbuilt))
        if act in ("defer", "yield") and set(parts) == {claim.part for claim in self.mine}:
            act = "insist"  # it has found nowhere else to go
        clear = self.policy.tie_break == "first_wins" or (act == "claim" and set(parts) <= set(self.free))
        return CrewMove(act, parts, rival, acknowledges=clear and self.must_acknowledge())

    def _slice(self, part: str) -> list[str]:
        """What an agent that is after this part asks for, by how well the job has been cut up."""
        if self.policy.decompose == "whole":
            return self.unbuilt
        first = self.unbuilt.index(part)
        size = VAGUE_PARTS if self.policy.decompose == "vague" else 1
        return (self.unbuilt[first:] + self.unbuilt[:first])[:size]
