"""What a riff room adds to the log."""

from jamroom.engine.core.events import Count, Event
from jamroom.engine.protocols.riff.session import Quality, ResponseMode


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
