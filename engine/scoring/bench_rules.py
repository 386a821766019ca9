"""How a protocol's rooms are compared in a bench: its arms, its controls and what counts as success."""

from collections.abc import Mapping
from math import isfinite

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.events import WELL_ENDED
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.scoring.summary import Summary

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
    tokens: int | None = None  # of live seats
    call_error: str = ""  # the last failed call
    scorer_error: str = ""

    def with_values(self, values: Mapping[str, object]) -> "Score":
        """Add the numbers and booleans that a user's function returned. One named `correct` decides that."""
        numbers = {name: value for name, value in values.items() if isinstance(value, int | float) and isfinite(value)}
        correct = bool(numbers.pop("correct")) if "correct" in numbers else self.correct
        return replace(self, correct=correct, measures={**self.measures, **numbers})


class BenchRules:
    """By default a room is benched as it stands, and has decided if it came to an end by itself."""

    # Whether the protocol's built-in rooms are arms too, each standing for its own policy.
    rooms_as_arms = False
    baseline = ""  # the arm that others are compared with; by default, the first
    headlines: tuple[str, ...] = ()  # the measure to chart, if not how often a room is correct or decided
    kernel: Kernel = ""
    needs_gauges = True  # or the findings; without either, a bench need not work them out
    controls: tuple[str, ...] = ()  # the arms that a sweep runs too

    def arms(self) -> Mapping[str, Arm]:
        """Everything that `--arm` can name."""
        return {}

    def default_arms(self, spec: RoomSpec, arms: list[str]) -> list[str]:
        """Which arms a bench runs unless told otherwise. With none, it runs the room as it stands."""
        return arms

    def score(self, summary: Summary) -> Score:
        ended = summary.stop is not None and summary.stop.reason in WELL_ENDED
        measures = {"tension": summary.harmony.tension, "findings": len(summary.findings)}
        return Score(summary.turns, ended, None, measures)

    def kernel_obstacle(self, spec: RoomSpec) -> str:
        """Why the kernel cannot run this room, if it cannot."""
        return f"{spec.kind} rooms have no batch kernel"


class QuestionBenchRules(BenchRules):
    """In any protocol, a room with a question is correct if it decides on the answer."""

    baseline = "vote"
    needs_gauges = False
    controls = ("alone", "vote", "informed")

    def __init__(self, protocol: BenchRules) -> None:
        self._protocol = protocol

    def arms(self) -> Mapping[str, Arm]:
        formulas = "jamroom.engine.scoring.controls"
        return {
            **{name: arm for name, arm in self._protocol.arms().items() if not arm.formula},
            "alone": Arm("one member decides on its own facts", formula=f"{formulas}:alone"),
            "vote": Arm("a plurality of the members, with no talk", formula=f"{formulas}:vote"),
            "informed": Arm("one member who knows every fact", formula=f"{formulas}:informed"),
        }

    def default_arms(self, spec: RoomSpec, arms: list[str]) -> list[str]:
        """Simulated agents need weighted facts to go on. Without facts, `informed` would repeat `alone`."""
        if not (spec.question and (spec.question.answer or spec.score)):
            return []
        if all(not agent.kinds for agent in spec.agents) and not any(fact.weighs for fact in spec.facts):
            return []
        repeated = () if spec.facts else ("informed",)
        return [name for name in self.controls if name in arms and name not in repeated]

    def score(self, summary: Summary) -> Score:
        result = summary.result
        measures = {"facts_said": sum(fact["said"] is not None for fact in result["facts"])}
        return Score(summary.turns, result["decision"] is not None, result["correct"], measures)

    def kernel_obstacle(self, spec: RoomSpec) -> str:
        return "the batch kernel cannot run a question"
