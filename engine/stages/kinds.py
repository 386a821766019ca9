"""The kinds of room: one for each protocol, and the staged room, which plays several."""

from typing import Any

import msgspec

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.spec import STAGED, RoomSpec, Stage
from jamroom.engine.protocols.registry import protocol_named
from jamroom.engine.scoring.bench_rules import BenchRules, QuestionBenchRules
from jamroom.engine.stages.bench_rules import StagedBenchRules


def kind_of(tables: dict[str, Any]) -> str:
    if tables.get("stages") is not None:
        return STAGED
    if (protocol := protocol_of({}, tables)) == STAGED:
        raise BadInput(
            f'"{STAGED}" is no protocol. Take it out, and add a [[stages]] table for each stage.', ("protocol",)
        )
    return protocol


def protocol_of(stage: dict[str, Any], room: dict[str, Any]) -> str:
    """Of raw tables, so it may be unknown."""
    return str(stage.get("protocol") or room.get("protocol", "chat")).strip().lower()


def spec_type_of(kind: str) -> type[RoomSpec]:
    if kind == STAGED:
        from jamroom.engine.stages.spec import StagedSpec  # it imports every protocol

        return StagedSpec
    spec_type: type[RoomSpec] = protocol_named(kind).spec_type
    return spec_type


def spec_from(recorded: dict[str, Any]) -> RoomSpec:
    """A definition as a log records it. A stage's policy is a plain table there, so it alone is checked again."""
    spec = msgspec.convert(recorded, spec_type_of(kind_of(recorded)))
    return spec.resolved() if spec.stages else spec


def bench_rules_for(kind: str, has_question: bool, stages: tuple[Stage, ...] = ()) -> BenchRules:
    rules = StagedBenchRules(stages) if kind == STAGED else protocol_named(kind).bench_rules
    return QuestionBenchRules(rules) if has_question else rules
