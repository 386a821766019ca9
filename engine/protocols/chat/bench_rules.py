"""What a bench needs to know of a chat room."""

from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.protocols.chat.policy import BLIND
from jamroom.engine.protocols.chat.spec import ChatSpec
from jamroom.engine.scoring.bench_rules import BenchRules


class ChatBenchRules(BenchRules):
    def most_calls(self, spec: RoomSpec) -> int:
        assert isinstance(spec, ChatSpec)
        if spec.policy.master:
            return super().most_calls(spec)
        if spec.policy.speaker == BLIND:
            return min(spec.policy.max_ticks, len(spec.agents))
        if spec.policy.rule:  # the rule is asked on each tick, and then perhaps an agent
            return spec.policy.max_ticks * min(2, len(spec.live_seats()))
        if spec.policy.speaker != "ladder" or spec.question:  # a question opens the floor between the chains
            return super().most_calls(spec)
        # The task and each cue can start one chain: a selector's pick, an answer, and its hops.
        selecting = any(desk.selector for desk in spec.desks)
        chains = 1 + len(spec.cues)
        return min(spec.policy.max_ticks, chains * (1 + spec.policy.max_hops)) + chains * selecting
