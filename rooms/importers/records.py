"""What an importer yields. It says only what the source says; `transcriber` makes events of it."""

import re

from msgspec import Struct

from jamroom.engine.events import GENERAL, Kind, StopReason, ToolUse

UNNAMED = "unknown"  # the author of a record that names none
SYSTEM = "system"
HUMANS = frozenset({"user", "human", "User", "Human", "USER", "HUMAN"})

_STOP_WORDS: tuple[tuple[str, StopReason], ...] = (
    (r"no (next|eligible) speaker|no reply generated|^handoff to", "idle"),
    (r"\bmax(imum)?\b|limit reached|timeout", "exhausted"),
    (r"user requested|external termination|cancel|interrupt", "interrupted"),
    (r"error|exception", "failed"),
)


class Record(Struct, frozen=True, gc=False):
    """One record of the source, which becomes one message."""

    author: str
    text: str
    kind: Kind = "message"
    person: bool = False  # its author is a human or the system, not an agent
    desk: str = GENERAL
    to: tuple[str, ...] = ()  # only these, the witnesses and the author could read it
    witnesses: tuple[str, ...] = ()
    addressees: tuple[str, ...] = ()  # whom it is aimed at; these count as mentions
    successor: str = ""  # whom it names to speak next; a mention, if there is such a speaker
    reason: str = ""  # what the source says about why this author spoke
    tool: ToolUse | None = None
    calls: tuple[tuple[str, str], ...] = ()  # the (id, tool) of each call that it makes; an id may be ""
    answers: str | None = None  # the id of the call that it is the result of; it is credited to the caller
    tokens_in: int = 0
    tokens_out: int = 0
    time: float | None = None
    key: str = ""  # the source's own unique id, by which a second copy of it is known


class Aside(Struct, frozen=True):
    """Something printed between messages that is nobody's message. It is shown as a caption."""

    text: str


class Ended(Struct, frozen=True):
    """What the source says about the stop. Only one that no message follows is the stop of the whole."""

    reason: StopReason
    detail: str

    @classmethod
    def saying(cls, words: str) -> "Ended":
        """The stop that a framework describes in these words."""
        unquoted = re.sub(r"'[^']*'", "", words[:500]).lower()  # a quoted name or stop word may be anything
        reasons = (reason for pattern, reason in _STOP_WORDS if re.search(pattern, unquoted))
        return cls(next(reasons, "finished"), words)


class Damaged(Struct, frozen=True):
    """A part of the source that could not be read."""

    line: int
    cause: str
    is_gap: bool = False  # the line itself is whole, and what should come before it is not there


Kept = Record | Aside | Ended
Entry = Kept | Damaged
