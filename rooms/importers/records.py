"""What an importer yields. It says only what the source says; `transcriber` makes events of it."""

from msgspec import Struct

from engine.events import GENERAL, Kind, StopReason, ToolUse


class Record(Struct, frozen=True, gc=False):
    """One record of the source, which becomes one message."""

    author: str
    text: str
    kind: Kind = "message"
    desk: str = GENERAL
    to: tuple[str, ...] = ()  # only these and the author could read it
    addressees: tuple[str, ...] = ()  # whom it is aimed at or hands over to; these count as mentions
    person: bool = False  # its author is a human or the system, not an agent
    reason: str = ""  # what the source says about why this author spoke
    tool: ToolUse | None = None
    calls: tuple[str, ...] = ()  # the ids of the tool calls that it makes ("" for a call without one)
    answers: str | None = None  # the id of the call that it is the result of; it is credited to the caller
    tokens_in: int = 0
    tokens_out: int = 0


class Ended(Struct, frozen=True):
    """What the source says about the stop. Only one that no message follows is the stop of the whole."""

    reason: StopReason
    detail: str


class Damaged(Struct, frozen=True):
    """A part of the source that could not be read."""

    line: int
    cause: str


Entry = Record | Ended | Damaged
