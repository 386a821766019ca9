"""What a trace finds: the object that `jamroom trace --json` prints. `tracer.py` works it out, and needs NumPy."""

from typing import Any

from msgspec import Struct

NOT_SAID, SAID_LATER, NO_TURN = "not said", "said later", "no turn"


class FirstMention(Struct, frozen=True):
    """The first message that holds the phrase or fact."""

    tick: int
    author: str


class Exposure(Struct, frozen=True):
    """Whether and when one agent was given the phrase or fact."""

    first: int | None  # the tick of the first turn whose view or briefing held it
    at_last_turn: bool
    cause: str | None  # why it was missing on the last turn
    briefed: bool
    turns_without: int  # after it was first said


class Trace(Struct, frozen=True):
    origin: FirstMention | None
    recorded: bool  # whether the source says who saw what
    seen: dict[str, Exposure]
    messages: int  # how many hold it


class Lane(Struct, frozen=True):
    """One participant's turns as two arrays: each turn's tick, and whether it had the phrase or fact."""

    ticks: Any
    had: Any
    seen: Exposure
