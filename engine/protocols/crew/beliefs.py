"""What one agent believes about the job, and the move that it decides on."""

from collections.abc import Sequence

from msgspec import Struct

from jamroom.engine.protocols.crew.board import Phase
from jamroom.engine.protocols.crew.member import MemberState
from jamroom.engine.protocols.crew.spec import CrewAgent, CrewPolicy, Identity
from jamroom.engine.protocols.crew.workspace import INTERNALS

DRIVES = {
    "zealot": "You care for clean {work}, and are driven to polish it.",
    "sentinel": "You care for {work} that holds up, and are driven to verify it.",
    "harbinger": "You care for what could go wrong, and are driven to raise conflicts.",
}


class Beliefs(Struct, frozen=True):
    policy: CrewPolicy
    agent: CrewAgent
    me: MemberState
    crew: tuple[str, ...]  # everyone in the room, despawned or not

    @property
    def identity(self) -> Identity:
        return self.agent.identity or "zealot"

    @property
    def urge(self) -> float:
        return self.policy.drive * self.agent.strength

    @property
    def working(self) -> list[str]:
        return [who for who in self.crew if who not in self.me.board.gone]

    @property
    def unbuilt(self) -> list[str]:
        return self.me.unbuilt(self.policy)

    @property
    def has_heard_others(self) -> bool:
        return bool(self.me.board.speakers - {self.agent.id})

    def lacking(self, part: str) -> list[str]:
        """What a part must wait for. An agent knows of that from a plan, an assignment or its own failed write."""
        knows = self.me.board.planned or self.policy.assign or part in self.me.waiting
        needs = self.policy.needs.get(part, ()) if knows else ()
        return [needed for needed in needs if needed in self.unbuilt]

    @property
    def phase(self) -> Phase:
        return self.me.board.phase(self.working, self.policy.job)

    @property
    def internals(self) -> list[str]:
        return list(INTERNALS) if self.policy.show_internals and self.policy.workspace != "never" else []

    def __str__(self) -> str:
        policy, me = self.policy, self.me
        lines = [DRIVES[self.identity].format(work=policy.work)] if self.urge else []
        lines.append(f"The job: {', '.join(f'{policy.named(part)} in {policy.path_of(part)}' for part in policy.job)}.")
        waits = {part: lacking for part in policy.needs if (lacking := self.lacking(part))}
        lines += [f"{policy.named(part)} cannot be built before {policy.listed(waits[part])}." for part in waits]
        if policy.drafts > 1:
            lines.append(f"A part takes {policy.drafts} writes in a row by one agent. Until then it is a placeholder.")
        if policy.phases:
            lines.append(f"The phase is {self.phase}.")
        if policy.assign:
            lines.append(f"Your parts: {policy.listed(assigned(self.agent.id, self.crew, policy.job)) or 'none'}.")
        if me.board.claims:
            claims = (f"{policy.named(claim.part)} by @{claim.agent}" for claim in me.board.claims)
            lines.append(f"Claims, oldest first: {', '.join(claims)}.")
        files = [
            f"{path} ({'a placeholder, ' if file.drafts_left else ''}revision {file.revision}, by {file.writer})"
            for path, file in me.workspace.files.items()
        ]
        listing = ", ".join([*(f"{folder}/" for folder in sorted(me.workspace.folders)), *files, *self.internals])
        if policy.workspace == "never":
            lines.append(f"You cannot list the workspace. You know of: {listing or 'no file'}.")
        else:
            lines.append(f"The workspace, when you last saw it: {listing or 'empty'}.")
        return "\n".join(lines)


def assigned(who: str, crew: Sequence[str], job: tuple[str, ...]) -> tuple[str, ...]:
    """The parts that an orchestrator gives this agent, handing them out in turn."""
    return job[crew.index(who) :: len(crew)] if who in crew else ()


class CrewMove(Struct, frozen=True):
    act: str  # which of the phrases to say; "" says nothing
    parts: Sequence[str] = ()
    whom: str = ""
    tool: str = ""
    path: str = ""
    others: Sequence[str] = ()  # the parts that `parts` must wait for, or that are still lacking
    acknowledges: bool = False
    concurs: bool = False
