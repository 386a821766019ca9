"""The definition of a room with stages, and how each stage's own definition follows from it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.events import Handover
from jamroom.engine.core.spec import ROOM_WIDE, STAGED, Agent, Live, RoomSpec, Speaker, Stage
from jamroom.engine.protocols.registry import PROTOCOLS, protocol_named

SOME_HANDOVER = Handover(("the first pitch", "another idea"), "the decision")

_PLACEHOLDER = re.compile(r"\{(\{[\w .-]+\})\}|\{([\w .-]+)\}")
_MENDS = {
    "decision": "Put a riff or a hive stage before it, or give the room a [question].",
    "pitches": 'Put a riff stage before it, or a chat stage with speaker = "blind".',
}


@cache
def types_in(protocol: str) -> dict[str, Any]:
    """The type of each key of a protocol's rooms."""
    return {field.name: field.type for field in msgspec.structs.fields(protocol_named(protocol).spec_type)}


def agent_type(protocol: str) -> type[Agent]:
    kind: type[Agent] = types_in(protocol)["agents"].__args__[0]
    return kind


if TYPE_CHECKING:
    AnyAgent = Agent
else:
    # It has every protocol's keys. Those that it is not given are left to the protocol's defaults.
    _own_keys = {key: None for name in PROTOCOLS for key in agent_type(name).__struct_fields__}
    _fields = [(key, Any, UNSET) for key in _own_keys if key not in Agent.__struct_fields__]
    AnyAgent = msgspec.defstruct("AnyAgent", _fields, bases=(Agent,), module=__name__, frozen=True, kw_only=True)


def agent_in(protocol: str, agent: dict[str, Any]) -> dict[str, Any]:
    """An agent's table as one protocol reads it."""
    kind = agent_type(protocol)
    own = {key: value for key, value in agent.items() if key in kind.__struct_fields__}
    if own.get("role") == "":  # a protocol may have its own default
        del own["role"]
    if issubclass(kind, Speaker) and isinstance(script := own.get("script"), list | tuple):
        own["script"] = [line.get("text") if isinstance(line, dict) else line for line in script]
    return own


class StagedSpec(RoomSpec, frozen=True, kw_only=True):
    takes_a_question: ClassVar[bool] = True

    agents: tuple[AnyAgent, ...]
    judge: Live | None = None

    @property
    def kind(self) -> str:
        return STAGED

    def at_stage(self, number: int, handed: Handover) -> RoomSpec:
        spec = replace(self._written(self.programme[number]), task=self._task(number, handed))
        return spec.given(handed).resolved()

    def lacking(self, number: int, handed: Handover) -> str:
        needs = self._needs(number)
        if "decision" in needs and not handed.decision:
            return "a decision"
        return "two or more pitches" if "pitches" in needs and len(handed.pitches) < 2 else ""

    def _written(self, stage: Stage) -> RoomSpec:
        """The stage as a room of its protocol, before anything is handed to it."""
        types = types_in(stage.protocol)
        policy = stage.policy | {key: getattr(self.policy, key) for key in ROOM_WIDE}
        members = (agent for agent in self.agents if stage.members is None or agent.id in stage.members)
        agents = [agent_in(stage.protocol, msgspec.to_builtins(agent)) for agent in members]
        own = {
            "protocol": stage.protocol,
            "policy": msgspec.convert(policy, types["policy"]),
            "agents": msgspec.convert(agents, types["agents"]),
        }
        spec: RoomSpec = protocol_named(stage.protocol).spec_type(**{key: getattr(self, key) for key in types} | own)
        return spec

    def _task(self, number: int, handed: Handover) -> str:
        """The operator speaks as each stage opens, so that there is something to answer and the task is in view."""
        stage = self.programme[number]
        values = {"task": self.task, "decision": handed.decision, "pitches": "; ".join(handed.pitches)}
        own = _PLACEHOLDER.sub(lambda found: found[1] or values.get(found[2], found[0]), stage.task)
        if number == 0:
            return own if "task" in _placeholders(stage) else "\n".join(filter(None, [self.task, own]))
        return own or ": ".join(filter(None, [stage.name, self.task]))

    def _needs(self, number: int) -> set[str]:
        stage = self.programme[number]
        needs = _placeholders(stage) - {"task"}
        if self._written(stage).takes_pitches and "pitches" in self._given_before(number):
            needs.add("pitches")
        return needs

    def _given_before(self, number: int) -> set[str]:
        return {what for stage in self.programme[:number] for what in self._written(stage).gives}

    def seats(self) -> dict[str, Live | None]:
        own = {name: seat for stage in self.programme for name, seat in self._written(stage).seats().items()}
        return own | super().seats()

    def cautions(self) -> Iterator[str]:
        stages = [self.sample_of(number) for number in range(len(self.programme))]
        for stage, spec in zip(self.programme, stages, strict=True):
            if stage.ticks is None and spec.is_endless and stage is not self.programme[-1]:
                yield f"Nothing ends the stage {stage.name}, so the next may never open. Give it ticks."
        briefed = [agent.id for agent in self.agents if agent.simulated and agent.brief]
        if briefed and not self.question and not any(spec.reads_briefs for spec in stages):
            yield f"Simulated agents read a brief in none of these stages ({briefed[0]} has one). Only live seats do."
        yield from dict.fromkeys(caution for spec in stages for caution in spec.policy_cautions())
        for agent in self.agents:
            if all(agent.id not in spec.ids for spec in stages):
                yield f"{agent.id} is a member of no stage, so will never speak."

    def sample_of(self, number: int) -> RoomSpec:
        """A stage's definition, with stand-ins for what the earlier ones will hand on."""
        return self.at_stage(number, SOME_HANDOVER if "pitches" in self._given_before(number) else Handover())

    def most_calls(self) -> int:
        calls = 0
        for number, stage in enumerate(self.programme):
            if (own := self.sample_of(number)).live_seats():  # the turn rule, for one, has no part in some stages
                ticks = min(own.policy.max_ticks, stage.ticks or own.policy.max_ticks)
                calls += replace(own, policy=replace(own.policy, max_ticks=ticks)).most_calls()
        return calls

    def resolved(self) -> Self:
        for number, stage in enumerate(self.programme):
            for name in sorted(_placeholders(stage)):
                self._check_placeholder(name, number)
            try:
                self.sample_of(number)
            except BadInput as error:
                place = ("stages", number, *error.place) if error.place[:1] == ("policy",) else error.place
                raise BadInput(error.cause, place) from None
        if self.question and not any(self._written(stage).takes_a_question for stage in self.programme):
            raise BadInput("no stage decides a question. Add one of chat, hive or jam.", ("question",))
        return self

    def _check_placeholder(self, name: str, number: int) -> None:
        place = ("stages", number, "task")
        if name not in ("task", *_MENDS):
            cause = unknown("placeholder", f"{{{name}}}", ["{decision}", "{pitches}", "{task}"]).cause
            raise BadInput(f"{cause} For the braces themselves, double them.", place)
        if name in _MENDS and name not in self._given_before(number):
            raise BadInput(f"no earlier stage gives {{{name}}}. {_MENDS[name]}", place)


def _placeholders(stage: Stage) -> set[str]:
    return {name for _, name in _PLACEHOLDER.findall(stage.task) if name}
