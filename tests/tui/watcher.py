"""A user at the screen."""

import asyncio
import time

from jamroom.tui.app import Jamroom
from jamroom.tui.screens.room.screen import RoomScreen
from jamroom.tui.session.launching import RoomRequest, open_room, watched

MOST_LAYOUTS = 3


class Watcher:
    def __init__(self, pilot):
        self.app, self.pilot = pilot.app, pilot

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def playback(self):
        return self.app.screen.playback

    @property
    def told(self):
        return " ".join(notice.message for notice in self.app._notifications)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def settle(self):
        """Textual lays a screen out on a timer, which a busy machine runs late. One layout can call for another."""
        for _ in range(MOST_LAYOUTS):
            await self.pilot.pause(0)

    async def until(self, wanted):
        deadline = time.monotonic() + 30
        while not (wanted() if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, self.text
            await self.pilot.pause(0.02)

    async def answer(self, key, text):
        """Open a prompt and fill it in at once, which is much quicker than a key at a time."""
        await self.press(key)
        self.app.focused.value = text
        await self.press("enter")

    async def click(self, words):
        await self.until(words)
        y, row = next((y, row) for y, row in enumerate(self.text.splitlines()) if words in row)
        await self.pilot.click(offset=(row.index(words), y))
        await self.settle()


def watch(scene, playback=None, size=(120, 40), room_request=None):
    """With no playback, the lobby."""

    async def play():
        app = Jamroom(playback and (lambda: RoomScreen(playback, room_request=room_request)))
        async with app.run_test(size=size) as pilot:
            watcher = Watcher(pilot)
            await watcher.settle()
            await scene(watcher)

    asyncio.run(play())


def paused(room, tick=0):
    playback = watched(open_room(RoomRequest.read(str(room)).header()), playing=False)
    while playback.tick < tick and playback.step():
        pass
    return playback
