"""The arms of a hive bench, and its controls."""

from collections.abc import Mapping

from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.protocols.hive.spec import HiveSpec
from jamroom.engine.scoring.bench_rules import Arm, BenchRules, Score
from jamroom.engine.scoring.summary import Summary

# None takes a key back to its default, which the tuned policy is.
_TUNED = dict.fromkeys(("quorum", "turn_budget", "blind", "dominance_cap", "repetition_cap", "quorum_window", "pool"))
_PLAIN = {"quorum": 2, "turn_budget": 12, "dominance_cap": 50, "repetition_cap": 3}
_CONTROLS = "jamroom.engine.protocols.hive.kernel.controls"


class HiveBenchRules(BenchRules):
    baseline = "vote"
    needs_gauges = False
    kernel = "jamroom.engine.protocols.hive.kernel.rooms:run"

    def arms(self) -> Mapping[str, Arm]:
        return {
            "ladder": Arm("one responder answers alone", formula=f"{_CONTROLS}:ladder"),
            "vote": Arm("a plurality of independent favourites", _TUNED, formula=f"{_CONTROLS}:vote"),
            "hive": Arm("the plain policy", _TUNED | _PLAIN),
            "hive+": Arm("the tuned policy", _TUNED),
            "hive+pool": Arm("tuned, and members share their evidence", _TUNED | {"pool": True}),
            "pooled": Arm("all readings summed, for free", formula=f"{_CONTROLS}:pooled"),
        }

    def default_arms(self, spec: RoomSpec, arms: list[str]) -> list[str]:
        assert isinstance(spec, HiveSpec)
        return arms if spec.has_truth else []

    def score(self, summary: Summary) -> Score:
        return Score(summary.turns, summary.result["decision"] is not None, summary.result["correct"])

    def kernel_obstacle(self, spec: RoomSpec) -> str:
        assert isinstance(spec, HiveSpec)
        policy, messages = spec.policy, spec.turn_budget + 1
        obstacles = {
            "scripted or live members": not all(agent.simulated for agent in spec.agents),
            "cues": bool(spec.cues),
            "a vote at a desk": any(desk.id == policy.desk for desk in spec.desks),
            "affinities": any(agent.affinity for agent in spec.agents),
            "a topology or hears": policy.topology != "mesh" or any(agent.hears is not None for agent in spec.agents),
            "a window for one member": any(agent.window is not None for agent in spec.agents),
            "a set best": bool(policy.best),
            "an open question": not policy.topics,
            "fewer than 3 members or more than 64": not 3 <= len(spec.agents) <= 64,
            "a quorum_window or window shorter than the episode": min(policy.quorum_window, policy.window or messages)
            < messages,
            "max_ticks below turn_budget": policy.max_ticks < spec.turn_budget,
        }
        return next((f"the batch kernel cannot run {what}" for what, found in obstacles.items() if found), "")
