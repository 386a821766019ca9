"""The detectors that belong to no protocol, by the kind of finding that each raises."""

from jamroom.engine.core.registry import Registry
from jamroom.engine.findings.finding import Detector

DETECTORS: Registry[type[Detector]] = Registry(
    "finding",
    "jamroom.engine.findings",
    {
        "loop": "loop:Loop",
        "echo": "echo:Echo",
        "unknown_mention": "unknown_mention:UnknownMention",
        "unknown_recipient": "unknown_recipient:UnknownRecipient",
        "dropped_handoff": "dropped_handoff:DroppedHandoff",
        "delivered_twice": "delivered_twice:DeliveredTwice",
        "speaks_for_others": "speaks_for_others:SpeaksForOthers",
        "unanswered": "unanswered:Unanswered",
        "dominance": "dominance:Dominance",
        "empty_replies": "empty_replies:EmptyReplies",
        "empty_view": "empty_view:EmptyView",
        "no_stop": "no_stop:NoStop",
        "tool_errors": "tool_errors:ToolErrors",
        "trapped_tension": "trapped_tension:TrappedTension",
        "never_shared": "never_shared:NeverShared",
        "never_relayed": "never_shared:NeverRelayed",
        "avoidance": "avoidance:Avoidance",
    },
)
