"""The entry points of `import jamroom`."""

from collections.abc import Mapping
from os import PathLike

from engine.errors import BadInput, unknown
from rooms.room import Room
from rooms.roomfile.loader import Options, read_room
from rooms.seats.function import Answerer, FunctionSeat
from rooms.seats.seating import needs_consent, seats_for


def load(
    room: str | PathLike[str],
    *,
    seed: int | None = None,
    ticks: int | None = None,
    arm: str | None = None,
    settings: Mapping[str, object] | None = None,
    agents: Mapping[str, Answerer] | None = None,
    trust: bool = False,
) -> Room:
    """Open a built-in room or a room file, with its task said at tick 0.

    `agents` seats functions, by id: each is given the turn and returns its line, or None to pass.
    A room that would run a program or call a server is refused unless `trust` is true.
    """
    header = read_room(room).header(Options(seed=seed, ticks=ticks, arm=arm, settings=settings or {}))
    spec, agents = header.room, agents or {}
    for seat in agents:
        if seat not in spec.seats():
            raise unknown("agent", seat, spec.seats())
    if (actions := needs_consent(spec, agents, header.folder)) and not trust:
        raise BadInput(f"{room} would {'; '.join(actions)}. Pass trust=True to allow that.")
    own = {seat: FunctionSeat(function) for seat, function in agents.items()}
    return Room.open(header, seats_for(spec, header.folder, but=agents) | own)
