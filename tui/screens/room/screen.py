"""The room screen: its keys and clicks, and the commands that start another run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from jamroom.engine.errors import BadInput
from jamroom.engine.events import GENERAL
from jamroom.rooms.fork import Fork
from jamroom.rooms.room import Room
from jamroom.rooms.roomfile.loader import Options
from jamroom.rooms.roomfile.settings import parse_settings
from jamroom.tui.screens.help import help_sheet
from jamroom.tui.screens.room.message_commands import MessageCommands
from jamroom.tui.screens.room.time_commands import TimeCommands
from jamroom.tui.screens.room.view_commands import ViewCommands
from jamroom.tui.screens.room.widgets.chat import ChatPane
from jamroom.tui.screens.room.widgets.readout import Clicked, Readout
from jamroom.tui.session.launching import Programme, open_fork, open_room, watched
from jamroom.tui.settings.keys import room_bindings

NOT_THE_ORIGINALS = "Simulated stand-ins will speak for these agents. For a real model, use jamroom fork --model."


class RoomScreen(TimeCommands, ViewCommands, MessageCommands):
    BINDINGS = room_bindings()

    async def on_clicked(self, click: Clicked) -> None:
        match click.target, click.value:
            case "viewer", str(who):
                self.view_as(None if who == self.viewpoint.viewer else who)
            case "desk", desk:
                self.show_desk(desk if isinstance(desk, str) else None)
            case "tick", int(tick):
                self.go_to(tick)
            case "cited", int(seq):
                self.go_to_cited(seq)
            case "command", str(command):
                await self.run_action(command)

    def on_chat_pane_chosen(self, chosen: ChatPane.Chosen) -> None:
        self.viewpoint.pane = min(chosen.pane, len(self.viewpoint.viewers) - 1)
        self.select(self.viewpoint.selected if chosen.seq is None else chosen.seq)
        if chosen.opened and chosen.seq is not None:
            self.action_open()

    def action_say(self) -> None:
        playback, room = self.playback, self.playback.room
        if playback.your_turn:
            self.ask_human(playback.your_turn)
            return
        desk, tick = self.viewpoint.desk or GENERAL, playback.tick
        live = room is not None and playback.at_end and not room.stop
        was_playing = playback.playing
        playback.pause()

        def say(text: str) -> None:
            if not text:
                return
            if room and live and not room.stop:
                room.say(text, desk)
                playback.seek(playback.last_tick)
                playback.step()
                playback.playing = was_playing
                self.follow_newest()
                self.moved()
            else:
                self._fork(Fork(parent=playback.log, parent_name=playback.name, tick=tick, say=text, desk=desk))

        hint = "@ and tab complete a name" if live else f"this forks the room at tick {tick:,}"
        self.prompt.ask(f"operator to #{desk}", hint, say, self.handles())
        self.moved()

    def action_fork(self) -> None:
        from jamroom.tui.screens.room.fork_dialog import (  # Textual's text area is slow to import
            ForkDialog,
            ForkRequest,
        )

        self.playback.pause()
        self.moved()
        playback, message = self.playback, self.scene.explained
        tick = message.tick if message and self.viewpoint.selected is not None else playback.tick
        editable = message if message and message.tick == tick and message.kind == "message" else None
        desk = self.viewpoint.desk or (message.desk if message else GENERAL)

        def planned(request: ForkRequest) -> Fork:
            fork = Fork(
                parent=playback.log, parent_name=playback.name, tick=tick, say=request.say, edit=request.edit,
                desk=desk, options=Options(settings=parse_settings(request.settings, "")),
            )  # fmt: skip
            try:
                fork.spec()
            except BadInput as error:  # the dialog is about this run, so its file needs no naming
                raise BadInput(str(error).removeprefix(f"{playback.name}: ")) from None
            return fork

        theirs = playback.log.header.source and not playback.log.head.spec.live_seats()
        self.app.push_screen(ForkDialog(tick, desk, editable, planned, NOT_THE_ORIGINALS * bool(theirs)), self._fork)

    def _fork(self, fork: Fork | None) -> None:
        if fork is None:
            return

        def begin() -> Room:
            self.tell(
                f"Forked at tick {fork.tick:,}. The original is unchanged: {self.scene.key('leave')} goes back to it."
            )
            return open_fork(fork)

        hand_over = partial(self._hand_over, begin, self.programme, True, fork)
        try:
            self.app.with_consent(fork.spec(), hand_over, fork.parent.header.folder)
        except BadInput as error:
            self.tell(str(error), "error")

    def action_restart(self) -> None:
        self._play_again(lambda programme: programme.with_seed(self.playback.log.head.spec.seed + 1))

    def action_reload(self) -> None:
        def reread(programme: Programme) -> Programme:
            self.tell(f"Reloaded {programme.source}.")  # an error takes its place
            return Programme.read(programme.source, programme.options)

        self._play_again(reread)

    def _play_again(self, renewed: Callable[[Programme], Programme]) -> None:
        if self.programme is None:
            self.tell(f"A replay has no room file. Press {self.scene.key('fork')} to fork it instead.")
            return
        try:
            programme = renewed(self.programme)
            header = programme.header()
        except BadInput as error:
            self.tell(str(error), "error")
            return
        playing = self.playback.playing or self.scene.state.stop is not None
        hand_over = partial(self._hand_over, lambda: open_room(header), programme, playing)
        self.app.with_consent(header.room, hand_over, header.folder)

    def _hand_over(
        self, begin: Callable[[], Room], programme: Programme | None, playing: bool, fork: Fork | None = None
    ) -> None:
        try:
            playback = watched(begin(), playing, self.playback.bpm)
        except BadInput as error:
            self.tell(str(error), "error")
            return
        if fork and fork.say:
            playback.step()
        playback.breakpoint = self.playback.breakpoint
        names = playback.log.head.roster.names
        viewers = [viewer if viewer in names else None for viewer in self.viewpoint.viewers]
        viewpoint = replace(self.viewpoint, viewers=viewers, desk=None, only=None, selected=None, read_up_to={})
        show = self.app.push_screen if fork else self.app.switch_screen
        show(RoomScreen(playback, viewpoint, programme))

    def action_leave(self) -> None:
        viewpoint = self.viewpoint
        narrowed = viewpoint.selected is not None or viewpoint.sought or viewpoint.only
        if narrowed or any(pane.scrolled for pane in self.panes):
            viewpoint.sought, viewpoint.only = "", None
            self.follow_newest()
            self.redraw()
        elif viewpoint.why:
            self.action_why()
        elif len(self.app.screen_stack) > 2:
            self.app.pop_screen()

    def action_help(self) -> None:
        terms = {term: meaning for readout in self.query(Readout) for term, meaning in readout.terms.items()}
        self.app.push_screen(help_sheet(self.scene.look, self.app.keymap, terms))

    def action_theme(self) -> None:
        self.app.action_toggle_dark()

    def action_quit(self) -> None:
        self.app.exit()
