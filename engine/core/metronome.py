"""Time in a room: beats, bars, sprints and the phases that bars move through."""

from collections.abc import Iterable
from enum import Enum
from typing import ClassVar, Literal, Self

PhaseName = Literal["research", "design", "build", "test", "refine", "ship"]


class Phase(Enum):
    RESEARCH = "research"
    DESIGN = "design"
    BUILD = "build"
    TEST = "test"
    REFINE = "refine"
    SHIP = "ship"

    @property
    def tension(self) -> int:
        """The tension expected in this phase: -1, 0 or +1."""
        return {"design": 1, "test": 1, "ship": 1, "refine": -1}.get(self.value, 0)


class TaskProgression:
    """An order of phases that wraps round."""

    STANDARD: ClassVar[tuple[PhaseName, ...]] = ("research", "design", "build", "test", "refine", "ship")

    def __init__(self, phases: Iterable[Phase | str], position: int = 0) -> None:
        self.phases = [Phase(phase.lower()) if isinstance(phase, str) else phase for phase in phases]
        if not self.phases:
            raise ValueError("a progression needs at least one phase")
        self.position = position % len(self.phases)

    @classmethod
    def standard(cls) -> Self:
        return cls(cls.STANDARD)

    @property
    def current(self) -> Phase:
        return self.phases[self.position]

    def advance(self) -> Phase:
        self.position = (self.position + 1) % len(self.phases)
        return self.current


class WorkSync:
    """The metronome. These names call a bar a turn."""

    def __init__(self, turns_per_sprint: int = 4, ticks_per_turn: int = 4, ticks: int = 0) -> None:
        if turns_per_sprint < 1 or ticks_per_turn < 1:
            raise ValueError("turns_per_sprint and ticks_per_turn must be at least 1")
        self.turns_per_sprint = turns_per_sprint
        self.ticks_per_turn = ticks_per_turn
        self.ticks = ticks

    def tick(self) -> bool:
        """Advance one tick. True when a new bar begins."""
        self.ticks += 1
        return self.beat == 0

    def reset(self) -> None:
        self.ticks = 0

    @property
    def beat(self) -> int:
        return self.ticks % self.ticks_per_turn

    @property
    def bars(self) -> int:
        """Bars completed since the start."""
        return self.ticks // self.ticks_per_turn

    @property
    def turn(self) -> int:
        """The bar within the sprint, from 0."""
        return self.bars % self.turns_per_sprint

    @property
    def sprint_ticks(self) -> int:
        return self.turns_per_sprint * self.ticks_per_turn

    @property
    def is_sprint_start(self) -> bool:
        return self.ticks % self.sprint_ticks == 0

    @property
    def sprint_fraction(self) -> float:
        return self.ticks % self.sprint_ticks / self.sprint_ticks


def phase_named(name: str) -> str:
    name = name.strip()
    return name.lower() if name.lower() in TaskProgression.STANDARD else name


def is_tense(phase: str) -> bool:
    return phase in TaskProgression.STANDARD and Phase(phase).tension > 0
