"""How a protocol's rooms are compared in a bench: its arms, its controls and what counts as success."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from engine.spec import RoomSpec

if TYPE_CHECKING:
    from engine.outcomes import Outcomes
    from engine.summary import Summary

Kernel = Callable[[Any, range], "Outcomes"]  # runs a room's definition on a range of seeds at once


class Arm(Struct, frozen=True):
    about: str
    settings: Mapping[str, object] = {}
    formula: Kernel | None = None  # a control that is worked out, with no room to watch


class Score(Struct, frozen=True):
    turns: int
    decided: bool
    correct: bool | None = None
    measures: Mapping[str, float] = {}


class Trial:
    """By default a room is benched as it stands, and has decided if it came to an end by itself."""

    # Whether the protocol's built-in rooms are arms too, each standing for its own policy.
    rooms_as_arms = False

    def arms(self) -> Mapping[str, Arm]:
        """Everything that `--arm` can name."""
        return {}

    def lineup(self, spec: RoomSpec, arms: list[str]) -> list[str]:
        """Which arms a bench runs unless told otherwise. With none, it runs the room as it stands."""
        return arms

    def score(self, summary: "Summary") -> Score:
        ended = summary.stop is not None and summary.stop.reason in ("converged", "finished", "idle")
        measures = {"tension": summary.harmony.tension, "findings": len(summary.findings)}
        return Score(summary.turns, ended, None, measures)

    def kernel(self, spec: RoomSpec) -> Kernel | str:
        """The batch kernel for this room, or the reason why there is none."""
        return f"{spec.protocol} rooms have no batch kernel"
