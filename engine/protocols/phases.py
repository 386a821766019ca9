"""Phases that follow the metronome, one a bar."""

from jamroom.engine.core.spec import PhasedPolicy
from jamroom.engine.protocols.base import Phases
from jamroom.engine.state import State


def phase_at(policy: PhasedPolicy, tick: int) -> str:
    """`tick` is counted from the opening of the stage."""
    return policy.phases[tick // policy.ticks_per_turn % len(policy.phases)]


def phases_at(policy: PhasedPolicy, state: State, note: str = "") -> Phases:
    names = tuple(name[0].upper() + name[1:] for name in policy.phases)
    sync = state.metronome
    return Phases(names, sync.bars % len(names), note, f"bar {sync.turn + 1}/{sync.turns_per_sprint}")
