"""The whole fold: the shared state, with the protocol's share of it."""

from typing import Any, Self

from jamroom.engine.events import Event
from jamroom.engine.protocol import Protocol
from jamroom.engine.protocols.registry import protocol_named
from jamroom.engine.roster import Roster
from jamroom.engine.spec import RoomSpec
from jamroom.engine.state import State


class Fold(State):
    __slots__ = ("protocol",)

    def __init__(self, spec: RoomSpec) -> None:
        super().__init__(spec)
        self.protocol: Protocol[Any] = protocol_named(spec.protocol)(spec)
        self.estimates_stances = self.protocol.reads_words and spec.question is None

    def apply(self, event: Event) -> None:
        State.apply(self, event)  # quicker than super(), and this runs for every event
        self.protocol.fold(event, self)

    def redefine(self, spec: RoomSpec, roster: Roster) -> None:
        super().redefine(spec, roster)
        self.protocol.spec = spec

    def copy(self) -> Self:
        twin = super().copy()
        twin.protocol = self.protocol.copy()
        return twin
