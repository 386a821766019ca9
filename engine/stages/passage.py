"""When a stage ends, and whether the room goes on to the next."""

from collections.abc import Iterator
from typing import Any

from jamroom.engine.core.events import WELL_ENDED, Event, MessagesRevealed, StageOpened, StageStop, Stop
from jamroom.engine.protocols.base import Ending, Protocol
from jamroom.engine.state import State
from jamroom.engine.text.wording import counted


def last_tick(state: State) -> int:
    """On which the stage's cap or the room's budget is spent."""
    cap, budget = state.spec.programme[state.stage.number].ticks, state.spec.policy.max_ticks
    return budget if cap is None else min(budget, state.stage.first + cap)


def out_of_ticks(state: State) -> Ending:
    budget, stage = state.spec.policy.max_ticks, state.stage
    if state.tick >= budget:
        return Ending("exhausted", f"The budget of {counted(budget, 'tick')} (max_ticks) is spent.")
    return Ending("exhausted", f"{stage.name} has had its {counted(last_tick(state) - stage.first, 'tick')} (ticks).")


def closing(state: State, protocol: Protocol[Any], ending: Ending) -> Iterator[Event]:
    """Each event must be folded before the next is asked for."""
    tick, stage = state.tick, state.stage
    if state.is_last_stage:
        yield Stop(tick, ending.reason, ending.detail)
        return
    yield StageStop(tick, ending.reason, ending.detail, stage.name)
    following = state.spec.programme[stage.number + 1].name
    if tick >= state.spec.policy.max_ticks:
        yield Stop(tick, "exhausted", f"{out_of_ticks(state).detail} The stage {following} never opened.")
    elif needed := state.spec.lacking(stage.number + 1, protocol.handover(state)):
        reason = "failed" if ending.reason in WELL_ENDED else ending.reason
        yield Stop(
            tick, reason, f"The stage {following} needs {needed}, which {stage.name} did not give. {ending.detail}"
        )


def opening(state: State, protocol: Protocol[Any], tick: int) -> Iterator[Event]:
    """`protocol` is that of the stage that has ended. No veil outlasts it."""
    number, handed = state.stage.number + 1, protocol.handover(state)
    if state.veils:
        yield MessagesRevealed(tick, tuple(state.veils))
    stage = state.spec.programme[number]
    yield StageOpened(tick, number, stage.name, stage.protocol, handed)
