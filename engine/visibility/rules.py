"""Who sees what. Turns, views, the exported page and findings all ask here.

A message passes three tests on its way into a view: its audience, settled when it was sent; a veil, which a protocol
raises and lifts; and the window, which keeps only the latest of those that are left.

A recorded program follows no rule of ours. There a view is whatever its agent's latest request held.
"""

from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from jamroom.engine.core.events import GENERAL, CallBodies, Message, MessagesHidden, MessagesRevealed

OTHER_DESK, PRIVATE, NOT_YET_HERE, WINDOW = "other desk", "private", "not yet here", "window"
NOT_SENT, CUT_SHORT, NO_CALL_YET, NO_CALL_SINCE = "not sent", "cut short", "no call yet", "no call since"
NOT_RECORDED = "not recorded"  # it may have been sent, in a part of the request that is not on record


class Envelope(NamedTuple):
    """All that decides who may read a message. A long log has many messages and few envelopes."""

    author: str
    desk: str
    to: tuple[str, ...]
    audience: tuple[str, ...] | None


def why_hidden(
    message: Message | Envelope, viewer: str, veil: MessagesHidden | None = None, desks: Container[str] = ()
) -> str:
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


def can_see(message: Message, viewer: str, veils: Mapping[str, MessagesHidden]) -> bool:
    """Whether a message that is still inside the window is in this view."""
    veil = veils.get(viewer)
    return not why_hidden(message, viewer, veil if veil and message.seq >= veil.since else None)


def window_start(readable: int, window: int) -> int:
    """Of so many messages that a viewer could read, how many of the oldest the window drops. 0 is no window."""
    return max(0, readable - window) if window else 0


def veils_after(
    veils: Mapping[str, MessagesHidden], event: MessagesHidden | MessagesRevealed
) -> dict[str, MessagesHidden]:
    if type(event) is MessagesHidden:
        return {**veils, **dict.fromkeys(event.viewers, event)}
    return {who: veil for who, veil in veils.items() if who not in event.viewers}


class Sent(NamedTuple):
    """An agent's latest call."""

    wire: CallBodies
    messages: int  # that there were when its reply came


def unsent(sent: Sent | None, messages: int) -> Iterator[tuple[int, int, str]]:
    """The runs of messages that a recorded agent has not had whole, with the cause. A later run takes precedence."""
    if sent is None:
        yield 0, messages, NO_CALL_YET
        return
    start = 0
    for first, end in (*sent.wire.given, (sent.messages, 0)):
        if start < first:
            yield start, first, NOT_RECORDED if sent.wire.partial else NOT_SENT
        start = end
    yield from ((seq, seq + 1, CUT_SHORT) for seq, _, _ in sent.wire.cut)
    yield sent.messages + sent.wire.said, messages, NO_CALL_SINCE


def as_sent(message: Message, sent: Sent) -> str:
    """What was left of a message that was cut short."""
    kept = [(start, end) for seq, start, end in sent.wire.cut if seq == message.seq]
    ends = "… " if kept[0][0] else "", " …" if kept[-1][1] < len(message.text) else ""
    return f"[{CUT_SHORT}] {ends[0]}{' … '.join(message.text[start:end] for start, end in kept)}{ends[1]}"
