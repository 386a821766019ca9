"""A few small numbers for each message, so that a view of a million of them is one mask."""

from array import array
from collections import Counter
from collections.abc import Sequence

from jamroom.engine.events import Event, Message

Circle = tuple[str, tuple[str, ...], tuple[str, ...] | None]  # desk, to, audience


class Columns:
    def __init__(self) -> None:
        self.author = array("i")
        self.circle = array("i")
        self.authors: dict[str, int] = {}
        self.circles: dict[Circle, int] = {}
        self.at_desk: dict[str, array[int]] = {}
        self.pinging: dict[str, array[int]] = {}
        self.addressed: Counter[tuple[str, str]] = Counter()

    def read(self, events: Sequence[Event]) -> None:
        authors, circles = self.authors, self.circles
        for message in events:
            if type(message) is not Message:
                continue
            seq = len(self.author)
            self.author.append(authors.setdefault(message.author, len(authors)))
            self.circle.append(circles.setdefault((message.desk, message.to, message.audience), len(circles)))
            _note(self.at_desk, message.desk, seq)
            if message.spans or message.to:
                for target in dict.fromkeys((*message.mentions, *message.to)):
                    _note(self.pinging, target, seq)
                    self.addressed[message.author, target] += 1


def _note(index: "dict[str, array[int]]", key: str, seq: int) -> None:
    if key not in index:
        index[key] = array("i")
    index[key].append(seq)
