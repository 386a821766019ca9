"""A run's result: each stage's own figures, and what a question adds."""

from collections.abc import Callable, Iterator
from typing import Any

from jamroom.engine.core.events import Event
from jamroom.engine.log.fold import Fold
from jamroom.engine.log.question_result import verdict


def result_of(
    end: Fold, state_at: Callable[[int], Fold], between: Callable[[int, int], Iterator[Event]]
) -> dict[str, Any]:
    """Where two stages have a figure of one name, the later one's stands at the top."""
    result: dict[str, Any] = {}
    stages = []
    for state in (*(state_at(later.first - 1) for later in end.stages[1:]), end):
        stage, stop = state.stage, state.stage.stop
        own = state.protocol.result(state, between(stage.first, state.tick))
        result |= own
        if state.inquiry and state.playing.takes_a_question:
            own = own | state.inquiry.judged()
        stages.append({
            "name": stage.name, "protocol": state.playing.protocol, "ticks": [stage.first, state.tick],
            "stop": stop and {"reason": stop.reason, "detail": stop.detail}, "result": own,
        })  # fmt: skip
    if "turns" in result:
        result["turns"] = end.turns
    if end.inquiry:
        result |= verdict(end.inquiry, between(0, end.tick), lambda tick: state_at(tick).playing.policy.window)
    return result | {"stages": stages}
