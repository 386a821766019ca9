"""How a room with stages is benched: each stage is scored as a room of its protocol would be."""

from msgspec.structs import replace

from jamroom.engine.core.events import WELL_ENDED
from jamroom.engine.core.spec import RoomSpec, Stage
from jamroom.engine.protocols.registry import protocol_named
from jamroom.engine.scoring.bench_rules import BenchRules, Score
from jamroom.engine.scoring.summary import Stopped, Summary

WENT_WELL = "_ok"  # after a stage's name, it is the measure of that stage


class StagedBenchRules(BenchRules):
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

    def most_calls(self, spec: RoomSpec) -> int:
        calls = 0
        for number, stage in enumerate(spec.programme):
            if not (own := spec.sample_of(number)).live_seats():  # such as one that the turn rule has no part in
                continue
            capped = replace(own.policy, max_ticks=min(own.policy.max_ticks, stage.ticks or own.policy.max_ticks))
            calls += protocol_named(stage.protocol).bench_rules.most_calls(replace(own, policy=capped))
        return calls
