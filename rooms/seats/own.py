"""The functions that are passed to `load` or `bench`. They replace the seats that the room file names."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.log.header import Header
from jamroom.rooms.seats.function import Answerer, FunctionSeat, reference_to
from jamroom.rooms.seats.master import InProcessMaster, Master
from jamroom.rooms.seats.rule import Rule, RuleRunner
from jamroom.rooms.seats.seat import Seat
from jamroom.rooms.seats.seating import needs_consent, seats_for

if TYPE_CHECKING:
    from jamroom.rooms.seats.scorer import Scorer


class OwnFunctions(Struct, frozen=True):
    agents: Mapping[str, Answerer] = {}
    speaker: Rule | str | None = None  # text is a value for the policy's key
    master: Master | str | None = None

    def __bool__(self) -> bool:
        return bool(self.agents) or callable(self.speaker) or callable(self.master)

    def under(self, settings: Mapping[str, object] | None) -> dict[str, object]:
        """The caller's settings come last, so that one of them can keep a stage from the rule."""
        given = {key: value for key, value in (("speaker", self.speaker), ("master", self.master)) if value is not None}
        own = {key: value if isinstance(value, str) else reference_to(value, key) for key, value in given.items()}
        return {**own, **(settings or {})}

    def _seats(self) -> dict[str, Seat]:
        seats: dict[str, Seat] = {seat: FunctionSeat(function) for seat, function in self.agents.items()}
        if callable(self.speaker):
            seats[reference_to(self.speaker, "speaker")] = FunctionSeat(RuleRunner(self.speaker))
        if callable(self.master):
            seats[reference_to(self.master, "master")] = InProcessMaster(self.master)
        return seats

    def seats(self, header: Header, scorer: "Scorer | None" = None) -> dict[str, Seat]:
        """New seats for one room."""
        own = self._seats()
        return seats_for(header.room, header.folder, own, scorer) | own

    def check(self, room: object, header: Header, trust: bool) -> None:
        """Refuse unknown agents, and a room that needs consent without `trust`: a library call cannot ask."""
        spec = header.room
        for seat in self.agents:
            if seat not in spec.seats():
                raise unknown("agent", seat, spec.seats())
        if (actions := needs_consent(spec, self._seats(), header.folder)) and not trust:
            raise BadInput(f"{room} would {'; '.join(actions)}. Pass trust=True to allow that.")
