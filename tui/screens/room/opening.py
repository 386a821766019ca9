"""Putting a room or a transcript on the screen."""

from pathlib import Path

from jamroom.rooms.roomfile.catalogue import builtin_paths
from jamroom.tui.screens.base import BaseApp
from jamroom.tui.screens.room.screen import RoomScreen
from jamroom.tui.session.launching import RoomRequest, open_room, watched
from jamroom.tui.session.playback import Playback


def open_named(app: BaseApp, name: str) -> None:
    """Play a built-in room or a room file, or replay anything else."""
    if name in builtin_paths() or Path(name).suffix.lower() == ".toml":
        play(app, RoomRequest.read(name))
    else:
        _replay(app, name)


def _replay(app: BaseApp, name: str) -> None:
    from jamroom.rooms.transcript.containers import SeveralTranscripts
    from jamroom.rooms.transcript.reader import TranscriptReader
    from jamroom.tui.screens.room.chooser import RunChooser

    def read() -> TranscriptReader | None:
        try:
            return TranscriptReader(name)
        except SeveralTranscripts:
            return None

    def show(reader: TranscriptReader | None) -> None:
        app.push_screen(RoomScreen(Playback(reader)) if reader and not reader.has_chats_to_choose else RunChooser(name))

    app.read_then(name, read, show)


def play(app: BaseApp, request: RoomRequest) -> None:
    header = request.header()

    def begin() -> None:
        app.push_screen(RoomScreen(watched(open_room(header)), room_request=request))

    app.with_consent(header.room, begin, header.folder)
