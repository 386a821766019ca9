"""The files that playing a room reads, which no output of the same command may replace."""

from pathlib import Path

from jamroom.engine.log.header import Header
from jamroom.rooms.roomfile.loader import path_of
from jamroom.rooms.seats.seating import files_named


def inputs_of(room: str, *headers: Header) -> set[Path]:
    return {path_of(room), *(path for header in headers for path in files_named(header.room, header.folder))}
