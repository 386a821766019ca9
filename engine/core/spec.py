"""The definition of a room: what a room file says. Protocols extend these types with their own keys."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from jamroom.engine.core.errors import unknown
from jamroom.engine.core.events import GENERAL, OPERATOR, Count, Handover
from jamroom.engine.core.metronome import TaskProgression, phase_named

STAGED = "staged"
MASTER = "master"  # the author of a game master's lines
# The policy keys that no stage has for itself.
ROOM_WIDE = ("max_ticks", "token_budget", "max_failures", "max_tool_rounds", "tool_timeout")

Positive = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=-1e9, le=1e9)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Words = Annotated[str, Meta(min_length=1)]
Seed = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Topology = Literal["mesh", "star", "ring", "chain"]


class Definition(Struct, frozen=True, kw_only=True):
    pass


class Live(Definition, frozen=True, kw_only=True):
    """What answers for a seat when it is neither scripted nor simulated."""

    model: str = ""
    base_url: str = ""
    api_key_env: str = ""
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_tokens: Positive | None = None
    request: dict[str, Any] = {}  # further fields for a model's request
    command: tuple[str, ...] = ()
    python: str = ""
    human: bool = False
    timeout: Seconds = 60.0

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in ("model", "command", "python", "human") if getattr(self, kind)]


class MasterSeat(Live, frozen=True, kw_only=True):
    """The seat of a game master. It is a rule of the room, and not a player whose calls take time or money."""


class ToolSeat(Live, frozen=True, kw_only=True):
    """The seat of a function that agents may call."""


class Prompts(Definition, frozen=True, kw_only=True):
    """Templates that replace those in `prompts.py`."""

    system: str | None = None
    turn: str | None = None

    def over(self, other: "Prompts") -> "Prompts":
        system = other.system if self.system is None else self.system
        return Prompts(system=system, turn=other.turn if self.turn is None else self.turn)


class Agent(Live, frozen=True, kw_only=True):
    id: str
    name: str = ""
    role: str = ""
    brief: str = ""
    script: tuple[object, ...] | None = None
    repeat: bool = False
    hears: tuple[str, ...] | None = None  # the only agents whose messages it reads; None follows the topology
    window: Count | None = None  # these three override the policy's
    conformity: Weight | None = None
    candour: Share | None = None
    memory: Literal["window", "summary"] = "window"  # whether what leaves its window is lost or summarised
    prompts: Prompts = Prompts()
    tools: tuple[str, ...] = ()  # each is "file.py:function"
    asks: tuple[str, ...] = ()  # the teammates that it may call as tools

    @property
    def function_tools(self) -> dict[str, str]:
        """Each of `tools`, by the name that the agent calls it by."""
        return {re.split("[:.]", reference)[-1].strip(): reference for reference in self.tools}

    @property
    def teammate_tools(self) -> dict[str, str]:
        """The same for `asks`. Servers allow few characters in a tool's name."""
        plain = re.compile(r"[A-Za-z0-9_-]{1,60}").fullmatch
        return {f"ask_{who if plain(who) else f'teammate_{n}'}": who for n, who in enumerate(self.asks, 1)}

    @property
    def simulated(self) -> bool:
        return self.script is None and not self.kinds

    def scripted(self, turns_taken: int) -> object | None:
        """The script's entry for this turn, or None once it is spent."""
        if not self.script or (turns_taken >= len(self.script) and not self.repeat):
            return None
        return self.script[turns_taken % len(self.script)]


class Speaker(Agent, frozen=True, kw_only=True):
    """An agent whose script is plain lines."""

    script: tuple[str, ...] | None = None


class Person(Definition, frozen=True, kw_only=True):
    id: str
    name: str = ""


class Desk(Definition, frozen=True, kw_only=True):
    id: str
    name: str = ""
    members: tuple[str, ...] = ()
    responder: Literal["lead", "auto"] = "lead"
    selector: Live | None = None


class Cue(Definition, frozen=True, kw_only=True):
    tick: Count | None = None
    author: str = field(default=OPERATOR, name="from")
    desk: str = GENERAL
    to: tuple[str, ...] = ()
    text: str | None = None
    join: str | None = None
    leave: str | None = None
    retire: str | None = None

    @property
    def move(self) -> tuple[Literal["join", "leave", "retire"], str] | None:
        if self.join is not None:
            return "join", self.join
        if self.leave is not None:
            return "leave", self.leave
        return None if self.retire is None else ("retire", self.retire)


class Question(Definition, frozen=True, kw_only=True):
    options: tuple[Words, ...]
    answer: str = ""  # no agent is told
    plurality: bool = False  # a vote goes to the option with most votes, even without a majority


class Fact(Definition, frozen=True, kw_only=True):
    id: Words
    text: Words
    known_by: tuple[str, ...] | None = None  # None is everyone
    weighs: dict[str, Weight] = {}  # for or against options
    marks: tuple[Words, ...] = ()  # any of these recognises it in someone's own words


class Policy(Definition, frozen=True, kw_only=True):
    max_ticks: Count = 500
    window: Count = 30
    topology: Topology = "mesh"
    ticks_per_turn: Annotated[int, Meta(ge=1, le=64)] = 4
    turns_per_sprint: Positive = 4
    token_budget: Count = 0
    max_failures: Positive = 3
    max_tool_rounds: Annotated[int, Meta(ge=1, le=1000)] = 8
    tool_timeout: Seconds = 60.0
    conformity: Weight = 0.5
    candour: Share = 0.5
    report_back: bool = False
    whispers: bool = False


