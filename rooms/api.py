"""The entry points of `import jamroom`."""

from collections.abc import Mapping
from os import PathLike

from jamroom.engine.log.log import Log
from jamroom.engine.log.trace_result import Trace
from jamroom.rooms.roomfile.loader import Options, read_room
from jamroom.rooms.run.room import Room
from jamroom.rooms.seats.function import Answerer
from jamroom.rooms.seats.master import Master
from jamroom.rooms.seats.own import OwnFunctions
from jamroom.rooms.seats.rule import Rule


def load(
    room: str | PathLike[str],
    *,
    seed: int | None = None,
    ticks: int | None = None,
    arm: str | None = None,
    settings: Mapping[str, object] | None = None,
    agents: Mapping[str, Answerer] | None = None,
    speaker: Rule | str | None = None,
    master: Master | str | None = None,
    cases: str | PathLike[str] | None = None,
    case: int | None = None,
    trust: bool = False,
) -> Room:
    """Open a built-in room or a room file, with its task said at tick 0.

    `agents` seats functions, by id: each is given the turn and returns its line, or None to pass.
    `speaker` is a rule for who speaks in a chat: it is given the room so far.
    `master` is a game master, which runs the whole chat.
    `case` is the row to play, counted from 0, of `cases` or of the cases file that the room names.
    A room that would run a program or call a server is refused unless `trust` is true.
    """
    own = OwnFunctions(agents or {}, speaker, master)
    file = None if cases is None else str(cases)
    options = Options(seed=seed, ticks=ticks, arm=arm, settings=own.under(settings), cases=file, case=case)
    header = read_room(room).header(options)
    own.check(room, header, trust)
    return Room.open(header, own.seats(header))


def trace(log: Log, text: str) -> Trace:
    """Follow a phrase, or a fact by its id: where it was first said, and who was handed it."""
    from jamroom.engine.log.tracer import Tracer  # NumPy is slow to import

    return Tracer(log, text).trace()
