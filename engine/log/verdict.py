"""What a room with a question adds to its result."""

from collections.abc import Iterable
from typing import Any

from jamroom.engine.events import Changed, Event, Floor, Message, Unveiled, Veiled
from jamroom.engine.log.inboxes import Inboxes
from jamroom.engine.protocols.registry import spec_from
from jamroom.engine.scenario.inquiry import Inquiry
from jamroom.engine.sight import veils_after
from jamroom.engine.spec import RoomSpec


def verdict(opening: RoomSpec, inquiry: Inquiry, events: Iterable[Event]) -> dict[str, Any]:
    spec = inquiry.spec
    truth = (spec.question and spec.question.answer) or None
    handed = _handed(opening, inquiry, events)
    facts = [
        {
            "id": fact.id,
            "said": inquiry.said[fact.id].tick if fact.id in inquiry.said else None,
            "seen_by": [who for who in handed if fact.id in handed[who]],
        }
        for fact in spec.facts
    ]
    correct = None if truth is None else inquiry.decision == truth
    return {"decision": inquiry.decision, "truth": truth, "correct": correct, "facts": facts}


def _handed(opening: RoomSpec, inquiry: Inquiry, events: Iterable[Event]) -> dict[str, set[str]]:
    """By agent, the facts that were in its briefing, or in its view on some turn or at the end."""
    handed = {agent.id: {fact.id for fact in inquiry.held_by(agent.id)} for agent in inquiry.spec.agents}
    messages: list[Message] = []
    told: dict[int, list[str]] = {}
    veils: dict[str, Veiled] = {}
    inboxes, window = Inboxes(messages), opening.policy.window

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
            case Veiled() | Unveiled():
                veils = veils_after(veils, event)
            case Changed():
                window = spec_from(event.room).policy.window
    for who in handed:
        look(who)
    return handed
