"""The functions that a caller of `load` or `bench` hands over, in the place of what the room would seat."""

from collections.abc import Mapping

from msgspec import Struct

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.log.header import Header
from jamroom.rooms.seats import rule
from jamroom.rooms.seats.function import Answerer, FunctionSeat
from jamroom.rooms.seats.seat import Seat
from jamroom.rooms.seats.seating import needs_consent, seats_for


class OwnFunctions(Struct, frozen=True):
    agents: Mapping[str, Answerer] = {}
    speaker: rule.Rule | str | None = None  # text is a value for the policy's key

    def __bool__(self) -> bool:
        return bool(self.agents) or callable(self.speaker)

    def under(self, settings: Mapping[str, object] | None) -> dict[str, object]:
        """The caller's settings come last, so that one of them can keep a stage from the rule."""
        if self.speaker is None:
            return dict(settings or {})
        return {
            "speaker": self.speaker if isinstance(self.speaker, str) else rule.name_of(self.speaker),
            **(settings or {}),
        }

    def _seats(self) -> dict[str, Seat]:
        seats: dict[str, Seat] = {seat: FunctionSeat(function) for seat, function in self.agents.items()}
        return seats | {rule.name_of(self.speaker): rule.seat_for(self.speaker)} if callable(self.speaker) else seats

    def seats(self, header: Header) -> dict[str, Seat]:
        """Fresh ones, for one room."""
        own = self._seats()
        return seats_for(header.room, header.folder, but=own) | own

    def check(self, room: object, header: Header, trust: bool) -> None:
        """A library call cannot ask for consent."""
        spec = header.room
        for seat in self.agents:
            if seat not in spec.seats():
                raise unknown("agent", seat, spec.seats())
        if (actions := needs_consent(spec, self._seats(), header.folder)) and not trust:
            raise BadInput(f"{room} would {'; '.join(actions)}. Pass trust=True to allow that.")
