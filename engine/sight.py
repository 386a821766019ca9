"""Who sees what. Turns, views, the exported page and findings all ask here.

A message passes three tests on its way into a view: its audience, settled when it was sent; a veil, which a protocol
raises and lifts; and the window, which keeps only the latest of those that are left.
"""

from collections.abc import Container, Mapping
from typing import NamedTuple

from jamroom.engine.events import GENERAL, Message, Unveiled, Veiled

OTHER_DESK, PRIVATE, NOT_YET_HERE, WINDOW = "other desk", "private", "not yet here", "window"


class Envelope(NamedTuple):
    """All that decides who may read a message. A long log has many messages and few envelopes."""

    author: str
    desk: str
    to: tuple[str, ...]
    audience: tuple[str, ...] | None


def why_hidden(message: Message | Envelope, viewer: str, veil: Veiled | None = None, desks: Container[str] = ()) -> str:
    """The cause that keeps a message from a viewer, or "" if there is none.

    `veil` is the viewer's, if it covers this message. `desks`, where the viewer sits, only choose the cause.
    """
    if message.audience is not None and viewer not in message.audience:
        if message.desk != GENERAL and message.desk not in desks:
            return OTHER_DESK
        return PRIVATE if message.to and viewer not in message.to else NOT_YET_HERE
    if veil is not None and message.author != viewer and message.author not in veil.spare:
        return veil.cause or "veiled"
    return ""


def can_see(message: Message, viewer: str, veils: Mapping[str, Veiled]) -> bool:
    """Whether a message that is still inside the window is in this view."""
    veil = veils.get(viewer)
    return not why_hidden(message, viewer, veil if veil and message.seq >= veil.since else None)


def window_start(readable: int, window: int) -> int:
    """Of so many messages that a viewer could read, how many of the oldest the window drops. 0 is no window."""
    return max(0, readable - window) if window else 0


def veils_after(veils: Mapping[str, Veiled], event: Veiled | Unveiled) -> dict[str, Veiled]:
    if type(event) is Veiled:
        return {**veils, **dict.fromkeys(event.viewers, event)}
    return {who: veil for who, veil in veils.items() if who not in event.viewers}
