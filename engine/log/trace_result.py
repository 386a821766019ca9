"""What a trace finds: the object that `jamroom trace --json` prints. `tracing` works it out, and needs NumPy."""

from typing import Any

from msgspec import Struct

NOT_SAID, SAID_LATER, NO_TURN = "not said", "said later", "no turn"


class FirstMention(Struct, frozen=True):
    tick: int
    author: str


class Exposure(Struct, frozen=True):
    first: int | None  # the tick of the first turn on which they were handed it, briefing included
    at_last_turn: bool
    cause: str | None  # why not
    briefed: bool
    turns_without: int  # after it was first said


class Trace(Struct, frozen=True):
    origin: FirstMention | None
    recorded: bool  # whether the source says who saw what
    seen: dict[str, Exposure]
    messages: int  # that hold it


class Lane(Struct, frozen=True):
    """One participant's turns, as two arrays."""

    ticks: Any
    had: Any
    seen: Exposure
