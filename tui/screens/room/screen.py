"""The room screen. It owns a display and four groups of commands, and hands each key and click to one of them."""

from collections.abc import Iterable
from functools import partial

from textual import events
from textual.app import ComposeResult, SystemCommand

from jamroom.tui.screens.base import PlayingScreen
from jamroom.tui.screens.room.cause_commands import CauseCommands
from jamroom.tui.screens.room.display import Display
from jamroom.tui.screens.room.message_commands import MessageCommands
from jamroom.tui.screens.room.program_commands import ProgramCommands
from jamroom.tui.screens.room.room_commands import RoomCommands
from jamroom.tui.screens.room.time_commands import TimeCommands
from jamroom.tui.screens.room.view_commands import ViewCommands
from jamroom.tui.screens.room.widgets.base import Clicked
from jamroom.tui.screens.room.widgets.chat import ChatPane
from jamroom.tui.screens.room.widgets.lanes import explain_lane
from jamroom.tui.session.launching import RoomRequest
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.scene import WHOLE_ROOM_COMMANDS, unavailable_commands
from jamroom.tui.session.viewpoint import Viewpoint
from jamroom.tui.settings.keys import COMMANDS, GROUPS, labels, room_bindings


class RoomScreen(PlayingScreen):
    AUTO_FOCUS = ""
    BINDINGS = room_bindings()

    def __init__(
        self, playback: Playback, viewpoint: Viewpoint | None = None, room_request: RoomRequest | None = None
    ) -> None:
        super().__init__()
        self.parts = parts = Display(self, playback, viewpoint)
        self.playback, self.viewpoint = playback, parts.viewpoint
        self._time, self._views, self._messages = TimeCommands(parts), ViewCommands(parts), MessageCommands(parts)
        room = RoomCommands(parts, room_request, RoomScreen)
        owners = {"Time": self._time, "Views": self._views, "Messages": self._messages, "Room": room}
        owners["Program"] = self._program = ProgramCommands(parts)
        owners["Causes"] = CauseCommands(parts, RoomScreen)
        self._commands = {each.id: getattr(owners[name], each.id) for name, group in GROUPS.items() for each in group}

    def compose(self) -> ComposeResult:
        return self.parts.compose()

    def on_mount(self) -> None:
        self.parts.start()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        if not self.stack_updates:  # it is shown for the first time, and has only just been styled
            event.refresh_styles = False
        self.parts.redraw()

    def on_resize(self) -> None:
        self.parts.resized()

    def on_unmount(self) -> None:
        self.parts.app.close_playback(self.playback)

    def on_protocol_changed(self) -> None:
        if self.is_active:
            self.app.switch_screen(RoomScreen(self.playback))

    def yield_to_input(self) -> None:
        self.parts.pacer.yield_to_input()

    def palette(self) -> Iterable[SystemCommand]:
        idle = unavailable_commands(self.parts.scene)
        for command in (command for command in COMMANDS.values() if command.id not in idle):
            keys = " or ".join(labels(command.id, self.parts.app.keymap))
            yield SystemCommand(command.about, f"Key: {keys}", partial(self.action_command, command.id))

    def action_command(self, command: str) -> None:
        self.parts.clear_passing_notice()
        if self._may_run(command):
            self._commands[command]()

    def _may_run(self, command: str) -> bool:
        scene = self.parts.scene
        if is_refused := scene.player is not None and command in WHOLE_ROOM_COMMANDS:
            leave = f"Press {scene.key('everyone')} to see everything first."
            self.parts.tell(f"{scene.key(command)} could show what {scene.player} was not told. {leave}")
        return not is_refused

    def action_seat(self, number: int) -> None:
        self.parts.clear_passing_notice()
        self._views.seat(number)

    def on_clicked(self, click: Clicked) -> None:
        match click.target, click.value:
            case "viewer", str(who):
                self._views.view_as(None if who == self.viewpoint.viewer else who)
            case "desk", desk:
                self._views.show_desk(desk if isinstance(desk, str) else None)
            case "chat", int(chat):
                self._views.show_chat(chat or None)
            case "thread", int(thread):
                self._program.toggle({thread})
            case "finding", int(number):
                self._time.go_to_findings(self.parts.scene.all_findings[number : number + 1])
            case "tick", int(tick):
                self._time.seek(tick)
            case "cited", int(seq):
                self._messages.go_to_cited(seq)
            case "lane", str(lane):
                self.parts.tell(explain_lane(self.parts.scene, lane))
            case "gauge", str(name):
                self._views.plot(name)
            case "fact", str(fact) if self._may_run("trace"):
                self._views.follow(fact)
            case "command", str(command):
                self.action_command(command)

    def on_chat_pane_chosen(self, chosen: ChatPane.Chosen) -> None:
        self.viewpoint.pane = min(chosen.pane, len(self.viewpoint.viewers) - 1)
        self._messages.select(self.viewpoint.selected if chosen.seq is None else chosen.seq)
        if chosen.opened and chosen.seq is not None:
            self._messages.open()
