"""A room's full state: what all protocols share, together with the current protocol's own."""

from typing import Any, Self

from msgspec.structs import replace

from jamroom.engine.core.asking import ANSWER, BY_HAND, OwedAnswer, answers_owed
from jamroom.engine.core.events import Event, Floor, Message
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.protocols.base import Protocol
from jamroom.engine.protocols.registry import protocol_named
from jamroom.engine.state import StagePlayed, State


class Fold(State):
    def __init__(self, spec: RoomSpec, measured: bool = True) -> None:
        super().__init__(spec, measured)
        self.owed: tuple[OwedAnswer, ...] = ()  # to people, the oldest first
        self.being_answered: Message | None = None
        self._begin_protocol()

    def _begin_protocol(self) -> None:
        self.protocol: Protocol[Any] = protocol_named(self.stage_spec.protocol)(self.stage_spec)
        self.stage = replace(self.stage, estimates_stances=self.protocol.reads_words and self.spec.question is None)

    def apply(self, event: Event) -> None:
        super().apply(event)
        self.protocol.fold(event, self)
        if type(event) is Message:
            if event.author in self.roster.people and self._calls_for_answers(event):
                self.owed += answers_owed(event, self.roster)
        elif self.owed and type(event) is Floor and event.reason != "cue":
            # Answers come before any turn, so what is still owed at a turn will never be given.
            given = self.next_answer if event.reason == ANSWER else None
            self.being_answered = given.question if given else None
            self.owed = self.owed[self.owed.index(given) + 1 :] if given else ()

    def _calls_for_answers(self, message: Message) -> bool:
        """A person's line does, but not a stage's task or a line of the game master."""
        floor = self.floor
        if floor is None or floor.reason != "cue" or message.tick == self.stage.first or message.kind != "message":
            return False
        return floor.detail == BY_HAND or self.protocol.answers_cues

    @property
    def next_answer(self) -> OwedAnswer | None:
        here = (o for o in self.owed if o.agent not in self.roster.absent and not self.protocol.has_left(o.agent))
        return next(here, None)

    def open_stage(self, stage: StagePlayed) -> None:
        super().open_stage(stage)
        self._begin_protocol()

    def redefine(self, spec: RoomSpec) -> None:
        super().redefine(spec)
        self.protocol.spec = self.stage_spec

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
