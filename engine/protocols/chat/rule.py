"""The user's own rule for who speaks: asking it, and what its answer means."""

import msgspec

from jamroom.engine.core.events import Event, Floor, Message
from jamroom.engine.core.roster import Roster
from jamroom.engine.core.turn import CHOOSING, Ask
from jamroom.engine.protocols.base import Steps
from jamroom.engine.protocols.chat import ladder

BY_RULE = "rule"


class RuleAnswer(Event, frozen=True, tag="ruled"):
    """What the rule answered. With no agent and no end, it leaves this tick to the ladder."""

    agent: str = ""
    reason: str = ""
    end: bool = False


def ask(rule: str, tick: int) -> Steps:
    """A failed call logs no answer."""
    if answer := (yield Ask(rule, CHOOSING, "Who speaks next?")):
        yield msgspec.json.decode(answer, type=RuleAnswer)


def floor_for(ruled: RuleAnswer, rule: str, last: Message | None, roster: Roster) -> Floor:
    """An agent who can read the last message answers it where it was said."""
    detail = f"{ruled.reason} ({rule})" if ruled.reason else f"{rule} named {ruled.agent}"
    if last and ladder.can_answer(last, roster, ruled.agent):
        return ladder.reply_floor(ruled.tick, last, ruled.agent, BY_RULE, detail)
    return Floor(ruled.tick, ruled.agent, BY_RULE, detail)
