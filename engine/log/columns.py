"""A few small numbers for each message, so that a view of a million of them is one mask."""

from array import array
from collections import Counter
from collections.abc import Container, Sequence

from jamroom.engine.events import Event, Message, Veiled
from jamroom.engine.sight import Envelope, why_hidden


class Columns:
    def __init__(self) -> None:
        self.author = array("i")
        self.envelope = array("i")
        self.authors: dict[str, int] = {}
        self.envelopes: dict[Envelope, int] = {}
        self.at_desk: dict[str, array[int]] = {}
        self.pinging: dict[str, array[int]] = {}
        self.addressed: Counter[tuple[str, str]] = Counter()

    def read(self, events: Sequence[Event]) -> None:
        authors, envelopes = self.authors, self.envelopes
        for message in events:
            if type(message) is not Message:
                continue
            seq = len(self.author)
            self.author.append(authors.setdefault(message.author, len(authors)))
            envelope = Envelope(message.author, message.desk, message.to, message.audience)
            self.envelope.append(envelopes.setdefault(envelope, len(envelopes)))
            _note(self.at_desk, message.desk, seq)
            if message.spans or message.to:
                for target in dict.fromkeys((*message.mentions, *message.to)):
                    _note(self.pinging, target, seq)
                    self.addressed[message.author, target] += 1

    def causes(self, viewer: str, veil: Veiled | None, desks: Container[str]) -> list[str]:
        """For each envelope, in the order of their numbers, why it is hidden from a viewer."""
        return [why_hidden(envelope, viewer, veil, desks) for envelope in self.envelopes]


def _note(index: "dict[str, array[int]]", key: str, seq: int) -> None:
    if key not in index:
        index[key] = array("i")
    index[key].append(seq)
