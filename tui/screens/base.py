"""The base classes through which the app and its screens call each other."""

import asyncio
from collections.abc import Callable, Iterable
from typing import TypeVar

from textual import work
from textual.app import App, SystemCommand
from textual.screen import Screen

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.spec import RoomSpec
from jamroom.rooms.io.threads import in_background
from jamroom.rooms.seats.seating import needs_consent
from jamroom.tui.session.playback import Playback
from jamroom.tui.settings import preferences
from jamroom.tui.settings.keys import remapped
from jamroom.tui.text.safe import safe_line

PATIENCE_SECONDS = 0.3

T = TypeVar("T")


class PlayingScreen(Screen[None]):
    """What the app asks of the room screen, which it does not load until a room is opened."""

    def yield_to_input(self) -> None:
        """A key or a click is on its way."""
        raise NotImplementedError

    def palette(self) -> Iterable[SystemCommand]:
        raise NotImplementedError


class BaseApp(App[None]):
    def __init__(self, allowed: Iterable[str]) -> None:
        super().__init__()
        self.keymap = remapped(preferences.keymap())
        self.played: list[Playback] = []
        self.notice_is_passing = False  # the notice on screen only answers the last key, so the next key clears it
        self._allowed = set(allowed)

    def with_consent(self, spec: RoomSpec, then: Callable[[], object], folder: str) -> None:
        self.if_allowed(needs_consent(spec, folder=folder), then)

    def if_allowed(self, wanted: list[str], then: Callable[[], object]) -> None:
        actions = [action for action in wanted if action not in self._allowed]
        if not actions:
            then()
            return

        from jamroom.tui.screens.consent import ConsentDialog

        def answered(allowed: bool | None) -> None:
            if not allowed:
                return
            self._allowed.update(actions)
            try:
                then()
            except BadInput as error:  # such as a missing key or program
                self.show_error(error)

        self.push_screen(ConsentDialog(actions), answered)

    @work(group="opening", exclusive=True)
    async def read_then(self, name: str, read: Callable[[], T], show: Callable[[T], object]) -> None:
        """Some files must be read whole before they can be shown. Nothing is shown if the user has moved on by then."""
        screen, reading = self.screen, asyncio.wrap_future(in_background(read))
        if not (await asyncio.wait([reading], timeout=PATIENCE_SECONDS))[0]:
            self.notify(safe_line(f"Reading {name}…"), markup=False)
        try:
            result = await reading
        except BadInput as error:
            self.show_error(error)
        else:
            if self.screen is screen:
                show(result)

    def show_error(self, error: BadInput) -> None:
        self.notify(safe_line(str(error)), severity="error", markup=False, timeout=15)

    def close_playback(self, playback: Playback) -> None:
        if playback.room or playback.recording:
            playback.close()
            self.played.append(playback)
