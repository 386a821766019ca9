"""`make snapshots` takes them anew. Look at what changed before you keep it."""

from pathlib import Path

import pytest

from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.app import Jamroom
from jamroom.tui.screens.room.screen import RoomScreen
from jamroom.tui.session.playback import Playback
from tests.tui.watcher import paused

SMALL, WIDE = (80, 24), (160, 40)
VIEWS = {  # a room, a tick, the keys to press and the terminal's size
    "chat": ("launch", 24, "", SMALL),
    "split": ("hive", 4, "s", WIDE),
    "why": ("hive", 8, "w", WIDE),
    "jam": ("jam", 14, "", SMALL),
    "riff": ("riff", 14, "", WIDE),
    "crew": ("crew-anarchy", 30, "", WIDE),
    "incident_light": ("incident", 99, "t", WIDE),
    "trace": ("incident", 99, "T", SMALL),
    "plot": ("crew-anarchy", 40, "H", WIDE),
}


def showing(playback):
    # The banner would name a temporary file.
    if playback.room:
        playback.room.writer = None
    return Jamroom(lambda: RoomScreen(playback))


@pytest.mark.parametrize("view", VIEWS)
def test_room(snap_compare, view):
    room, tick, keys, size = VIEWS[view]
    assert snap_compare(showing(paused(room, tick)), keys.split(), size)


def test_imported(snap_compare):
    reader = TranscriptReader(Path(__file__).parent.parent / "fixtures/foreign/agentchat_result.json")
    reader.finish()
    assert snap_compare(showing(Playback(reader)), ["end"], WIDE)


def test_lobby(snap_compare):
    assert snap_compare(Jamroom(), terminal_size=WIDE)


def test_no_colour(snap_compare, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert snap_compare(showing(paused("hive", 8)), terminal_size=SMALL)
