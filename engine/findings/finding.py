"""A finding, and the base classes of the detectors that raise them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from msgspec import Struct

from jamroom.engine.core.events import Event, Message, Passed
from jamroom.engine.gauges.relations import GaugeUpdate
from jamroom.engine.state import State

HANDOFF = "Transferred to "
STOCK_LINES = (HANDOFF, "There is no code from the last ")  # a framework's own words, which are no repeat of an agent's
MOST_OF_A_KIND = 50  # later findings are dropped, so that listing them takes the same time in any log
ORCHESTRATOR = re.compile(
    r"orchestrat|supervis|moderat|co-?ordinat|facilitat|dispatch|router|chair|chat_?manager", re.I
)


class Finding(Struct, frozen=True):
    kind: str
    ticks: tuple[int, int]
    who: tuple[str, ...]
    detail: str
    advice: str
    noticed: int  # the first tick at which the evidence was enough
    chat: int | None = 1  # the one that it is in; None if its call could belong to several
    call: int | None = None  # the tick of the recorded call whose request shows it
    span: int | None = None  # the place in that request, as an index into the call's spans

    def overlaps(self, other: "Finding") -> bool:
        is_meanwhile = self.ticks[0] <= other.ticks[1] and other.ticks[0] <= self.ticks[1]
        return is_meanwhile and not set(self.who).isdisjoint(other.who)


class Batch(Struct, frozen=True):
    """The events that the log has gained since the last batch, sorted in the ways that detectors need."""

    events: Sequence[Event]
    messages: Sequence[Message]
    speech: Sequence[Message]  # what agents said: no people, tool calls or notes
    gists: Sequence[frozenset[str]]  # for each of those, the words that carry meaning
    marked: Sequence[Message]  # those of them that may hold a marker
    tools: Sequence[Message]  # the messages that record a use of a tool
    routes: Sequence[Message]  # those that name who is to act next
    copies: Mapping[int, Message]  # by number, those that repeat the start of the chat; their gists are empty
    others: Sequence[Event]  # all but messages and floors
    gauge_updates: Sequence[GaugeUpdate]  # the ticks on which a stance or a pair changed
    in_a_channel: bool = False  # such as IRC's, where anyone comes and goes, and there is no task or end
    from_outside: bool = False  # an imported log or a recorded program
    threads: Sequence[int | None] = ()  # in a recorded program, for each message by its number

    def thread_of(self, message: Message) -> int | None:
        return self.threads[message.seq] if self.threads else None

    def saying(self, key_words: frozenset[str]) -> list[int]:
        """The places in `speech` of the messages that hold one of these words."""
        return [at for at, said in enumerate(self.gists) if not key_words.isdisjoint(said)]


@dataclass(slots=True)
class Episode:
    """The occurrences of one fault: over which ticks, how many, and by whom."""

    first: int = 0
    last: int = 0
    noticed: int = 0
    sample: str = ""
    count: int = 0
    turn_order: tuple[str, ...] = ()  # of a loop, the speakers who take turns in it
    who: dict[str, None] = field(default_factory=dict)

    def add(self, tick: int, who: str, enough: int = 0) -> None:
        """It is noticed on the occurrence that makes `enough`."""
        self.first, self.last = self.first if self.count else tick, tick
        self.count += 1
        self.who[who] = None
        if self.count == enough:
            self.noticed = tick

    @property
    def times(self) -> str:
        return f" {self.count:,} times" if self.count > 1 else ""


class Detector(ABC):
    """Reads each batch once, with bounded work for each event. `state` is the room after all events so far.

    What it finds must not depend on where the log was cut into batches.
    """

    kind: ClassVar[str]
    advice: ClassVar[str]
    holds_in_a_channel: ClassVar[bool] = False
    holds_outside: ClassVar[bool] = True  # False if it is too often wrong on imported logs and recordings
    can_be_withdrawn: ClassVar[bool] = False  # by a later message, such as a late answer

    def __init__(self, state: State) -> None:
        self.state = state

    @abstractmethod
    def read(self, batch: Batch) -> None: ...

    @abstractmethod
    def findings(self) -> Iterable[Finding]:
        """The findings so far. This must not change the detector."""

    def found(self, first: int, last: int, who: Iterable[str], detail: str, noticed: int) -> Finding:
        return Finding(self.kind, (first, last), tuple(who), detail, self.advice, noticed)

    def found_in(self, episode: Episode, detail: str) -> Finding:
        return self.found(episode.first, episode.last, episode.who, detail, episode.noticed)


class EpisodeDetector(Detector):
    """For a fault that comes in bursts: occurrences close together make one finding."""

    quiet_ticks = 20  # a longer gap begins a new episode

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._closed: list[Finding] = []
        self._open: Episode | None = None

    @abstractmethod
    def describe(self, episode: Episode) -> str: ...

    def add_messages(self, *messages: Message) -> None:
        """Add messages, oldest first, to the evidence. The last is the one that made it enough."""
        self.add_ticks(messages[0].tick, messages[-1].tick, [m.author for m in messages], messages[0].text)

    def add_repeat(self, message: Message) -> None:
        """Add a message to the open episode, however long after the last one it comes."""
        if self._open:
            self._open.add(message.tick, message.author)

    def add_ticks(self, first: int, last: int, who: list[str], sample: str = "") -> None:
        episode = self._open
        if episode is None or first - episode.last > self.quiet_ticks:
            if episode and len(self._closed) < MOST_OF_A_KIND - 1:
                self._closed.append(self.found_in(episode, self.describe(episode)))
            episode = self._open = Episode(first, last, last, sample)
        episode.first, episode.last = min(episode.first, first), last
        episode.count += len(who)
        episode.who |= dict.fromkeys(who)

    def findings(self) -> Iterable[Finding]:
        return [*self._closed, self.found_in(self._open, self.describe(self._open))] if self._open else []


def blank_replier(event: Event) -> str:
    """The author of a blank reply, or "" for any other event."""
    if type(event) is Message:
        return event.author if event.kind == "message" and not (event.text.strip() or event.route) else ""
    return event.agent if type(event) is Passed and event.blank else ""
