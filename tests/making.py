"""Rooms made from keyword arguments, as a room file would give them."""

from jamroom.engine.core.events import Floor
from jamroom.rooms.roomfile.loader import Options, RoomFile
from jamroom.rooms.run.room import Room
from jamroom.rooms.seats.function import FunctionSeat


def scripted(**scripts):
    return [{"id": who, "script": list(lines)} for who, lines in scripts.items()]


def opened(seats=None, **tables):
    header = RoomFile("test", {"name": "test", **tables}).header(Options())
    return Room.open(header, {seat: FunctionSeat(function) for seat, function in (seats or {}).items()})


def played(**tables):
    return opened(**tables).run()


def authors(log):
    return [message.author for message in log.messages]


def floors(log):
    return [event for event in log.events if isinstance(event, Floor) and event.reason != "cue"]


def kinds(log):
    return {finding.kind for finding in log.findings}
