"""What a room with a question adds to its result."""

from collections.abc import Callable, Iterable
from typing import Any

from jamroom.engine.core.events import Event, Floor, Message, MessagesHidden, MessagesRevealed, SpecChanged, StageOpened
from jamroom.engine.log.inboxes import Inboxes
from jamroom.engine.questions.state import QuestionState
from jamroom.engine.visibility.rules import veils_after


def verdict(inquiry: QuestionState, events: Iterable[Event], window_after: Callable[[int], int]) -> dict[str, Any]:
    handed = _handed(inquiry, events, window_after)
    facts = [
        {
            "id": fact.id,
            "said": inquiry.said[fact.id].tick if fact.id in inquiry.said else None,
            "seen_by": [who for who in handed if fact.id in handed[who]],
        }
        for fact in inquiry.spec.facts
    ]
    return inquiry.judged() | {"facts": facts}


def _handed(inquiry: QuestionState, events: Iterable[Event], window_after: Callable[[int], int]) -> dict[str, set[str]]:
    """By agent, the facts that were in its briefing, or in its view on some turn or at the end."""
    handed = {agent.id: {fact.id for fact in inquiry.held_by(agent.id)} for agent in inquiry.spec.agents}
    messages: list[Message] = []
    told: dict[int, list[str]] = {}
    veils: dict[str, MessagesHidden] = {}
    inboxes, window = Inboxes(messages), window_after(0)

    def look(who: str) -> None:
        for message in inboxes.view(who, veils.get(who), window):
            if message.seq in told:
                handed[who].update(told[message.seq])

    for event in events:
        match event:
            case Message():
                messages.append(event)
                if facts := inquiry.listener.hear(event.text).facts:
                    told[event.seq] = [fact.id for fact in facts]
            case Floor() if event.agent in handed and event.reason != "cue":
                look(event.agent)
            case MessagesHidden() | MessagesRevealed():
                veils = veils_after(veils, event)
            case SpecChanged() | StageOpened():
                window = window_after(event.tick)
    for who in handed:
        look(who)
    return handed
