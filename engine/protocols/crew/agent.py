"""The simulated crew member: a move, put into words."""

from jamroom.engine.protocols.crew.beliefs import Beliefs, listed
from jamroom.engine.protocols.crew.decisions import Decisions
from jamroom.engine.protocols.crew.move import Move
from jamroom.engine.protocols.crew.phrases import PHRASES
from jamroom.engine.protocols.crew.voices import VOICES
from jamroom.engine.turn import Turn

PHRASE_GROUPS = 3


def simulated_line(turn: Turn) -> str | None:
    beliefs: Beliefs = turn.facts.notes
    move = _answer(turn, beliefs) or Decisions(beliefs, turn.dice).move()
    if move is None:
        return None
    words = [_worded(move, turn, beliefs)] if move.act else []
    # A write is not over until the agent has looked at what came of it.
    if beliefs.policy.listen_signal and move.tool != "write" and move.act != "despawn":
        words.append("§end")
    return "\n".join(filter(None, [" ".join(words), move.tool and f"$ {move.tool} {move.path}"]))


def _answer(turn: Turn, beliefs: Beliefs) -> Move | None:
    """A person who has pinged this agent, and has not been answered, is told where things stand."""
    answered: set[str] = set()
    for message in reversed(turn.view):
        if message.author == turn.agent:
            answered.update(span.target for span in message.spans)
        elif message.tick and message.author in turn.facts.people and turn.agent in message.mentions:
            if message.author in answered:
                continue
            return Move("status" if beliefs.unbuilt else "status_built", beliefs.unbuilt, message.author)
    return None


def _worded(move: Move, turn: Turn, beliefs: Beliefs) -> str:
    job, names = beliefs.policy.job, " ".join(f"/{part}" for part in move.parts)
    whole = 1 < len(job) == len(move.parts)
    line = turn.fresh("line", VOICES[beliefs.identity].get(move.act) or _share_of(PHRASES[move.act], turn.tick)).format(
        parts=listed(move.parts),
        first=listed(move.parts[:1]),
        names=names,
        claim=f"!claim {'all' if whole else names}",
        share="the whole job" if whole else listed(move.parts),
        whom=move.whom,
        path=move.path,
        folder=beliefs.policy.folder,
    )
    if move.concurs:
        line = f"{turn.fresh('concur', PHRASES['concur'])} {line}"
    return f"{line} !acknowledge" if move.acknowledges else line


def _share_of(phrases: tuple[str, ...], tick: int) -> tuple[str, ...]:
    """Agents that cannot see each other would all find the same line freshest, so each tick has its own share."""
    return phrases[tick % PHRASE_GROUPS :: PHRASE_GROUPS] or phrases
