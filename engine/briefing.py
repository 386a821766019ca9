"""Putting together what an agent is told beside its view."""

from jamroom.engine.events import GENERAL
from jamroom.engine.state import State
from jamroom.engine.turn import Briefing, Teammate


def briefing_for(state: State, who: str, desk: str = GENERAL, to: tuple[str, ...] = ()) -> Briefing:
    roster = state.roster
    agent = roster.agents.get(who)
    teammates = [roster.agents[other] for other in roster.active if other != who]
    return Briefing(
        me=Teammate(who, roster.names.get(who, who), agent.role if agent else ""),
        brief=agent.brief if agent else "",
        desk=desk,
        to=to,
        teammates=tuple(Teammate(other.id, other.name or other.id, other.role) for other in teammates),
        people=roster.people,
        also_addressed=state.protocol.also_addressed(who),
        notes=state.protocol.notes(state, who) if agent else None,
        speaks=who in roster.names,
    )
