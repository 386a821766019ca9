"""Which agent answers a person. Four rungs are tried in order, and the first that names an agent wins."""

from collections.abc import Sequence
from functools import partial

from jamroom.engine.core.asking import reply_floor
from jamroom.engine.core.events import GENERAL, Event, Floor, FloorCandidate, Message
from jamroom.engine.core.prompts import SELECTOR, render
from jamroom.engine.core.roster import Roster
from jamroom.engine.core.spec import Agent
from jamroom.engine.core.turn import Ask
from jamroom.engine.protocols.base import Steps
from jamroom.engine.text.words import caseless, stems
from jamroom.engine.visibility.rules import why_hidden

Rung = tuple[str | None, str]  # whom it names, if anyone, and why


class SelectorAnswer(Event, frozen=True, tag="picked"):
    """A selector's answer for a desk, as it was given."""

    answer: str


def can_answer(message: Message, roster: Roster, who: str) -> bool:
    return who in roster.agents and who not in roster.away and who != message.author and not why_hidden(message, who)


def first_pinged(message: Message, roster: Roster) -> str | None:
    return next((who for who in message.mentions if can_answer(message, roster, who)), None)


def climb(tick: int, message: Message, roster: Roster, orchestrator: str, pick: str | None) -> Floor | None:
    rungs = {
        "mention": _mention(message, roster),
        "direct": _direct(message, roster),
        "desk": _desk(message, roster, pick),
        "orchestrator": _orchestrator(message, roster, orchestrator),
    }
    tried: list[FloorCandidate] = []
    for name, (agent, note) in rungs.items():
        tried.append(FloorCandidate(name, note, chosen=agent is not None))
        if agent is not None:
            untried = [FloorCandidate(later, "not needed") for later in list(rungs)[len(tried) :]]
            return reply_floor(tick, message, agent, name, note, (*tried, *untried))
    return None


def candidates(message: Message, roster: Roster) -> list[str]:
    return [who for who in roster.agents_at(message.desk) if can_answer(message, roster, who)]


def has_selector(message: Message, roster: Roster) -> bool:
    return any(desk.id == message.desk and desk.responder == "auto" for desk in roster.spec.desks)


def ask_selector(tick: int, message: Message, roster: Roster) -> Steps:
    members = [roster.agents[who] for who in candidates(message, roster)]
    answer = yield Ask(f"#{message.desk}", "select", partial(render, SELECTOR, message=message, members=members))
    yield SelectorAnswer(tick, best_match(message.text, members) if answer is None else answer)


def best_match(text: str, members: Sequence[Agent]) -> str:
    """The built-in selector. A word of the role counts double one of the brief; a tie goes to desk order."""
    asked = stems(text)
    return max(members, key=lambda m: 2 * len(asked & stems(m.role)) + len(asked & stems(m.brief))).id


def _mention(message: Message, roster: Roster) -> Rung:
    if agent := first_pinged(message, roster):
        return agent, f"{message.author} pinged {agent} at tick {message.tick}"
    return None, f"{message.author}'s message at tick {message.tick} pings no agent"


def _direct(message: Message, roster: Roster) -> Rung:
    if agent := next((who for who in message.to if can_answer(message, roster, who)), None):
        return agent, f"{message.author} wrote to {agent} in private"
    return None, "it is not private to an agent"


def _desk(message: Message, roster: Roster, pick: str | None) -> Rung:
    if message.desk == GENERAL:
        return None, "it is not on a named desk"
    members = candidates(message, roster)
    if not members:
        return None, f"no agent at #{message.desk} can read it"
    lead = f"{members[0]} leads #{message.desk}, so answers when nobody is named"
    if pick is None or not has_selector(message, roster):
        return members[0], lead
    for who in members:
        if _bare(pick) == _bare(who):
            return who, f"the selector of #{message.desk} picked {who}"
    return members[0], f'{members[0]} leads #{message.desk}, and its selector\'s answer names no member: "{pick[:200]}"'


def _orchestrator(message: Message, roster: Roster, agent: str) -> Rung:
    if can_answer(message, roster, agent):
        return agent, f"{agent} is the orchestrator, who answers when nobody else is named"
    if agent in roster.away and (stand_in := next(iter(candidates(message, roster)), None)):
        return stand_in, f"{stand_in} stands in for the orchestrator, {agent}, who is not in the room"
    return None, "the orchestrator cannot read it"


def _bare(answer: str) -> str:
    return caseless(answer).strip(" \t\r\n\"'`“”‘’.")
