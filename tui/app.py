"""The app: themes, keys and which screen comes first."""

import asyncio
import gc
import traceback
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module
from typing import Any

from rich.text import Text
from textual import events
from textual.app import SystemCommand
from textual.screen import Screen
from textual.widgets import Input

from jamroom.tui.screens.base import BaseApp, PlayingScreen
from jamroom.tui.settings import preferences
from jamroom.tui.settings.themes import DAY, NIGHT
from jamroom.tui.text.safe import safe

WARM_UP_SECONDS = 0.5
SHORT_PAUSES = (2000, 10, 100)  # for the collector; a command with no screen does better with fewer, longer pauses


class Jamroom(BaseApp):
    TITLE = "jamroom"
    CSS_PATH = ["styles/shared.tcss", "styles/room.tcss", "styles/lobby.tcss"]

    def __init__(self, first: Callable[[], Screen[None]] | None = None, allowed: Iterable[str] = ()) -> None:
        super().__init__(allowed)
        self._first = first
        self._running_on: asyncio.AbstractEventLoop | None = None
        self._leaving = False
        self.register_theme(NIGHT)
        self.register_theme(DAY)
        self.theme = name if (name := preferences.theme()) in self.available_themes and name else NIGHT.name
        self.stylesheet.set_variables(self.get_css_variables())
        self._styled_in = self.theme

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse every style again for the first theme, though they are first parsed in it."""
        if self.theme != self._styled_in:
            self._styled_in = self.theme
            super().refresh_css(animate)

    def on_mount(self) -> None:
        self._running_on = asyncio.get_running_loop()
        self.set_keymap(self.keymap)
        self.watch(self, "theme", preferences.remember_theme, init=False)
        self.push_screen((self._first or _lobby)())
        self.set_timer(WARM_UP_SECONDS, partial(self.run_worker, _warm_up, thread=True))
        if self._leaving:
            self.exit()

    def leave_soon(self) -> None:
        """Safe in a signal handler, at any time."""
        self._leaving = True
        if self._running_on and not self._running_on.is_closed():
            self._running_on.call_soon_threadsafe(self.exit)

    def _fatal_error(self) -> None:
        """Textual's own prints each local variable, and those hold the chat and may hold a key."""
        self._exit_renderables.append(Text(safe(traceback.format_exc())))
        self._close_messages_no_wait()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and isinstance(self.screen, PlayingScreen):
            self.screen.yield_to_input()
        match event:
            # It came so soon after the key that opened a prompt that it went past the prompt.
            case events.Key(is_forwarded=True, is_printable=True) if isinstance(self.focused, Input):
                self.focused.insert_text_at_cursor(event.character or "")
            case _:
                await super().on_event(event)

    def action_help_quit(self) -> None:
        """Ctrl-C quits, unless there is text to copy. Textual would only say which key does."""
        self.exit()

    def action_toggle_dark(self) -> None:
        self.theme = DAY.name if self.current_theme.dark else NIGHT.name

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, PlayingScreen):
            yield from screen.palette()
        else:
            yield SystemCommand("Quit", "Leave jamroom", self.exit)
        yield SystemCommand("Choose a theme", "It is remembered", self.search_themes)


def _lobby() -> Screen[None]:
    from jamroom.tui.screens.lobby import Lobby

    return Lobby()


@cache
def _warm_up() -> None:
    """Import the room screen ahead of its use, and keep the garbage collector off start-up's objects."""
    import_module("jamroom.tui.screens.room.screen")
    import_module("jamroom.engine.visibility.projection")
    gc.freeze()
    gc.set_threshold(*SHORT_PAUSES)
    gc.enable()
