"""How a protocol's rooms are compared in a bench: its arms, its controls and what counts as success."""

from collections.abc import Mapping

from msgspec import Struct

from jamroom.engine.events import WELL_ENDED
from jamroom.engine.scoring.summary import Summary
from jamroom.engine.spec import RoomSpec

# The "module:function" that takes a room's definition and a range of seeds, and returns their Outcomes.
# Being a name, it costs no import of NumPy until a bench runs.
Kernel = str


class Arm(Struct, frozen=True):
    about: str
    settings: Mapping[str, object] = {}
    formula: Kernel = ""  # a control that is worked out, with no room to watch


class Score(Struct, frozen=True):
    turns: int
    decided: bool
    correct: bool | None = None
    measures: Mapping[str, float] = {}


class Trial:
    """By default a room is benched as it stands, and has decided if it came to an end by itself."""

    # Whether the protocol's built-in rooms are arms too, each standing for its own policy.
    rooms_as_arms = False
    baseline = ""  # the arm that others are compared with; by default, the first
    headlines: tuple[str, ...] = ()  # the measure to chart, if not how often a room is correct or decided
    kernel: Kernel = ""

    def arms(self) -> Mapping[str, Arm]:
        """Everything that `--arm` can name."""
        return {}

    def lineup(self, spec: RoomSpec, arms: list[str]) -> list[str]:
        """Which arms a bench runs unless told otherwise. With none, it runs the room as it stands."""
        return arms

    def score(self, summary: Summary) -> Score:
        ended = summary.stop is not None and summary.stop.reason in WELL_ENDED
        measures = {"tension": summary.harmony.tension, "findings": len(summary.findings)}
        return Score(summary.turns, ended, None, measures)

    def most_calls(self, spec: RoomSpec) -> int:
        """How often one room could ask a live seat. By default, once a tick."""
        return spec.policy.max_ticks

    def beyond_kernel(self, spec: RoomSpec) -> str:
        """Why the kernel cannot run this room, if it cannot."""
        return f"{spec.protocol} rooms have no batch kernel"
