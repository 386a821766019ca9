"""Votes of for, against or abstain: how a voice casts one, and the four ways to combine them."""

from collections.abc import Iterable, Sequence
from enum import Enum, IntEnum
from fractions import Fraction
from typing import Literal, Self

from jamroom.engine.core.metronome import TaskProgression, WorkSync
from jamroom.engine.gauges.totals import CognitiveHarmony


class Trit(IntEnum):
    REJECT = -1
    ABSTAIN = 0
    APPROVE = 1

    @classmethod
    def sign(cls, value: float) -> "Trit":
        return cls.APPROVE if value > 0 else cls.REJECT if value < 0 else cls.ABSTAIN

    @classmethod
    def sum(cls, values: Iterable[int]) -> "Trit":
        """The sign of the sum."""
        return cls.sign(sum(values))


class Role(Enum):
    BUILDER = "builder"
    EXPLORER = "explorer"
    CRITIC = "critic"
    RESEARCHER = "researcher"
    INTEGRATOR = "integrator"

    @property
    def tendency(self) -> Trit:
        return Trit({"builder": 1, "explorer": 1, "critic": -1}.get(self.value, 0))


class CollabRule(Enum):
    PARALLEL = "parallel"
    CONTRARY = "contrary"
    FREE = "free"
    RESOLVE = "resolve"

    def apply(self, prev: int, tendency: int) -> Trit:
        match self:
            case CollabRule.PARALLEL:
                return Trit.sign(prev + tendency)
            case CollabRule.CONTRARY:
                return Trit.sign(-prev or tendency)
            case CollabRule.FREE:
                return Trit.sign(tendency)
            case CollabRule.RESOLVE:
                return Trit.ABSTAIN

    def check(self, prev: int, next: int) -> bool:
        """Whether `next` keeps the rule after `prev`."""
        match self:
            case CollabRule.PARALLEL:
                return prev == 0 or next != -prev
            case CollabRule.CONTRARY:
                return prev == 0 or next != prev
            case CollabRule.FREE:
                return True
            case CollabRule.RESOLVE:
                return abs(next) <= abs(prev)


class Collaborator:
    """A voice with a tendency and a queue of votes to play before it follows its rule."""

    def __init__(
        self, id: str | int, role: Role | str, tendency: int | None = None, actions: Iterable[int] = ()
    ) -> None:
        self.id = id
        self.role = Role(role.lower()) if isinstance(role, str) else role
        self.tendency = self.role.tendency if tendency is None else tendency
        self.actions = [Trit(action) for action in actions]
        self.played = 0

    @property
    def tendency(self) -> int:
        return self._tendency

    @tendency.setter
    def tendency(self, value: int) -> None:
        self._tendency = Trit.sign(value)

    @property
    def remaining(self) -> int:
        return max(0, len(self.actions) - self.played)

    def add_action(self, action: int) -> None:
        self.actions.append(Trit(action))

    def next_action(self) -> Trit:
        if not self.remaining:
            return Trit.ABSTAIN
        self.played += 1
        return self.actions[self.played - 1]

    def reset(self) -> None:
        """Rewind the queue."""
        self.played = 0

    def vote(self, rule: CollabRule, prev: int, swayed_to: int | None = None) -> Trit:
        """The queue comes first, then the sway of the phase, then the rule."""
        if self.remaining:
            return self.next_action()
        return rule.apply(prev, self.tendency) if swayed_to is None else Trit(swayed_to)


Method = Literal["weighted", "majority", "unanimous", "veto"]


class ConsensusMix:
    def __init__(self, weights: Iterable[float]) -> None:
        self.weights = list(weights)

    @classmethod
    def uniform(cls, voices: int) -> Self:
        return cls([1] * voices)

    def weighted_vote(self, votes: Sequence[int]) -> Trit:
        """A voice beyond the last weight weighs 1."""
        weights = self.weights + [1] * len(votes)
        # Decimal weights are summed exactly, so that 0.1 + 0.2 against 0.3 is a tie.
        exact = (int(w) if w == int(w) else Fraction(str(w)) for w in weights)
        return Trit.sign(float(sum(weight * vote for weight, vote in zip(exact, votes, strict=False))))

    def majority(self, votes: Sequence[int]) -> Trit:
        return Trit.sum(votes)

    def unanimous(self, votes: Sequence[int]) -> bool:
        return len({vote for vote in votes if vote}) <= 1

    def veto(self, votes: Sequence[int]) -> Trit:
        return Trit(min(votes, default=0))

    def mix(self, method: Method, votes: Sequence[int]) -> Trit:
        if method == "unanimous":
            return Trit.sum(votes) if self.unanimous(votes) else Trit.ABSTAIN
        return {"weighted": self.weighted_vote, "majority": self.majority, "veto": self.veto}[method](votes)


class WorkSession:
    """A jam without a room: the same voices, rules and mixers, driven by hand."""

    def __init__(
        self, progression: TaskProgression, sync: WorkSync, mixer: ConsensusMix, method: Method = "weighted"
    ) -> None:
        self.progression = progression
        self.sync = sync
        self.mixer = mixer
        self.method: Method = method
        self.collaborators: list[tuple[Collaborator, CollabRule]] = []
        self.harmony = CognitiveHarmony()
        self.output: list[Trit] = []

    def add_collaborator(self, collaborator: Collaborator, rule: CollabRule = CollabRule.FREE) -> None:
        self.collaborators.append((collaborator, rule))

    def tick(self) -> Trit:
        """Advance time, collect every vote, record harmony and return the decision."""
        if self.sync.tick():
            self.progression.advance()
        prev = self.output[-1] if self.output else Trit.ABSTAIN
        votes = [prev := voice.vote(rule, prev) for voice, rule in self.collaborators]
        self.harmony.record(votes)
        self.output.append(self.mixer.mix(self.method, votes))
        return self.output[-1]

    def run(self, ticks: int) -> list[Trit]:
        return [self.tick() for _ in range(ticks)]
