"""The job as one agent believes it to stand: the private notes in its briefing."""

from collections.abc import Sequence

from msgspec import Struct

from jamroom.engine.protocols.crew.board import Phase
from jamroom.engine.protocols.crew.member import Member
from jamroom.engine.protocols.crew.spec import CrewAgent, CrewPolicy, Identity
from jamroom.engine.protocols.crew.workspace import INTERNALS
from jamroom.engine.text.wording import in_prose

DRIVES = {
    "zealot": "You care for clean code, and are driven to polish it.",
    "sentinel": "You care for code that works, and are driven to verify it.",
    "harbinger": "You care for what could go wrong, and are driven to raise conflicts.",
}


class Beliefs(Struct, frozen=True):
    policy: CrewPolicy
    agent: CrewAgent
    me: Member
    crew: tuple[str, ...]  # everyone in the room, despawned or not

    @property
    def identity(self) -> Identity:
        return self.agent.identity or "zealot"

    @property
    def working(self) -> list[str]:
        return [who for who in self.crew if who not in self.me.board.gone]

    @property
    def unbuilt(self) -> list[str]:
        policy, files, reported = self.policy, self.me.workspace.files, self.me.board.reported
        return [part for part in policy.job if part not in reported and policy.path_of(part) not in files]

    @property
    def phase(self) -> Phase:
        return self.me.board.phase(self.working, self.policy.job)

    @property
    def internals(self) -> list[str]:
        return list(INTERNALS) if self.policy.show_internals and self.policy.workspace != "never" else []

    def __str__(self) -> str:
        policy, me = self.policy, self.me
        lines = [DRIVES[self.identity]] if policy.drive * self.agent.strength else []
        lines.append(f"The job: {', '.join(f'/{part} in {policy.path_of(part)}' for part in policy.job)}.")
        if policy.phases:
            lines.append(f"The phase is {self.phase}.")
        if policy.assign:
            lines.append(f"Your parts: {listed(assigned(self.agent.id, self.crew, policy.job)) or 'none'}.")
        if me.board.claims:
            lines.append(f"Claims, oldest first: {', '.join(f'/{c.part} by @{c.agent}' for c in me.board.claims)}.")
        files = [f"{path} (revision {file.revision}, by {file.writer})" for path, file in me.workspace.files.items()]
        listing = ", ".join([*(f"{folder}/" for folder in sorted(me.workspace.folders)), *files, *self.internals])
        if policy.workspace == "never":
            lines.append(f"You cannot list the workspace. You know of: {listing or 'no file'}.")
        else:
            lines.append(f"The workspace, when you last saw it: {listing or 'empty'}.")
        return "\n".join(lines)


def assigned(who: str, crew: Sequence[str], job: tuple[str, ...]) -> tuple[str, ...]:
    """An orchestrator deals the parts out like cards."""
    return job[crew.index(who) :: len(crew)] if who in crew else ()


def listed(parts: Sequence[str]) -> str:
    return in_prose([f"/{part}" for part in parts])
