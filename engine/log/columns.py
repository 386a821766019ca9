"""A few small numbers for each message and turn, so that a view of a million of them is one mask."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import partial

from jamroom.engine.core.events import Event, Floor, Message, MessagesHidden, MessagesRevealed, SpecChanged, StageOpened
from jamroom.engine.visibility.rules import Envelope, veils_after, why_hidden


class Turns:
    """One participant's."""

    def __init__(self) -> None:
        self.ticks = array("q")
        self.counts = array("i")  # of the messages before each
        self.veils: dict[int, MessagesHidden] = {}  # by the turn's number, for those taken under one


class Columns:
    def __init__(self) -> None:
        self.author = array("i")
        self.envelope = array("i")
        self.tick = array("q")
        self.authors: dict[str, int] = {}
        self.envelopes: dict[tuple[str, str, tuple[str, ...], tuple[str, ...] | None], int] = {}
        self.at_desk: dict[str, array[int]] = defaultdict(partial(array, "i"))
        self.pinging: dict[str, array[int]] = defaultdict(partial(array, "i"))
        self.addressed: Counter[tuple[str, str]] = Counter()
        self.turns: dict[str, Turns] = defaultdict(Turns)
        self.changes: list[int] = []  # the ticks after which a fork or a new stage redefined the room
        self._veils: dict[str, MessagesHidden] = {}
        self._floor_tick = -1

    def read(self, events: Sequence[Event]) -> None:
        for event in events:
            if type(event) is Message:
                if event.tick != self._floor_tick and event.kind != "note":  # a source may record no turns
                    self._add_turn(event.author, event.tick)
                self._add_message(event)
            elif type(event) is Floor:
                self._floor_tick = event.tick
                if event.reason != "cue":
                    self._add_turn(event.agent, event.tick)
            elif type(event) is MessagesHidden or type(event) is MessagesRevealed:
                self._veils = veils_after(self._veils, event)
            elif type(event) is SpecChanged or type(event) is StageOpened:
                self.changes.append(event.tick)

    def causes(self, viewer: str, veil: MessagesHidden | None, desks: Container[str]) -> list[str]:
        """For each envelope, in the order of their numbers, why it is hidden from a viewer."""
        return [why_hidden(Envelope(*envelope), viewer, veil, desks) for envelope in self.envelopes]

    def _add_message(self, message: Message) -> None:
        seq, author = len(self.author), message.author
        envelope = author, message.desk, message.to, message.audience
        self.author.append(self.authors.setdefault(author, len(self.authors)))
        self.envelope.append(self.envelopes.setdefault(envelope, len(self.envelopes)))
        self.tick.append(message.tick)
        self.at_desk[message.desk].append(seq)
        if message.spans or message.to:
            for target in dict.fromkeys((*message.mentions, *message.to)):
                self.pinging[target].append(seq)
                if target != author:  # a tool's output is private to its caller
                    self.addressed[author, target] += 1

    def _add_turn(self, who: str, tick: int) -> None:
        turns = self.turns[who]
        if who in self._veils:
            turns.veils[len(turns.ticks)] = self._veils[who]
        turns.ticks.append(tick)
        turns.counts.append(len(self.author))
