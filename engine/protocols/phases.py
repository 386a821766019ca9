"""Phases that follow the metronome, one a bar."""

from jamroom.engine.metronome import Phase, TaskProgression
from jamroom.engine.protocol import Phases
from jamroom.engine.spec import PhasedPolicy


def phase_at(policy: PhasedPolicy, tick: int) -> Phase:
    return TaskProgression(policy.phases, tick // policy.ticks_per_turn).current


def phases_at(policy: PhasedPolicy, tick: int, note: str = "") -> Phases:
    names = tuple(name.title() for name in policy.phases)
    return Phases(names, tick // policy.ticks_per_turn % len(names), note)
