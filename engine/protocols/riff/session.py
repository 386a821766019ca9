"""Rounds, verdicts and response modes. The protocol and `jamroom.RiffSession` are this one implementation."""

from collections.abc import Hashable, Iterable
from enum import Enum, IntEnum
from math import fsum

from msgspec import Struct

from jamroom.engine.core.errors import unknown
from jamroom.engine.core.events import Count, Event

PRODUCTIVE_ABOVE = 0.3
LANDS_ABOVE = 0.8
PROVOKED_BELOW = 0.2
ESCALATE_ABOVE = 0.7
PIVOT_ABOVE = 5
DIGITS = 9  # sums are rounded, or 0.1 + 0.2 would be above 0.3


class Quality(IntEnum):
    WEAK = -1
    OK = 0
    STRONG = 1


class ResponseMode(Enum):
    PIVOT = "pivot"
    PROVOKED = "provoked"
    ESCALATE = "escalate"
    INVERT = "invert"

    @classmethod
    def auto(cls, surprise: float, stale_streak: int) -> "ResponseMode":
        if stale_streak > PIVOT_ABOVE:
            return cls.PIVOT
        if surprise < PROVOKED_BELOW:
            return cls.PROVOKED
        return cls.ESCALATE if surprise > ESCALATE_ABOVE else cls.INVERT

    @property
    def direction(self) -> int:
        return {"pivot": 1, "provoked": 1, "escalate": 0, "invert": -1}[self.value]


class RoundVerdict(Struct, frozen=True):
    surprise: float
    productive: bool
    landed: bool
    mode: ResponseMode  # for the next round


class Metrics(Struct, frozen=True):
    total_rounds: int = 0
    productive_rounds: int = 0
    total_surprise: float = 0.0
    avg_surprise: float = 0.0
    strong_riff_ratio: float = 0.0
    streak: int = 0
    landed_count: int = 0


class RiffSession:
    """It replaces its containers and never alters them, so a shallow copy is a checkpoint."""

    def __init__(self, agents: Iterable[Hashable], stale_threshold: int = 5) -> None:
        self.agents = tuple(agents)
        self.stale_threshold = stale_threshold
        self.mode = ResponseMode.ESCALATE
        self.stale_streak = 0  # rounds since the last landing or pivot
        self.unproductive_streak = 0
        self.finished = False
        self._round: tuple[tuple[Quality, float], ...] = ()
        self._verdict: RoundVerdict | None = None
        self._metrics = Metrics()
        self._riffs = self._strong_riffs = 0

    def new_round(self) -> None:
        self._round, self._verdict = (), None

    def riff(self, agent_id: Hashable, quality: Quality | int, surprise: float) -> None:
        """Play one riff. After a verdict, it opens the next round."""
        if agent_id not in self.agents:
            raise unknown("riffer", str(agent_id), map(str, self.agents))
        if self._verdict:
            self.new_round()
        self._round += ((Quality(quality), min(1.0, max(0.0, surprise))),)

    def evaluate(self) -> RoundVerdict:
        """Judge the round. Asking again gives the same verdict, and counts nothing twice."""
        verdict = self._verdict
        if verdict is None:
            verdict = self.judge()
            self.accept(verdict)
        return verdict

    def judge(self) -> RoundVerdict:
        """The verdict that the round would get. It changes nothing."""
        qualities = {quality for quality, _ in self._round}
        surprise = round(fsum(surprise for _, surprise in self._round), DIGITS)
        productive = surprise > PRODUCTIVE_ABOVE or len(qualities) > 1
        landed = surprise > LANDS_ABOVE and Quality.STRONG in qualities
        return RoundVerdict(surprise, productive, landed, ResponseMode.auto(surprise, self._stale_streak_after(landed)))

    def accept(self, verdict: RoundVerdict) -> None:
        """Close the round with a verdict, just made or read from a log."""
        self.stale_streak = self._stale_streak_after(verdict.landed)
        self.unproductive_streak = 0 if verdict.productive else self.unproductive_streak + 1
        self.finished = self.finished or self.unproductive_streak >= self.stale_threshold
        self.mode = verdict.mode
        self._riffs += len(self._round)
        self._strong_riffs += sum(quality is Quality.STRONG for quality, _ in self._round)
        self._verdict = verdict
        self._count(verdict)

    def _stale_streak_after(self, landed: bool) -> int:
        if landed:
            return 0
        return 1 if self.mode is ResponseMode.PIVOT else self.stale_streak + 1

    def _count(self, verdict: RoundVerdict) -> None:
        before = self._metrics
        rounds, surprise = before.total_rounds + 1, round(before.total_surprise + verdict.surprise, DIGITS)
        self._metrics = Metrics(
            total_rounds=rounds,
            productive_rounds=before.productive_rounds + verdict.productive,
            total_surprise=surprise,
            avg_surprise=round(surprise / rounds, DIGITS),
            strong_riff_ratio=self._strong_riffs / self._riffs if self._riffs else 0.0,
            streak=before.streak + 1 if verdict.productive else 0,
            landed_count=before.landed_count + verdict.landed,
        )

    def metrics(self) -> Metrics:
        """Over the rounds that have been judged."""
        return self._metrics


class RiffGraded(Event, frozen=True, tag="graded"):
    """The marks for the riff that was just played."""

    agent: str
    seq: Count
    quality: Quality
    surprise: float
    worth: int | None = None  # on the hidden landscape, if that gave the quality


class ModeSteered(Event, frozen=True, tag="steered"):
    """A person sets the mode of the next round to begin."""

    author: str
    mode: ResponseMode

    def caption(self) -> str:
        return f"{self.author} sets the next round's mode: {self.mode.value}"


class RoundJudged(Event, frozen=True, tag="judged"):
    round: int
    surprise: float
    productive: bool
    landed: bool
    mode: ResponseMode
    by_hand: bool = False

    def caption(self) -> str:
        verdict = "★ LANDED" if self.landed else "productive" if self.productive else "flat"
        mode = self.mode.value + (", by hand" if self.by_hand else "")
        return f"round {self.round}: {verdict}, surprise {self.surprise:.2f} → {mode}"
