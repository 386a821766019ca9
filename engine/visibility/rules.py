"""Who can see which message. Turns, views, traces, exports and findings all ask here.

Four things decide whether a message is in a view, in this order:

    audience    who could read it when it was sent: desks, private lines and links. The message itself records this.
    veil        a protocol may hide all later messages for a while, as in a blind round.
    window      of the messages that are left, only the latest are kept. A summary may stand for the older ones.
    overrides   an event may deliver or withhold one message. That changes no other message's place in the window.

A recorded program follows no rule of ours. There a view is whatever its agent's latest request held.
"""

from bisect import bisect_left
from collections.abc import Container, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.events import (
    GENERAL,
    CallBodies,
    Message,
    MessagesDelivered,
    MessagesHidden,
    MessagesRevealed,
    MessagesSummarised,
    MessagesWithheld,
)
from jamroom.engine.core.runs import Runs, without

OTHER_DESK, PRIVATE, NOT_YET_HERE, WINDOW, WITHHELD = "other desk", "private", "not yet here", "window", "withheld"
NOT_LINKED, AWAY = "not linked", "not in the room"
NOT_SENT, CUT_SHORT, NO_CALL_YET, NO_CALL_SINCE = "not sent", "cut short", "no call yet", "no call since"
DROPPED, SUMMARISED = "dropped", "summarised"  # unlike one that is not sent, the agent's thread had it
OTHER_CHAT = "other chat"
NOT_RECORDED = "not recorded"  # it may have been sent, in a part of the request that is not on record

VisibilityEvent = MessagesHidden | MessagesRevealed | MessagesDelivered | MessagesWithheld | MessagesSummarised
Overrides = Mapping[int, bool]  # by message number: True if it was delivered, False if it was withheld

_SEQ = attrgetter("seq")


class Envelope(NamedTuple):
    """The fields of a message that decide who may read it. A long log has many messages and few envelopes."""

    author: str
    desk: str
    to: tuple[str, ...]
    audience: tuple[str, ...] | None
    unlinked: tuple[str, ...]


def why_hidden(
    message: Message | Envelope, viewer: str, veil: MessagesHidden | None = None, desks: Container[str] = ()
) -> str:
    """Why its audience or a veil keeps a message from a viewer, or "" if neither does.

    `veil` is the viewer's, if it covers this message. `desks`, where the viewer sits, only choose the cause.
    """
    if message.audience is not None and viewer not in message.audience:
        if viewer in message.unlinked:
            return NOT_LINKED
        if message.desk != GENERAL and message.desk not in desks:
            return OTHER_DESK
        if message.to and viewer not in message.to:
            return PRIVATE
        return NOT_YET_HERE if message.desk in desks else AWAY
    if veil is not None and message.author != viewer and message.author not in veil.spare:
        return veil.cause or "veiled"
    return ""


class Sent(NamedTuple):
    """A recorded agent's latest call."""

    wire: CallBodies
    messages: int  # how many there were when its reply came
    other_chats: Runs = ()  # the messages of chats that this call does not serve


class ViewRules(Struct, frozen=True, gc=False):
    """All that decides one participant's view at one moment, beside the messages themselves."""

    viewer: str
    window: int  # 0 is no window
    veil: MessagesHidden | None
    overrides: Overrides
    summary: MessagesSummarised | None = None
    desks: Container[str] = ()  # where the viewer sits, which only chooses among causes
    by_request: bool = False  # the view is what the viewer's latest call, `sent`, held
    sent: Sent | None = None

    def outside_window(self, readable: int) -> int:
        """Of so many messages that the viewer could read, how many of the oldest are dropped."""
        return max(0, readable - self.window) if self.window else 0

    def overridden(self, seq: int, cause: str) -> str:
        """The cause once a message is delivered or withheld. A request is the truth, so there it is only renamed."""
        shown = self.overrides.get(seq)
        if shown is None or (self.by_request and (shown or not cause)):
            return cause
        return "" if shown else WITHHELD

    def unsent(self, messages: int) -> Iterator[tuple[int, int, str]]:
        """The runs of messages that a recorded agent has not had whole, with the cause. A later run has precedence."""
        if (sent := self.sent) is None:
            yield from [(0, messages, NO_CALL_YET)] if self.by_request else ()
            return
        start = 0
        for first, end in (*sent.wire.given, (sent.messages, 0)):
            if start < first:
                yield start, first, NOT_RECORDED if sent.wire.partial else NOT_SENT
            start = end
        yield from ((first, end, OTHER_CHAT) for first, end in without(sent.other_chats, sent.wire.given))
        if lineage := sent.wire.lineage:
            yield from ((first, end, DROPPED) for first, end in lineage.dropped)
            yield from ((first, end, SUMMARISED) for first, end in lineage.summarised)
        yield from ((seq, seq + 1, CUT_SHORT) for seq, _, _ in sent.wire.cut)
        yield sent.messages + sent.wire.said, messages, NO_CALL_SINCE


