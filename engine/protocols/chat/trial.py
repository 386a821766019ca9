"""What a bench needs to know of a chat room."""

from jamroom.engine.protocols.chat.spec import ChatSpec
from jamroom.engine.scoring.trial import Trial
from jamroom.engine.spec import RoomSpec


class ChatTrial(Trial):
    def most_calls(self, spec: RoomSpec) -> int:
        assert isinstance(spec, ChatSpec)
        if spec.policy.speaker != "ladder":
            return super().most_calls(spec)
        # The task and each cue can start one chain: a selector's pick, an answer, and its hops.
        selecting = any(desk.selector for desk in spec.desks)
        chains = 1 + len(spec.cues)
        return min(spec.policy.max_ticks, chains * (1 + spec.policy.max_hops)) + chains * selecting
