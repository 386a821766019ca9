"""The detectors that belong to no protocol, and the checks of recorded calls, by the kind that each raises."""

from typing import TYPE_CHECKING

from jamroom.engine.core.registry import Registry
from jamroom.engine.findings.finding import Detector

if TYPE_CHECKING:  # listing the kinds loads none of them
    from jamroom.engine.findings.structure.step import Check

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


CALL_CHECKS: "Registry[type[Check]]" = Registry(
    "finding",
    "jamroom.engine.findings.structure",
    {
        "lost_detail": "lost:LostDetail",
        "crossed_chats": "crossed:CrossedChats",
        "unreturned_result": "delegation:UnreturnedResult",
        "empty_view": "delegation:EmptyView",
        "orphan_result": "history:OrphanResult",
        "delivered_twice": "history:HistoryTwice",
        "wrong_voice": "history:WrongVoice",
        "unfilled_prompt": "unfilled:UnfilledPrompt",
        "cache_break": "waste:CacheBreak",
        "context_bloat": "waste:ContextBloat",
        "claimed_action": "claims:ClaimedAction",
    },
)