class Visibility(Struct, frozen=True):
    """The veils, overrides and summaries in force, by viewer. It never changes: an event makes a new one."""

    veils: Mapping[str, MessagesHidden] = {}
    overrides: Mapping[str, Overrides] = {}
    summaries: Mapping[str, MessagesSummarised] = {}

    def after(self, event: VisibilityEvent) -> "Visibility":
        if isinstance(event, MessagesHidden):
            return replace(self, veils={**self.veils, **dict.fromkeys(event.viewers, event)})
        if isinstance(event, MessagesRevealed):
            return replace(self, veils={who: v for who, v in self.veils.items() if who not in event.viewers})
        if isinstance(event, MessagesSummarised):
            return replace(self, summaries={**self.summaries, **dict.fromkeys(event.viewers, event)})
        added = dict.fromkeys(event.seqs, isinstance(event, MessagesDelivered))
        changed = {who: {**self.overrides.get(who, {}), **added} for who in event.viewers}
        return replace(self, overrides={**self.overrides, **changed})

    def rules_for(self, viewer: str, window: int) -> ViewRules:
        veil, overrides = self.veils.get(viewer), self.overrides.get(viewer, {})
        return ViewRules(viewer, window, veil, overrides, self.summaries.get(viewer))

    def can_see(self, message: Message, viewer: str) -> bool:
        """Whether a message is in this view, leaving the window aside."""
        if viewer in self.overrides and message.seq in self.overrides[viewer]:
            return self.overrides[viewer][message.seq]
        veil = self.veils.get(viewer)
        return not why_hidden(message, viewer, veil if veil and message.seq >= veil.since else None)


class Inboxes:
    """Views of a growing list of messages. Each message is sorted once, so a turn's cost does not grow with the log."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self._messages = messages
        self._received: dict[str, list[Message]] = {}
        self._read_up_to: dict[str, int] = {}

    def view(self, rules: ViewRules) -> tuple[Message, ...]:
        viewer, messages = rules.viewer, self._messages
        inbox = self._received.setdefault(viewer, [])
        for new in messages[self._read_up_to.get(viewer, 0) :]:
            if not why_hidden(new, viewer):
                inbox.append(new)
        self._read_up_to[viewer] = len(messages)
        if veil := rules.veil:
            cut = bisect_left(inbox, veil.since, key=_SEQ)
            spared = [message for message in inbox[cut:] if not why_hidden(message, viewer, veil)]
            inbox = inbox[rules.outside_window(cut) : cut] + spared
        view = inbox[rules.outside_window(len(inbox)) :]
        if overrides := rules.overrides:
            delivered = [messages[seq] for seq, shown in overrides.items() if shown and seq < len(messages)]
            view = sorted([message for message in view if message.seq not in overrides] + delivered, key=_SEQ)
        return tuple(view)

    def to_summarise(self, rules: ViewRules) -> tuple[Message, ...]:
        """What has left the window since the last summary. What a veil covers waits until the veil is lifted."""
        if not (view := self.view(replace(rules, overrides={}))):
            return ()
        inbox = self._received[rules.viewer]
        start = bisect_left(inbox, rules.summary.before if rules.summary else 0, key=_SEQ)
        end = bisect_left(inbox, min(view[0].seq, rules.veil.since) if rules.veil else view[0].seq, key=_SEQ)
        return tuple(message for message in inbox[start:end] if rules.overrides.get(message.seq, True))


class LazyView:
    """One participant's view of the first `count` messages, for asking about a few of them. It needs no NumPy.

    It gives the same answers as `Projection`, and reads back only as far as the window reaches.
    """

    def __init__(self, messages: Sequence[Message], count: int, rules: ViewRules) -> None:
        self._messages, self._count, self._rules = messages, count, rules
        self._unsent = list(rules.unsent(count))[::-1]
        self._oldest_read, self._readable = count, 0  # how many from `_oldest_read` on the viewer could read

    def cause(self, seq: int) -> str:
        """Why one message is hidden, or "" if it is not."""
        cause, summary = self._cause_before_window(seq), self._rules.summary
        cause = "" if cause == CUT_SHORT else cause
        if not cause and self._is_outside_window(seq):
            cause = SUMMARISED if summary and seq < summary.before else WINDOW
        return self._rules.overridden(seq, cause)

    def is_cut(self, seq: int) -> bool:
        return bool(self._unsent) and self._cause_before_window(seq) == CUT_SHORT

    def _cause_before_window(self, seq: int) -> str:
        for start, end, cause in self._unsent:
            if start <= seq < end:
                return cause
        veil = self._rules.veil
        covering = veil if veil and seq >= veil.since else None
        return why_hidden(self._messages[seq], self._rules.viewer, covering, self._rules.desks)

    def _is_outside_window(self, seq: int) -> bool:
        window = self._rules.window
        if self._count - seq <= window:
            return False
        while self._oldest_read > seq and self._readable < window:
            self._oldest_read -= 1
            self._readable += self._cause_before_window(self._oldest_read) in ("", CUT_SHORT)
        return bool(window) and seq < self._oldest_read


def as_sent(message: Message, sent: Sent) -> str:
    """What was left of a message that was cut short."""
    kept = [(start, end) for seq, start, end in sent.wire.cut if seq == message.seq]
    if sent.wire.lineage and sent.wire.lineage.task == message.seq:  # the rest is how it was sent, not the task
        return " … ".join(message.text[start:end] for start, end in kept)
    ends = "… " if kept[0][0] else "", " …" if kept[-1][1] < len(message.text) else ""
    return f"[{CUT_SHORT}] {ends[0]}{' … '.join(message.text[start:end] for start, end in kept)}{ends[1]}"
