"""What a bench needs to know of a jam room."""

from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.protocols.jam.spec import JamSpec
from jamroom.engine.scoring.bench_rules import BenchRules


class JamBenchRules(BenchRules):
    def most_calls(self, spec: RoomSpec) -> int:
        assert isinstance(spec, JamSpec)
        policy = spec.policy
        ticks = min(policy.max_ticks, policy.sprints * policy.turns_per_sprint * policy.ticks_per_turn)
        return ticks * (1 + len(spec.live_seats()))  # each votes, and one speaks
