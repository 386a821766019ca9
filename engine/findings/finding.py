"""A finding, and what a detector must offer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from msgspec import Struct

from jamroom.engine.core.events import Event, Message
from jamroom.engine.gauges.update import GaugeUpdate
from jamroom.engine.state import State

HANDOFF = "Transferred to "
STOCK_LINES = (HANDOFF, "There is no code from the last ")  # a framework's own words, which are no repeat of an agent's
MOST_OF_A_KIND = 50  # later ones are not kept, so that asking costs the same however long the log


class Finding(Struct, frozen=True):
    kind: str
    ticks: tuple[int, int]
    who: tuple[str, ...]
    detail: str
    advice: str
    noticed: int  # the first tick at which the evidence was enough


class Batch(Struct, frozen=True):
    """The events that the log has gained since the last batch, sorted in the ways that detectors need."""

    events: Sequence[Event]
    messages: Sequence[Message]
    speech: Sequence[Message]  # what agents said: no people, tool calls or notes
    gists: Sequence[frozenset[str]]  # for each of those, the words that carry meaning
    marked: Sequence[Message]  # those of them that may hold a marker
    tools: Sequence[Message]  # the messages that record a use of a tool
    routes: Sequence[Message]  # those that name who is to act next
    copies: Mapping[int, Message]  # by number, those that are the history coming again; their gists are empty
    others: Sequence[Event]  # all but messages and floors
    beats: Sequence[GaugeUpdate]  # those on which a stance or a pair changed
    in_a_channel: bool = False  # such as IRC's, where anyone comes and goes, and there is no task or end

    def saying(self, key_words: frozenset[str]) -> list[int]:
        """The places in `speech` of the messages that hold one of these words."""
        return [at for at, said in enumerate(self.gists) if not key_words.isdisjoint(said)]


class Detector(ABC):
    """Reads each batch once, with bounded work for each event. `state` is the head of the fold.

    What it finds must not depend on where the log was cut into batches.
    """

    kind: ClassVar[str]
    advice: ClassVar[str]
    holds_in_a_channel: ClassVar[bool] = False
    can_be_withdrawn: ClassVar[bool] = False  # by a later message, such as a late answer

    def __init__(self, state: State) -> None:
        self.state = state

    @abstractmethod
    def read(self, batch: Batch) -> None: ...

    @abstractmethod
    def findings(self) -> Iterable[Finding]:
        """What the log shows so far. Asking changes nothing."""

    def found(self, first: int, last: int, who: Iterable[str], detail: str, noticed: int) -> Finding:
        return Finding(self.kind, (first, last), tuple(who), detail, self.advice, noticed)
