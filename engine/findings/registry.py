"""The detectors that belong to no protocol, by the kind of finding that each raises."""

from jamroom.engine.core.registry import Registry
from jamroom.engine.findings.finding import Detector

DETECTORS: Registry[type[Detector]] = Registry(
    "finding",
    "jamroom.engine.findings",
    {
        "loop": "loop:Loop",
        "echo": "repeats:Echo",
        "unknown_mention": "mentions:UnknownMention",
        "unknown_recipient": "handoffs:UnknownRecipient",
        "dropped_handoff": "handoffs:DroppedHandoff",
        "delivered_twice": "delivered_twice:DeliveredTwice",
        "speaks_for_others": "speakers:SpeaksForOthers",
        "unanswered": "mentions:Unanswered",
        "dominance": "speakers:Dominance",
        "empty_replies": "speakers:EmptyReplies",
        "no_stop": "no_stop:NoStop",
        "tool_errors": "tool_errors:ToolErrors",
        "trapped_tension": "stalemates:TrappedTension",
        "never_shared": "never_shared:NeverShared",
        "never_relayed": "never_shared:NeverRelayed",
        "avoidance": "stalemates:Avoidance",
    },
)
