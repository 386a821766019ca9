"""`make snapshots` takes them anew. Look at what changed before you keep it."""

from pathlib import Path

import pytest

from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.app import Jamroom
from jamroom.tui.screens.bench import BenchScreen
from jamroom.tui.screens.room.screen import RoomScreen
from jamroom.tui.session.playback import Playback
from tests.tui.watcher import Watcher, paused

SIZES = {"small": (80, 24), "wide": (160, 40)}
VIEWS = {
    "chat": ("launch", 24, ""),
    "view_as": ("launch", 24, "4"),
    "split": ("hive", 4, "s"),
    "why": ("hive", 8, "w"),
    "message": ("launch", 1, "enter"),
    "desk": ("launch", 24, "d d"),
    "help": ("launch", 1, "question_mark"),
    "matrix": ("launch", 40, "m"),
    "fork": ("launch", 3, "f tab"),
    "jam": ("jam", 14, ""),
    "hive": ("hive", 99, ""),
    "riff": ("riff", 14, ""),
    "crew": ("crew-anarchy", 30, ""),
    "crew_view_as": ("crew-blind-spot", 20, "1"),
    "incident": ("incident", 99, ""),
    "trace": ("incident", 99, "T"),
    "plot": ("crew-anarchy", 40, "H"),
    "light": ("launch", 24, "t"),
}

sizes = pytest.mark.parametrize("size", SIZES)


def showing(playback):
    # The banner would name a temporary file.
    if playback.room:
        playback.room.writer = None
    return Jamroom(lambda: RoomScreen(playback))


async def without_blinking(pilot):
    for field in pilot.app.screen.query("Input, TextArea"):
        field.cursor_blink = False


@sizes
@pytest.mark.parametrize("view", VIEWS)
def test_room(snap_compare, view, size):
    room, tick, keys = VIEWS[view]

    async def press(pilot):
        await pilot.press(*keys.split())
        await without_blinking(pilot)

    assert snap_compare(showing(paused(room, tick)), terminal_size=SIZES[size], run_before=press)


@sizes
def test_imported(snap_compare, size):
    reader = TranscriptReader(Path(__file__).parent.parent / "fixtures/foreign/agentchat_result.json")
    reader.finish()
    assert snap_compare(showing(Playback(reader)), ["end"], SIZES[size])


@sizes
def test_lobby(snap_compare, size):
    assert snap_compare(Jamroom(), terminal_size=SIZES[size])


@sizes
def test_bench(snap_compare, size):
    app = Jamroom(lambda: BenchScreen("hive", 2000))
    assert snap_compare(app, terminal_size=SIZES[size], run_before=lambda pilot: Watcher(pilot).until("baseline"))


def test_no_colour(snap_compare, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert snap_compare(showing(paused("hive", 8)), terminal_size=SIZES["small"])
