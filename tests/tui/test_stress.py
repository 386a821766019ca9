"""Seeded random keys, clicks and resizes. JAMROOM_STRESS=20 runs twenty times as many seeds."""

import os
import random
from pathlib import Path

import pytest
from textual import events

from jamroom.engine.protocols.registry import PROTOCOLS
from jamroom.rooms.roomfile.catalogue import listings
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.session.launching import RoomRequest
from jamroom.tui.session.playback import Playback
from jamroom.tui.settings.keys import COMMANDS
from tests.tui.watcher import paused, watch

KEYS = [command.keys.split(",")[0] for command in COMMANDS.values() if command.id != "quit"]
KEYS += ["1", "2", "9", "@", "enter", "enter", "escape", "escape", "right", "right", "end"]
SIZES = [(1, 1), (2, 30), (4, 4), (30, 2), (26, 8), (60, 15), (80, 24), (120, 40), (200, 60)]
FIXTURES = Path(__file__).parent.parent / "fixtures"
SAVED = {
    "replay": sorted((FIXTURES / "foreign").iterdir()),
    "staged": [FIXTURES / "v3/staged.jsonl"],
    "recording": [FIXTURES / "v2/recording.jsonl"],
}
ACTIONS = 45


@pytest.mark.parametrize("seed", range(int(os.environ.get("JAMROOM_STRESS", "1"))))
@pytest.mark.parametrize("place", [*PROTOCOLS, "replay", "staged", "recording", "lobby"])
def test_nothing_crashes(place, seed, monkeypatch):
    dice = random.Random(f"{place} {seed}")
    monkeypatch.setattr(
        "jamroom.tui.screens.room.room_commands.RoomCommands.quit", lambda screen: None
    )  # a click may land on it
    if dice.random() < 0.3:
        monkeypatch.setenv("NO_COLOR", "1")
    playback = room_request = None
    if place in PROTOCOLS:
        room = dice.choice([listing.name for listing in listings() if listing.protocol == place])
        playback, room_request = paused(room, dice.randrange(30)), RoomRequest.read(room)
    elif place in SAVED:
        playback = Playback(TranscriptReader(dice.choice(SAVED[place])))

    async def scene(user):
        for _ in range(ACTIONS):
            roll, (width, height) = dice.random(), user.app.size
            if roll < 0.15:
                await user.pilot.resize_terminal(*dice.choice(SIZES))
            elif roll < 0.3:
                await user.pilot.click(
                    offset=(dice.randrange(width), dice.randrange(height)), times=dice.choice([1, 2])
                )
            else:
                # The pilot's own `press` waits for an idle processor, which a playing room never gives.
                key = dice.choice(KEYS)
                user.app.post_message(events.Key(key, key if len(key) == 1 else None))
                await user.pilot.pause(0.005)
            user.text  # noqa: B018 (draws every line, which is where a widget would crash)
        assert user.app.is_running

    watch(scene, playback, dice.choice(SIZES), room_request)


def test_a_panel_is_not_drawn_for_another_stage():
    async def scene(user):
        await user.until(lambda: user.playback.is_read)
        await user.press("H", "end", "enter")
        await user.until("Plan and files")
        assert "Riffs" not in user.text

    watch(scene, Playback(TranscriptReader(SAVED["staged"][0])))


@pytest.mark.parametrize("size", [(1, 1), (30, 2)])
def test_the_lobby_can_be_paged_with_no_room_for_its_list(size):
    async def scene(user):
        await user.press("pagedown", "pageup")
        await user.pilot.resize_terminal(80, 24)
        await user.until("jamroom watch incident")

    watch(scene, size=size)
