"""Where a log keeps its events: in pages, so that a seek reads one page and not the whole log."""

from collections.abc import Sequence
from typing import Protocol

from jamroom.engine.events import Event, Message

EVENTS_PER_PAGE = 256


class Pages(Protocol):
    @property
    def first_ticks(self) -> Sequence[int]:
        """For each page, a tick that no earlier event is after and none of its own is before."""

    @property
    def messages(self) -> Sequence[Message]: ...

    @property
    def last_tick(self) -> int: ...

    def page(self, number: int) -> Sequence[Event]: ...

    def may_say(self, number: int, text: str) -> bool:
        """False only if no message of the page holds the text, in any letter case."""


class MemoryPages:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.messages: list[Message] = []
        self.first_ticks: list[int] = []

    @property
    def last_tick(self) -> int:
        return self.events[-1].tick if self.events else 0

    def page(self, number: int) -> Sequence[Event]:
        return self.events[number * EVENTS_PER_PAGE : (number + 1) * EVENTS_PER_PAGE]

    def may_say(self, number: int, text: str) -> bool:
        return True
