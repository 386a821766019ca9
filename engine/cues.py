"""Picks the next of the lines and moves that a room file scripts."""

from jamroom.engine.core.spec import Cue, RoomSpec
from jamroom.engine.state import State


class CueSheet:
    def __init__(self, spec: RoomSpec) -> None:
        self._timed = sorted((cue for cue in spec.cues if cue.tick is not None), key=lambda cue: cue.tick or 0)
        self._untimed = [cue for cue in spec.cues if cue.tick is None]

    def due(self, state: State, tick: int, quiet: bool) -> Cue | None:
        if state.timed_cues_played < len(self._timed):
            cue = self._timed[state.timed_cues_played]
            if (cue.tick or 0) <= tick:
                return cue
        if quiet and state.untimed_cues_played < len(self._untimed):
            return self._untimed[state.untimed_cues_played]
        return None

    def any_left(self, state: State) -> bool:
        """Whether a cue is worth waiting for. Before the last stage a timed one is not: a later stage will reach it."""
        timed = state.timed_cues_played < len(self._timed) and state.is_last_stage
        return timed or state.untimed_cues_played < len(self._untimed)
