"""The app: themes, keys and which screen comes first."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen

from jamroom.engine.errors import BadInput
from jamroom.engine.spec import RoomSpec
from jamroom.rooms.roomfile.catalogue import builtin_paths
from jamroom.rooms.seats.seating import needs_consent
from jamroom.tui.screens.room.screen import RoomScreen
from jamroom.tui.session.launching import Programme, open_room, watched
from jamroom.tui.session.playback import Playback
from jamroom.tui.settings import preferences
from jamroom.tui.settings.keys import COMMANDS, labels, remapped
from jamroom.tui.settings.themes import DAY, NIGHT
from jamroom.tui.text.safe import safe_line


class Jamroom(App[None]):
    TITLE = "jamroom"
    CSS_PATH = ["styles/shared.tcss", "styles/room.tcss", "styles/lobby.tcss"]

    def __init__(self, first: Callable[[], Screen[None]] | None = None, allowed: Iterable[str] = ()) -> None:
        super().__init__()
        self.keymap = remapped(preferences.keymap())
        self.played: list[Playback] = []
        self._first = first
        self._allowed = set(allowed)
        self.register_theme(NIGHT)
        self.register_theme(DAY)
        self.theme = name if (name := preferences.theme()) in self.available_themes and name else NIGHT.name

    def on_mount(self) -> None:
        from jamroom.tui.screens.lobby import Lobby

        self.set_keymap(self.keymap)
        self.watch(self, "theme", preferences.remember_theme, init=False)
        self.push_screen((self._first or Lobby)())

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and isinstance(self.screen, RoomScreen):
            self.screen.transport.give_way()
        await super().on_event(event)

    def action_toggle_dark(self) -> None:
        self.theme = DAY.name if self.current_theme.dark else NIGHT.name

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, RoomScreen):
            for command in COMMANDS.values():
                keys = " or ".join(labels(command.id, self.keymap))
                yield SystemCommand(command.about, f"Key: {keys}", partial(screen.run_action, command.id))
        else:
            yield SystemCommand("Quit", "Leave jamroom", self.exit)
        yield SystemCommand("Choose a theme", "It is remembered", self.search_themes)

    def open_named(self, name: str) -> None:
        """Play a built-in room or a room file, or replay anything else."""
        if name in builtin_paths() or Path(name).suffix.lower() == ".toml":
            self.play(Programme.read(name))
        else:
            from jamroom.rooms.transcript.reader import Reader

            self.push_screen(RoomScreen(Playback(Reader(name))))

    def play(self, programme: Programme) -> None:
        header = programme.header()

        def begin() -> None:
            self.push_screen(RoomScreen(watched(open_room(header)), programme=programme))

        self.with_consent(header.room, begin, header.folder)

    def with_consent(self, spec: RoomSpec, then: Callable[[], object], folder: str) -> None:
        actions = [action for action in needs_consent(spec, folder=folder) if action not in self._allowed]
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
                self.notify(safe_line(str(error)), severity="error", markup=False, timeout=10)

        self.push_screen(ConsentDialog(actions), answered)

    def put_away(self, playback: Playback) -> None:
        if playback.room:
            playback.room.close()
            self.played.append(playback)
