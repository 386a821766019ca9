"""The lobby: what to do, recent transcripts and the built-in rooms, each with a preview."""

import os
from collections.abc import Iterator
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.roomfile.catalogue import Listing, listings
from jamroom.rooms.transcript.data_folder import name_and_time, recent
from jamroom.tui.screens.base import BaseApp
from jamroom.tui.screens.preview import OPEN, START_OPTIONS, WATCH, Preview
from jamroom.tui.settings.keys import binding, labels
from jamroom.tui.settings.themes import colours_of
from jamroom.tui.text.colours import BOLD
from jamroom.tui.text.safe import fitted, line
from jamroom.tui.widgets.basic import LIST_FROM, ChoiceList, hints, masthead
from jamroom.tui.widgets.prompt import InputLine

FILE, FAMILY = "file:", "family:"
MOST_UNFOLDED = 5
NAME_WIDTH = 21
FEATURED = ("incident", "werewolf", "launch", "studio")
RECENT = 5
ROOMY_HEIGHT = 30


class Lobby(Screen[None]):
    AUTO_FOCUS = "OptionList"
    HORIZONTAL_BREAKPOINTS = [(0, "-tiny"), (LIST_FROM, "-narrow"), (40, "-stacked"), (110, "-wide")]
    BINDINGS = [
        Binding("o", "open_file", "Open a room file or a transcript", show=False),
        Binding("b", "bench", "Bench this room on many seeds", show=False),
        binding("help"),
        binding("theme", "app.toggle_dark"),
        binding("quit", "app.quit"),
    ]
    app: BaseApp

    def __init__(self) -> None:
        super().__init__()
        self._choices = ChoiceList(classes="box")
        self._preview = Preview(classes="box")
        self._prompt = InputLine()
        self._opened: set[str] = set()

    def compose(self) -> ComposeResult:
        yield Static(id="masthead")
        yield Horizontal(self._choices, self._preview)
        yield Static(id="keys")
        yield self._prompt

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda theme: self.on_screen_resume())

    def on_screen_resume(self) -> None:
        colours = colours_of(self.app)
        tagline = "See why an agent spoke, what it had read, and why the room stopped."
        self.query_one("#masthead", Static).update(masthead(tagline, colours))
        groups = {
            "what to do": [Option(self._entry(each.name, each.about), name) for name, each in START_OPTIONS.items()],
            "recent": [Option(self._entry(*name_and_time(path)), f"{FILE}{path}") for path in recent(RECENT)],
            "rooms": list(self._rooms()),
        }
        if self.size.height < ROOMY_HEIGHT:  # recent runs would push every room out of sight
            groups["recent"] = groups.pop("recent")
        options = []
        for title, own in groups.items():
            options += [Option(line((title.upper(), colours.dim + BOLD)), disabled=True), *own] if own else []
        chosen = self._choices.highlighted_option
        self._choices.set_options(options)
        self._choices.highlighted = next((at for at, each in enumerate(options) if chosen and each.id == chosen.id), 1)

    def _show_keys(self, option: Option) -> None:
        choice, keys = _room_for(option), {"↑↓": "choose"}
        if choice == OPEN or choice.startswith(FILE):
            keys["enter"] = "open"
        elif choice not in START_OPTIONS:
            keys |= {"enter": "open or fold" if (option.id or "").startswith(FAMILY) else "play", "b": "bench"}
        keys["o"] = "open a file"
        keys |= {labels(command, self.app.keymap)[0]: command for command in ("theme", "help", "quit")}
        self.query_one("#keys", Static).update(hints(keys, colours_of(self.app)))

    def _rooms(self) -> Iterator[Option]:
        """A room with many variants, such as crew-anarchy and its kin, is one entry that opens."""
        families: dict[str, list[Listing]] = {}
        for room in sorted(
            listings(), key=lambda room: FEATURED.index(room.name) if room.name in FEATURED else len(FEATURED)
        ):
            families.setdefault(room.name.partition("-")[0], []).append(room)
        for family, rooms in families.items():
            if len(rooms) > MOST_UNFOLDED:
                is_open = family in self._opened
                about = f"{len(rooms)} rooms, each with other rules"
                yield Option(self._entry(f"{family} {'▾' if is_open else '▸'}", about), f"{FAMILY}{family}")
                yield from (Option(self._entry(f"  {room.name}", room.about), room.name) for room in rooms if is_open)
            else:
                yield from (Option(self._entry(room.name, room.about), room.name) for room in rooms)

    def _entry(self, name: str, about: str) -> Text:
        """The first sentence says what a room teaches. The preview has the rest."""
        return line(fitted(line(" ", name), NAME_WIDTH), " ", (about.partition(". ")[0], colours_of(self.app).dim))

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        choice = _room_for(event.option)
        self._show_keys(event.option)
        if choice in START_OPTIONS:
            self._preview.explain(START_OPTIONS[choice])
            return
        self._preview.preview(Path(choice.removeprefix(FILE)) if choice.startswith(FILE) else choice)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        choice = _room_for(event.option)
        if (event.option.id or "").startswith(FAMILY):
            self._opened ^= {choice}
            self.on_screen_resume()
        elif choice == OPEN:
            self.action_open_file()
        elif choice in START_OPTIONS:
            command = next(each for each in START_OPTIONS[choice].lines if each.startswith("jamroom"))
            self.notify(f"That starts in your shell: {command}", markup=False)
        else:
            self._open(choice.removeprefix(FILE))

    def _open(self, name: str) -> None:
        from jamroom.tui.screens.room.opening import open_named

        try:
            open_named(self.app, name)
        except BadInput as error:
            self.app.show_error(error)

    def action_open_file(self) -> None:
        def open_typed(text: str) -> None:
            if text:
                self._open(os.path.expanduser(text))

        nearby = sorted(path.name for path in Path().glob("*.*"))[:2000]
        self._prompt.ask("open", "a room file or any framework's transcript; tab completes", open_typed, nearby)

    def action_bench(self) -> None:
        from jamroom.tui.screens.bench import BenchScreen

        option = self._choices.highlighted_option
        room = _room_for(option) if option else OPEN
        if room in START_OPTIONS or room.startswith(FILE):
            self.notify("Choose a built-in room to bench. For your own, run jamroom bench FILE.")
        else:
            self.app.push_screen(BenchScreen(room))

    def action_help(self) -> None:
        from jamroom.tui.screens.help import help_sheet

        self.app.push_screen(help_sheet(colours_of(self.app), self.app.keymap))


def _room_for(option: Option) -> str:
    """The option's id, or the room that it stands for."""
    return FEATURED[0] if option.id == WATCH else (option.id or "").removeprefix(FAMILY)
