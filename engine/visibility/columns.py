"""A few small numbers for each message and turn, so that a view of a million of them is one mask."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import partial
from typing import Any

from jamroom.engine.core.events import (
    Event,
    Floor,
    Message,
    MessagesHidden,
    MessagesSummarised,
    SpecChanged,
    StageOpened,
)
from jamroom.engine.visibility.rules import Envelope, Overrides, Visibility, VisibilityEvent, why_hidden


class Turns:
    """One participant's turns, and what limited its view on each."""

    def __init__(self) -> None:
        self.ticks = array("q")
        self.counts = array("i")  # how many messages came before each
        self.veils: dict[int, MessagesHidden] = {}  # by the turn's number, for those taken under one
        self.overrides: dict[int, Overrides] = {0: {}}  # by the number of the first turn on which they held
        self.summaries: dict[int, str] = {}  # likewise


class Columns:
    def __init__(self) -> None:
        self.author = array("i")
        self.envelope = array("i")
        self.tick = array("q")
        self.authors: dict[str, int] = {}
        self.envelopes: dict[tuple[Any, ...], int] = {}  # the fields of an `Envelope`; plain tuples are quicker
        self.at_desk: dict[str, array[int]] = defaultdict(partial(array, "i"))
        self.pinging: dict[str, array[int]] = defaultdict(partial(array, "i"))
        self.addressed: Counter[tuple[str, str]] = Counter()
        self.turns: dict[str, Turns] = defaultdict(Turns)
        self.changes: list[int] = []  # the ticks after which a fork or a new stage redefined the room
        self._visibility = Visibility()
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
            elif isinstance(event, VisibilityEvent):
                self._change_visibility(event)
            elif type(event) is SpecChanged or type(event) is StageOpened:
                self.changes.append(event.tick)

    def causes(self, viewer: str, veil: MessagesHidden | None, desks: Container[str]) -> list[str]:
        """For each envelope, in the order of their numbers, why it is hidden from a viewer."""
        return [why_hidden(Envelope(*envelope), viewer, veil, desks) for envelope in self.envelopes]

    def _change_visibility(self, event: VisibilityEvent) -> None:
        before, self._visibility = self._visibility, self._visibility.after(event)
        if type(event) is MessagesSummarised:
            for turns in (self.turns[who] for who in event.viewers):
                turns.summaries[len(turns.ticks)] = event.text
        elif self._visibility.overrides is not before.overrides:
            for who in event.viewers:
                turns = self.turns[who]
                turns.overrides[len(turns.ticks)] = self._visibility.overrides[who]

    def _add_message(self, message: Message) -> None:
        seq, author = len(self.author), message.author
        envelope = author, message.desk, message.to, message.audience, message.unlinked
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
        if veil := self._visibility.veils.get(who):
            turns.veils[len(turns.ticks)] = veil
        turns.ticks.append(tick)
        turns.counts.append(len(self.author))
