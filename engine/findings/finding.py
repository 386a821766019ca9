"""A finding, and what a detector must offer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from msgspec import Struct

from engine.events import Event, Message
from engine.harmony import Stances
from engine.state import State


class Finding(Struct, frozen=True):
    kind: str
    ticks: tuple[int, int]
    who: tuple[str, ...]
    detail: str
    advice: str
    noticed: int  # the first tick at which the evidence was enough


class Stretch(Struct, frozen=True):
    """The next part of the log."""

    events: Sequence[Event]
    speech: Sequence[Message]  # what agents said: no people, tool calls or notes
    stances: Sequence[tuple[int, Stances]]  # each tick on which they changed


class Detector(ABC):
    """Reads each stretch once, with bounded work for each event. `state` is the head of the fold."""

    def __init__(self, state: State) -> None:
        self.state = state

    @abstractmethod
    def read(self, stretch: Stretch) -> None: ...

    @abstractmethod
    def findings(self) -> Iterable[Finding]:
        """What the log shows so far. Asking changes nothing."""
