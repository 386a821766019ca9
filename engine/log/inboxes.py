"""The view that a turn carries, kept up as the room runs so that its cost does not grow with the log."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

from jamroom.engine.core.events import Message, MessagesHidden
from jamroom.engine.visibility.rules import why_hidden, window_start

_NUMBER = attrgetter("seq")


class Inboxes:
    def __init__(self, messages: Sequence[Message]) -> None:
        self._messages = messages
        self._received: dict[str, list[Message]] = {}
        self._read_up_to: dict[str, int] = {}

    def view(self, viewer: str, veil: MessagesHidden | None, window: int) -> tuple[Message, ...]:
        inbox = self._received.setdefault(viewer, [])
        for new in self._messages[self._read_up_to.get(viewer, 0) :]:
            if not why_hidden(new, viewer):
                inbox.append(new)
        self._read_up_to[viewer] = len(self._messages)
        if veil:
            cut = bisect_left(inbox, veil.since, key=_NUMBER)
            spared = [message for message in inbox[cut:] if not why_hidden(message, viewer, veil)]
            inbox = inbox[window_start(cut, window) : cut] + spared
        return tuple(inbox[window_start(len(inbox), window) :])
