"""The app: themes, keys and which screen comes first."""

import asyncio
import traceback
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from rich.text import Text
from textual import events
from textual.app import SystemCommand
from textual.screen import Screen

from jamroom.tui.screens.host import Host
from jamroom.tui.screens.room.screen import RoomScreen
from jamroom.tui.session.availability import idle_commands
from jamroom.tui.settings import preferences
from jamroom.tui.settings.keys import COMMANDS, labels
from jamroom.tui.settings.themes import DAY, NIGHT
from jamroom.tui.text.safe import safe


class Jamroom(Host):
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

    def on_mount(self) -> None:
        from jamroom.tui.screens.lobby import Lobby

        self._running_on = asyncio.get_running_loop()
        self.set_keymap(self.keymap)
        self.watch(self, "theme", preferences.remember_theme, init=False)
        self.push_screen((self._first or Lobby)())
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
        if isinstance(event, events.Key | events.MouseDown) and isinstance(self.screen, RoomScreen):
            self.screen.parts.pacer.give_way()
        await super().on_event(event)

    def action_toggle_dark(self) -> None:
        self.theme = DAY.name if self.current_theme.dark else NIGHT.name

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, RoomScreen):
            idle = idle_commands(screen.parts.scene)
            for command in (command for command in COMMANDS.values() if command.id not in idle):
                keys = " or ".join(labels(command.id, self.keymap))
                yield SystemCommand(command.about, f"Key: {keys}", partial(screen.action_command, command.id))
        else:
            yield SystemCommand("Quit", "Leave jamroom", self.exit)
        yield SystemCommand("Choose a theme", "It is remembered", self.search_themes)
