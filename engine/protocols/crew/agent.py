"""The simulated crew member: a move put into words, and its answers to people, from beliefs that may be stale."""

import re

from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import Message
from jamroom.engine.core.turn import Turn
from jamroom.engine.protocols.answering import answer
from jamroom.engine.protocols.crew.api_voices import API_PHRASES, API_VOICES
from jamroom.engine.protocols.crew.beliefs import Beliefs, CrewMove
from jamroom.engine.protocols.crew.decisions import Decisions, overrides
from jamroom.engine.protocols.crew.ownership import Ownership
from jamroom.engine.protocols.crew.phrases import PHRASES
from jamroom.engine.protocols.crew.voices import VOICES
from jamroom.engine.text.words import caseless

PHRASE_GROUPS = 3
LEAVING = ("despawn", "enough", "dismissed")


def simulated_line(turn: Turn) -> str | None:
    beliefs: Beliefs = turn.facts.notes
    asked = turn.asked or turn.unanswered()
    move = answer_to(asked, beliefs, turn.dice) if asked else Decisions(beliefs, turn.dice).move()
    if move is None:
        return None
    words = [_worded(move, turn, beliefs)] if move.act else []
    # A write is not over until the agent has looked at what came of it.
    if beliefs.policy.listen_signal and not turn.asked and move.tool != "write" and move.act not in LEAVING:
        words.append("§end")
    return "\n".join(filter(None, [" ".join(words), move.tool and f"$ {move.tool} {move.path}"]))


def simulated_answer(turn: Turn) -> str | None:
    beliefs: Beliefs | None = turn.facts.notes
    if beliefs is None:
        return answer(turn, "I have no part to build in this stage.")
    assert turn.asked
    move = answer_to(turn.asked, beliefs, turn.dice)
    if not move.act.startswith("status"):  # it was asked about a part, or told what to do
        return simulated_line(turn)
    status = _worded(move, turn, beliefs).removeprefix(f"@{turn.asked.author} ")
    return answer(turn, status[0].upper() + status[1:], "build built claim finished job left part plan")


def _worded(move: CrewMove, turn: Turn, beliefs: Beliefs) -> str:
    policy = beliefs.policy
    whole = 1 < len(policy.job) == len(move.parts)
    line = turn.fresh("line", _lines_for(move.act, beliefs, turn.tick)).format(
        parts=policy.listed(move.parts),
        first=policy.listed(move.parts[:1]),
        others=policy.listed(move.others),
        ready=policy.signal("ready", move.parts),
        claim="!claim all" if whole else policy.signal("claim", move.parts),
        share="the whole job" if whole else policy.listed(move.parts),
        whom=move.whom,
        path=move.path,
        folder=policy.folder,
    )
    if move.concurs:
        line = f"{turn.fresh('concur', PHRASES['concur'])} {line}"
    return f"{line} !acknowledge" if move.acknowledges else line


def _lines_for(act: str, beliefs: Beliefs, tick: int) -> tuple[str, ...]:
    is_an_api = beliefs.policy.is_an_api
    if own := (is_an_api and API_VOICES[beliefs.identity].get(act)) or VOICES[beliefs.identity].get(act):
        return own
    lines = (is_an_api and API_PHRASES.get(act)) or PHRASES[act]
    # Agents that cannot see each other would all pick the same least-used line, so each tick has its own share.
    return lines if beliefs.policy.serialize else lines[tick % PHRASE_GROUPS :: PHRASE_GROUPS] or lines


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
