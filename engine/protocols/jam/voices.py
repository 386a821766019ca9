"""Ternary votes, and the rules by which a voice answers the one before it."""

from collections.abc import Iterable
from enum import Enum, IntEnum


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
