"""The checks of a recorded program or a trace, by the kind of finding that each raises."""

from typing import TYPE_CHECKING

from jamroom.engine.core.registry import Registry

if TYPE_CHECKING:  # listing the kinds loads none of them
    from jamroom.engine.findings.structure.step import Check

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
