"""The kinds of room: one for each protocol, and the staged room, which plays several."""

from typing import Any

import msgspec
from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import WELL_ENDED
from jamroom.engine.core.spec import STAGED, RoomSpec, Stage
from jamroom.engine.protocols.registry import protocol_named
from jamroom.engine.scoring.bench_rules import BenchRules, QuestionBenchRules, Score
from jamroom.engine.scoring.summary import Stopped, Summary

WENT_WELL = "_ok"  # after a stage's name, it is the measure of that stage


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


def bench_rules_of(spec: RoomSpec) -> BenchRules:
    return bench_rules_for(spec.kind, spec.question is not None, spec.programme)


class StagedBenchRules(BenchRules):
    """Each stage is scored as a room of its protocol would be."""

    def __init__(self, stages: tuple[Stage, ...]) -> None:
        self._stages = stages

    def score(self, summary: Summary) -> Score:
        """A room has decided if its last stage came to an end by itself, and is correct if every stage went well."""
        played = summary.result["stages"]
        went_well = dict.fromkeys((stage.name for stage in self._stages), False)
        for stage in played:
            own = replace(summary, result=stage["result"], stop=Stopped(**stage["stop"]))
            score = protocol_named(stage["protocol"]).bench_rules.score(own)
            handed_on = stage is not played[-1]
            went_well[stage["name"]] = score.decided or handed_on if score.correct is None else score.correct
        ended = len(played) == len(self._stages) and summary.stop is not None and summary.stop.reason in WELL_ENDED
        measures = {name + WENT_WELL: well for name, well in went_well.items()}
        return Score(summary.turns, ended, all(went_well.values()), {**measures, "findings": len(summary.findings)})
