"""How crew rooms are benched: each built-in room's ground rules are an arm."""

from jamroom.engine.scoring.bench_rules import BenchRules, Score
from jamroom.engine.scoring.summary import Summary


class CrewBenchRules(BenchRules):
    rooms_as_arms = True

    def score(self, summary: Summary) -> Score:
        """A crew has decided if it stopped by itself, and is correct if it delivered."""
        result = summary.result
        stopped = summary.stop is not None and summary.stop.reason in ("finished", "idle")
        measures = {name: result[name] for name in ("built", "duplicates", "conflicts", "errors")}
        measures |= {"messages": summary.messages, "findings": len(summary.findings)}
        return Score(summary.turns, stopped, result["delivered"], measures)
