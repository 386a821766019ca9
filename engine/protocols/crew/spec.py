"""The keys of a crew room. The defaults are the ground rules of the `crew` room."""

import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal, Self, get_args

from msgspec import Meta
from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.events import Count
from jamroom.engine.core.spec import Policy, Positive, RoomSpec, Share, Speaker
from jamroom.engine.text.markers import bare
from jamroom.engine.text.wording import in_prose

Identity = Literal["zealot", "sentinel", "harbinger"]
IDENTITIES: tuple[Identity, ...] = get_args(Identity)
ROLES = {"zealot": "polishes the {work}", "sentinel": "verifies the work", "harbinger": "raises conflicts"}

MOST_PARTS = 64
ENDPOINTS = ("users", "posts", "comments", "tags", "likes", "media", "search", "feeds")
WHOLE_JOB = ("all", "everything", "whole")

_PLAIN_NAME = re.compile(r"[\w-]{1,40}")


class CrewAgent(Speaker, frozen=True, kw_only=True):
    identity: Identity | None = None
    strength: Share = 1.0


class CrewPolicy(Policy, frozen=True, kw_only=True):
    max_ticks: Count = 100
    deliberation: Count | Literal["unbounded"] = 3
    decompose: Literal["whole", "vague", "agreed"] = "agreed"
    claims: Literal["none", "announce", "acknowledge"] = "acknowledge"
    tie_break: Literal["none", "negotiate", "first_wins"] = "first_wins"
    action_bias: Share = 0.0
    listen_signal: bool = True
    folders_exist: bool = True
    phases: bool = False
    workspace: Literal["never", "at_poll", "live"] = "at_poll"
    show_internals: bool = False
    announce_writes: bool = False
    recover: bool = False
    completion: bool = True
    drive: Share = 0.6
    redundancy_cost: Share = 0.0
    serialize: bool = False
    assign: bool = False
    poll_ticks: Positive = 1
    think_ticks: Positive = 2
    stint: Positive = 3
    folder: str = "api"
    suffix: str = ".py"
    parts: Annotated[int, Meta(ge=1, le=MOST_PARTS)] | tuple[str, ...] = ENDPOINTS[:3]
    needs: dict[str, tuple[str, ...]] = {}  # by part, those that must be built first
    drafts: Positive = 1

    @property
    def job(self) -> tuple[str, ...]:
        """The names of the parts."""
        if isinstance(self.parts, tuple):
            return self.parts
        return (*ENDPOINTS, *(f"part{n}" for n in range(len(ENDPOINTS) + 1, self.parts + 1)))[: self.parts]

    def path_of(self, part: str) -> str:
        return f"{self.folder}/{part}{self.suffix}"

    @property
    def is_an_api(self) -> bool:
        """Only then do simulated agents talk of routes and status codes."""
        return (self.folder, self.suffix) == ("api", ".py") and self.job[0] in ENDPOINTS

    @property
    def work(self) -> str:
        return "code" if self.suffix == ".py" else "work"

    def named(self, part: str) -> str:
        """As it is written in a sentence."""
        return f"/{part}" if self.is_an_api else f"“{part}”"

    def listed(self, parts: Sequence[str]) -> str:
        return in_prose([self.named(part) for part in parts])

    def signal(self, marker: str, parts: Sequence[str]) -> str:
        """A marker takes several names only if they have slashes."""
        if self.is_an_api:
            return " ".join([f"!{marker}", *map(self.named, parts)])
        return " ".join(f"!{marker} {part}" for part in parts)

    def parts_among(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """The parts that a marker's names stand for."""
        whole = any(name in WHOLE_JOB for name in names)
        return tuple(part for part in self.job if whole or part in names)


class CrewSpec(RoomSpec, frozen=True, kw_only=True):
    policy: CrewPolicy = CrewPolicy()
    agents: tuple[CrewAgent, ...]

    def cautions(self) -> Iterator[str]:
        yield from super().cautions()
        scripts = {agent.id: agent.script for agent in self.agents if agent.script is not None}
        if silent := [who for who, script in scripts.items() if not any("!" in line for line in script)]:
            yield f"The script of {silent[0]} has no signal such as !ready, and the others may wait for one."

    def resolved(self) -> Self:
        job = self.policy.job
        if not 1 <= len(job) <= MOST_PARTS:
            raise BadInput(f"a job has 1 to {MOST_PARTS} parts, and this has {len(job)}.", ("policy", "parts"))
        for key, name in (("folder", self.policy.folder), *(("parts", part.removeprefix("/")) for part in job)):
            if not _PLAIN_NAME.fullmatch(name):
                mend = 'Use up to 40 letters, digits, "-" and "_".'
                mend += ' A file\'s ending goes in a key of its own, as in suffix = ".md".' if "." in name else ""
                raise BadInput(f'"{name[:60]}" cannot be a name in the workspace. {mend}', ("policy", key))
        parts = tuple(map(bare, job))
        for index, part in enumerate(parts):
            if part in (*WHOLE_JOB, *parts[:index]):
                cause = "stands for the whole job" if part in WHOLE_JOB else "is listed twice"
                raise BadInput(f'"{part}" {cause}. Give the part another name.', ("policy", "parts"))
        agents = tuple(_with_identity(agent, seat, self.policy.work) for seat, agent in enumerate(self.agents))
        policy = replace(self.policy, parts=parts, suffix=_suffix(self.policy.suffix), needs=_needs(self.policy, parts))
        return replace(self, policy=policy, agents=agents)


def _suffix(written: str) -> str:
    ending = written.strip().removeprefix(".")
    if ending and not all(map(_PLAIN_NAME.fullmatch, ending.split(".", 2))):
        raise BadInput(f'"{written[:60]}" cannot end the name of a file. Write it as in ".md".', ("policy", "suffix"))
    return ending and f".{ending}"


def _needs(policy: CrewPolicy, parts: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    needs = {bare(part): tuple(map(bare, needed)) for part, needed in policy.needs.items()}
    for part, needed in needs.items():
        for name in (name for name in (part, *needed) if name not in parts):
            raise unknown("part", name, parts, ("policy", "needs", part))
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        circle = " needs ".join(reversed(error.args[1]))
        raise BadInput(f"{circle}, so none of them can be first. Take one need out.", ("policy", "needs")) from None
    return needs


def _with_identity(agent: CrewAgent, seat: int, work: str) -> CrewAgent:
    named = (identity for identity in IDENTITIES if identity in (agent.role.lower(), agent.id.lower()))
    identity = agent.identity or next(named, IDENTITIES[seat % len(IDENTITIES)])
    return replace(agent, identity=identity, role=agent.role or ROLES[identity].format(work=work))
