"""A room's full state: what all protocols share, together with the current protocol's own."""

from typing import Any, Self

from msgspec.structs import replace

from jamroom.engine.core.events import Event
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.protocols.base import Protocol
from jamroom.engine.protocols.registry import protocol_named
from jamroom.engine.state import StagePlayed, State


class Fold(State):
    def __init__(self, spec: RoomSpec, measured: bool = True) -> None:
        super().__init__(spec, measured)
        self._begin_protocol()

    def _begin_protocol(self) -> None:
        self.protocol: Protocol[Any] = protocol_named(self.playing.protocol)(self.playing)
        self.stage = replace(self.stage, estimates_stances=self.protocol.reads_words and self.spec.question is None)

    def apply(self, event: Event) -> None:
        super().apply(event)
        self.protocol.fold(event, self)

    def open_stage(self, stage: StagePlayed) -> None:
        super().open_stage(stage)
        self._begin_protocol()

    def redefine(self, spec: RoomSpec) -> None:
        super().redefine(spec)
        self.protocol.spec = self.playing

    def afresh(self) -> "Fold":
        """The same room, stage, seats and veils, in which nothing has been said."""
        fresh = Fold(self.spec)
        fresh.open_stage(self.stage)
        fresh.earlier_stages, fresh.turns = self.earlier_stages, self.stage.turns
        fresh.roster, fresh.visibility = self.roster, self.visibility
        return fresh

    def copy(self) -> Self:
        other = super().copy()
        other.protocol = self.protocol.copy()
        return other