class PhasedPolicy(Policy, frozen=True, kw_only=True):
    """For protocols whose phases follow the metronome."""

    phases: Annotated[tuple[Words, ...], Meta(min_length=1)] = TaskProgression.STANDARD

    def with_known_phases(self) -> Self:
        """Any name is a phase. Those that a jam acts on may be written in any letter case."""
        return replace(self, phases=tuple(map(phase_named, self.phases)))


class Stage(Definition, frozen=True, kw_only=True):
    name: Words
    protocol: str = ""
    policy: dict[str, Any] = {}  # the keys of its protocol
    task: str = ""
    members: tuple[str, ...] | None = None  # None is every agent
    ticks: Positive | None = None


class RoomSpec(Definition, frozen=True, kw_only=True):
    """A whole room, or one of its stages as that stage's protocol sees it."""

    reads_briefs: ClassVar[bool] = False  # whether the protocol's simulated agents do
    takes_a_question: ClassVar[bool] = False

    name: str = ""
    about: str = ""
    protocol: str = "chat"
    task: str = ""
    seed: Seed = 1
    policy: Policy = Policy()
    agents: tuple[Agent, ...]
    prompts: Prompts = Prompts()
    people: tuple[Person, ...] = ()
    desks: tuple[Desk, ...] = ()
    cues: tuple[Cue, ...] = ()
    question: Question | None = None
    facts: tuple[Fact, ...] = ()
    stages: tuple[Stage, ...] | None = None
    cases: str = ""  # a file of rows, each of which fills in the room's {{ columns }}
    case: dict[str, Any] = {}  # the row that filled in this room
    case_number: Count | None = None
    score: str = ""  # "file.py:function", given the finished log and the case
    score_timeout: Seconds = 60.0

    @property
    def kind(self) -> str:
        """The protocol, for a room that has just one."""
        return self.protocol

    @property
    def programme(self) -> tuple[Stage, ...]:
        return self.stages or (Stage(name=self.protocol.title(), protocol=self.protocol),)

    @property
    def outline(self) -> list[tuple[str, str]]:
        """The name and the protocol of each stage, which no fork can change."""
        return [(stage.name, stage.protocol) for stage in self.programme]

    def at_stage(self, number: int, handed: Handover) -> "RoomSpec":
        """The definition that a stage is played by."""
        return self

    def sample_of(self, number: int) -> "RoomSpec":
        """The same, as far as it is known before the room is played."""
        return self

    def lacking(self, number: int, handed: Handover) -> str:
        """In words, what a stage needs and has not been handed."""
        return ""

    @property
    def gives(self) -> tuple[str, ...]:
        """The parts of a handover that this protocol fills in."""
        return ("decision",) if self.question and self.takes_a_question else ()

    @property
    def takes_pitches(self) -> bool:
        return False

    def given(self, handed: Handover) -> Self:
        """This stage with what it takes from the earlier ones."""
        return self

    @property
    def has_master(self) -> bool:
        return any(stage.policy.get("master") for stage in self.stages or ())

    @property
    def is_endless(self) -> bool:
        """Whether only a budget is likely to stop it."""
        return False

    def most_calls(self) -> int:
        """How often one run could ask a live seat. By default, once a tick."""
        return self.policy.max_ticks

    def resolved(self) -> Self:
        """This room with dependent defaults worked out. Raises BadInput for settings that clash."""
        return self

    def cautions(self) -> Iterator[str]:
        """What is allowed in this protocol but was probably not meant."""
        briefed = [agent.id for agent in self.agents if agent.simulated and agent.brief]
        if briefed and not self.question and not self.reads_briefs:
            yield f"Simulated {self.protocol} agents do not read a brief ({briefed[0]} has one). Only live seats do."
        if any(cue.tick is None for cue in self.cues):
            yield f"A cue with no tick waits for quiet, which a {self.protocol} room seldom reaches. Give it a tick."

    def policy_cautions(self) -> Iterator[str]:
        """The same of the policy alone, which holds for a stage too."""
        yield from ()

    def role_of(self, seat: int, agent: Agent, known: tuple[str, ...]) -> str:
        """For a protocol whose agents act on their role. Any will do with a question, or in a room with stages."""
        role = agent.role.strip().lower()
        if role in ("", *known):
            return role
        if self.question or self.stages:
            return agent.role
        raise unknown("value", agent.role, known, ("agents", seat, "role"))

    @property
    def ids(self) -> list[str]:
        """The agents and the people that the room names."""
        return [agent.id for agent in self.agents] + [person.id for person in self.people]

    def seats(self) -> dict[str, Live | None]:
        """Everything that could be live, by seat: an agent's id, `#desk` for a selector, or a tool's function."""
        selectors = {f"#{desk.id}": desk.selector for desk in self.desks if desk.responder == "auto"}
        timeout = self.policy.tool_timeout
        tools = {tool: ToolSeat(python=tool, timeout=timeout) for agent in self.agents for tool in agent.tools}
        return {**tools, **{agent.id: agent for agent in self.agents}, **selectors}

    def live_seats(self) -> dict[str, Live]:
        return {name: seat for name, seat in self.seats().items() if seat and seat.kinds}

    @property
    def has_live_players(self) -> bool:
        return any(type(seat) is not MasterSeat for seat in self.live_seats().values())
