"""What a simulated crew member says back to a person. It answers from its beliefs, which may be stale."""

import re

from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import Message
from jamroom.engine.protocols.crew.beliefs import Beliefs, CrewMove
from jamroom.engine.protocols.crew.decisions import overrides
from jamroom.engine.protocols.crew.ownership import Ownership
from jamroom.engine.text.words import caseless

_OPENS_WITH = r"(?:^|[.!:,;] )(?:@\S+ |please |now |you |can you |could you |just )*(?:{})\b"
_TO_STOP = re.compile(_OPENS_WITH.format(r"(?:stop|leave|despawn|wrap up|sign off)(?= *(?:[.!,?]|$|now|please))"))
_TO_TAKE = re.compile(_OPENS_WITH.format("take|claim|build|write|start on|work on|do(?! you| we)"))


def answer_to(message: Message, beliefs: Beliefs, dice: Dice) -> CrewMove:
    who, said = message.author, caseless(message.text[:2000]).strip()
    spoken = re.findall(r"[\w-]+", said)
    named = [part for part in beliefs.policy.job if part in spoken]
    if _TO_STOP.search(said):
        return CrewMove("not_yet" if overrides(beliefs, dice) else "dismissed", whom=who)
    if not named:
        return _status(who, beliefs, dice)
    part, policy = named[0], beliefs.policy
    if part not in beliefs.unbuilt:
        return CrewMove("is_built", [part], who)
    if lacking := beliefs.lacking(part):
        return CrewMove("must_wait", [part], who, others=lacking)
    if _TO_TAKE.search(said) and beliefs.agent.id in (*message.mentions, *message.to):
        return CrewMove("will_do", [part], who, "write", policy.path_of(part))
    if beliefs.me.workspace.is_placeholder(policy.path_of(part)):
        return CrewMove("is_placeholder", [part], who)
    if part in _own_parts(beliefs, dice):
        return CrewMove("is_mine", [part], who)
    return CrewMove("is_taken" if beliefs.me.board.claimants(part) else "is_open", [part], who)


def _status(who: str, beliefs: Beliefs, dice: Dice) -> CrewMove:
    if not beliefs.unbuilt:
        return CrewMove("status_built", whom=who)
    own = _own_parts(beliefs, dice)
    return CrewMove("status_busy" if own else "status", own, who, others=beliefs.unbuilt)


def _own_parts(beliefs: Beliefs, dice: Dice) -> list[str]:
    ownership = Ownership(beliefs, dice)
    return list(ownership.share() or ()) if beliefs.policy.assign else [claim.part for claim in ownership.held]
