"""Opening rooms and forks for the screen, each saved without asking."""

import dataclasses
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.header import Header
from jamroom.rooms.experiments.fork import Fork
from jamroom.rooms.roomfile.change import Change
from jamroom.rooms.roomfile.loader import Options, RoomFile, read_room
from jamroom.rooms.run.room import Room
from jamroom.rooms.seats.seating import seats_for
from jamroom.rooms.transcript.data_folder import new_path
from jamroom.tui.session.playback import DEFAULT_BPM, Playback

if TYPE_CHECKING:
    from jamroom.rooms.recording.recording import RecordingPlan


@dataclass(frozen=True)
class RoomRequest:
    """A room file and its options, kept so that it can be restarted or read again."""

    source: str
    file: RoomFile
    options: Options = field(default_factory=Options)

    @classmethod
    def read(cls, source: str, options: Options | None = None) -> "RoomRequest":
        return cls(source, read_room(source), options or Options())

    def with_seed(self, seed: int) -> "RoomRequest":
        return RoomRequest(self.source, self.file, replace(self.options, seed=seed))

    def header(self) -> Header:
        return self.file.header(self.options)


def open_room(header: Header) -> Room:
    return Room.open(header, seats_for(header.room, header.folder), patient=True)


def open_fork(fork: Fork) -> Room:
    return fork.open(seats_for(fork.spec(), fork.parent.header.folder), patient=True)


def program_fork(playback: Playback, change: Change) -> "RecordingPlan":
    """A program that was started from here is run again as it was then, and not as its recording says."""
    from jamroom.rooms.recording.recording import fork_plan

    running = playback.recording.plan if playback.recording else None
    plan = fork_plan(playback.log, playback.name, change, running.command if running else ())
    return dataclasses.replace(plan, upstream=running.upstream, folder=running.folder) if running else plan


def watched(
    room: Room, playing: bool = True, bpm: float = DEFAULT_BPM, path: Path | None = None, force: bool = False
) -> Playback:
    """A room that cannot be saved is still worth watching, so that is reported and not raised."""
    playback = Playback(room, playing, bpm)
    try:
        room.save(path or new_path(room.log.header.room), force)
    except BadInput as error:
        playback.save_error = str(error)
    return playback


def watched_program(plan: "RecordingPlan", playing: bool = True) -> Playback:
    """Every call is held, and playing lets each through, so that a breakpoint comes before the next."""
    from jamroom.rooms.recording.recording import Recording

    return Playback(None, playing, math.inf, Recording(dataclasses.replace(plan, output="kept", holding=True)))
