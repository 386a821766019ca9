"""A run's result: each stage's own figures, and what a question adds."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from jamroom.engine.core.events import Event, Floor, Message, SpecChanged, StageOpened
from jamroom.engine.log.fold import Fold
from jamroom.engine.questions.state import QuestionState
from jamroom.engine.visibility.rules import Inboxes, Visibility, VisibilityEvent

_OWN_KEYS = ("turns", "facts", "given")  # a scorer's values of these names are in the summary's `score` alone


def result_of(
    end: Fold, state_at: Callable[[int], Fold], between: Callable[[int, int], Iterator[Event]]
) -> dict[str, Any]:
    """Where two stages have a figure of the same name, the top level holds the later one."""
    result: dict[str, Any] = {}
    stages = []
    for state in (*(state_at(later.first - 1) for later in end.stages[1:]), end):
        stage, stop = state.stage, state.stage.stop
        own = state.protocol.result(state, between(stage.first, state.tick))
        result |= own
        if state.question_state and state.stage_spec.takes_a_question:
            own = own | state.question_state.result()
        stages.append({
            "name": stage.name, "protocol": state.stage_spec.protocol, "ticks": [stage.first, state.tick],
            "stop": stop and {"reason": stop.reason, "detail": stop.detail}, "result": own,
        })  # fmt: skip
    if "turns" in result:
        result["turns"] = end.turns
    if end.question_state:
        result |= end.question_state.result() | {"facts": _facts(end.question_state, between(0, end.tick), state_at)}
    if end.score:
        result |= {name: value for name, value in end.score.values.items() if name not in _OWN_KEYS}
    return result | {"stages": stages}


def _facts(question: QuestionState, events: Iterable[Event], state_at: Callable[[int], Fold]) -> list[dict[str, Any]]:
    """When each fact was first said, and who had it: in a briefing, or in a view on some turn or at the end."""
    seen = {agent.id: {fact.id for fact in question.held_by(agent.id)} for agent in question.spec.agents}
    messages: list[Message] = []
    facts_in: dict[int, list[str]] = {}
    inboxes, visibility, window_of = Inboxes(messages), Visibility(), state_at(0).window_of

    def look(who: str) -> None:
        if summary := visibility.summaries.get(who):
            seen[who].update(fact.id for fact in question.matcher.match(summary.text).facts)
        for message in inboxes.view(visibility.rules_for(who, window_of(who))):
            if message.seq in facts_in:
                seen[who].update(facts_in[message.seq])

    for event in events:
        if isinstance(event, Message):
            messages.append(event)
            if facts := question.matcher.match(event.text).facts:
                facts_in[event.seq] = [fact.id for fact in facts]
        elif isinstance(event, Floor) and event.agent in seen and event.reason != "cue":
            look(event.agent)
        elif isinstance(event, VisibilityEvent):
            visibility = visibility.after(event)
        elif isinstance(event, SpecChanged | StageOpened):
            window_of = state_at(event.tick).window_of
    for who in seen:
        look(who)
    return [
        {
            "id": fact.id,
            "said": question.said[fact.id].tick if fact.id in question.said else None,
            "seen_by": [who for who in seen if fact.id in seen[who]],
        }
        for fact in question.spec.facts
    ]
