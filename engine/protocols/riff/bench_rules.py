"""Rivalry against its controls, on the same landscapes and the same number of turns."""

from collections.abc import Mapping

from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.scoring.bench_rules import Arm, BenchRules, Score
from jamroom.engine.scoring.summary import Summary

# For a riff that was graded off the landscape: the middle of its grade's range.
_TYPICAL_WORTH = {"weak": 20, "ok": 50, "strong": 80}


class RiffBenchRules(BenchRules):
    baseline = "committee"
    needs_gauges = False
    headlines = ("best_quality",)

    def arms(self) -> Mapping[str, Arm]:
        return {
            "riff": Arm("rivals answer each other, as the mode directs", {"style": "rivals"}),
            "committee": Arm("propose, critique, approve", {"style": "committee"}),
            "solo": Arm("one agent refines its own best idea", {"style": "solo"}),
        }

    def default_arms(self, spec: RoomSpec, arms: list[str]) -> list[str]:
        """A script plays the same lines in any style."""
        return arms if any(agent.script is None for agent in spec.agents) else []

    def score(self, summary: Summary) -> Score:
        result, best = summary.result, summary.result["best_riff"]
        quality = 0 if best is None else _TYPICAL_WORTH[best["quality"]] if best["worth"] is None else best["worth"]
        measures = {"best_quality": quality, "landings": result["landed_count"], "variety": result["variety"]}
        return Score(summary.turns, summary.stop is not None and summary.stop.reason == "finished", None, measures)
