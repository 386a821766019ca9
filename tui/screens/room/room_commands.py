"""The room screen's commands that speak in the room, start another run, or leave."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textual.screen import Screen

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.events import GENERAL
from jamroom.engine.protocols.riff.session import ResponseMode
from jamroom.rooms.experiments.fork import Fork
from jamroom.rooms.roomfile.loader import Options
from jamroom.rooms.roomfile.settings import parse_settings
from jamroom.rooms.run.room import Room
from jamroom.tui.screens.help import ROOM_WORDS, help_sheet
from jamroom.tui.screens.room.display import Commands, Display
from jamroom.tui.screens.room.program_commands import ProgramCommands
from jamroom.tui.screens.room.widgets.base import SceneWidget
from jamroom.tui.session.launching import RoomRequest, open_fork, open_room, watched
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.scene import has_modes, unavailable_commands
from jamroom.tui.session.viewpoint import Viewpoint

STAND_IN_WARNING = "Simulated stand-ins will speak for these agents. For a real model, use jamroom fork --model."


ScreenFor = Callable[[Playback, Viewpoint, RoomRequest | None], Screen[None]]


class RoomCommands(Commands):
    def __init__(self, display: Display, room_request: RoomRequest | None, screen_for: ScreenFor) -> None:
        super().__init__(display)
        self.room_request = room_request
        self._screen_for = screen_for

    def say(self) -> None:
        playback = self.playback
        if playback.your_turn:
            self.display.ask_human(playback.your_turn)
            return
        if self.scene.records.requests:
            if playback.recording and playback.following and playback.at_end:
                ProgramCommands(self.display).add_line()
            else:
                self.fork()
            return
        desk = self.viewpoint.desk or GENERAL
        self._speak(f"operator to #{desk}", "@ and tab complete a name", self.display.handles(), desk, str)

    def mode(self) -> None:
        if not has_modes(self.scene) or self.scene.state.stage.stop:
            self.display.tell("Only a riff among rivals has modes, and only while it is played.")
            return
        modes = [mode.value for mode in ResponseMode]

        def signal(typed: str) -> str:
            word = typed.strip().lstrip("!").lower()
            if len(meant := [mode for mode in modes if mode.startswith(word)]) != 1:
                raise unknown("mode", typed, modes)
            return f"!{meant[0]}"

        self._speak("next round's mode", f"type one: {', '.join(modes)}", modes, GENERAL, signal)

    def _speak(self, label: str, hint: str, words: list[str], desk: str, worded: Callable[[str], str]) -> None:
        """Anywhere but at the end of a live room, a line makes a fork."""
        playback, room, tick = self.playback, self.playback.room, self.playback.tick
        live = room is not None and playback.at_end and not room.stop
        was_playing = playback.playing
        playback.pause()

        def say(typed: str) -> None:
            if not typed:
                return
            try:
                text = worded(typed)
            except BadInput as error:
                self.display.tell(str(error), "warning")
                return
            if room and live and not room.stop:
                room.say(text, desk)
                playback.seek(playback.last_tick)
                playback.step()
                playback.playing = was_playing
                self.display.follow_newest()
                self.display.moved()
            else:
                self._fork(Fork(parent=playback.log, parent_name=playback.name, tick=tick, say=text, desk=desk))

        self.display.prompt.ask(label, hint if live else f"this forks the room at tick {tick:,}", say, words)
        self.display.moved()

    def fork(self) -> None:
        if self.scene.records.requests:
            ProgramCommands(self.display).run_again(lambda playback: self._show(playback, None, forked=True))
            return
        from jamroom.tui.screens.room.fork_dialog import (  # Textual's text area is slow to import
            ForkDialog,
            ForkRequest,
        )

        self.pause()
        playback, message, tick = self.playback, self.scene.explained, self.fork_tick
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
                raise BadInput(error.cause) from None
            return fork

        theirs = not playback.log.records.rules and not playback.log.head.spec.live_seats()
        self.display.app.push_screen(
            ForkDialog(tick, desk, editable, planned, STAND_IN_WARNING if theirs else ""), self._fork
        )

    def _fork(self, fork: Fork | None) -> None:
        if fork is None:
            return

        def begin() -> Room:
            self.display.tell(
                f"Forked at tick {fork.tick:,}. The original is unchanged: {self.scene.key('leave')} goes back to it."
            )
            return open_fork(fork)

        start = partial(self._start_room, begin, self.room_request, True, fork)
        try:
            self.display.app.with_consent(fork.spec(), start, fork.parent.header.folder)
        except BadInput as error:
            self.display.tell(str(error), "error")

    def restart(self) -> None:
        self._play_again(lambda room_request: room_request.with_seed(self.playback.log.head.spec.seed + 1))

    def reload(self) -> None:
        def reread(room_request: RoomRequest) -> RoomRequest:
            self.display.tell(f"Reloaded {room_request.source}.")  # an error takes its place
            return RoomRequest.read(room_request.source, room_request.options)

        self._play_again(reread)

    def _play_again(self, renewed: Callable[[RoomRequest], RoomRequest]) -> None:
        if self.room_request is None:
            self.display.tell(f"A replay has no room file. Press {self.scene.key('fork')} to fork it instead.")
            return
        try:
            room_request = renewed(self.room_request)
            header = room_request.header()
        except BadInput as error:
            self.display.tell(str(error), "error")
            return
        playing = self.playback.playing or self.scene.state.stop is not None
        start = partial(self._start_room, lambda: open_room(header), room_request, playing)
        self.display.app.with_consent(header.room, start, header.folder)

    def _start_room(
        self, begin: Callable[[], Room], room_request: RoomRequest | None, playing: bool, fork: Fork | None = None
    ) -> None:
        try:
            playback = watched(begin(), playing, self.playback.bpm)
        except BadInput as error:
            self.display.tell(str(error), "error")
            return
        if fork and fork.say:
            playback.step()
        self._show(playback, room_request, fork is not None)

    def _show(self, playback: Playback, room_request: RoomRequest | None, forked: bool) -> None:
        playback.breakpoint = self.playback.breakpoint
        viewers = self.viewpoint.viewers_among(playback.log.head.roster.names)
        viewpoint = replace(self.viewpoint, viewers=viewers, desk=None, only=None, selected=None, read_up_to={})
        show = self.display.app.push_screen if forked else self.display.app.switch_screen
        show(self._screen_for(playback, viewpoint, room_request))

    def leave(self) -> None:
        viewpoint = self.viewpoint
        own_seat = self.playback.room.played_by_hand if self.playback.room else None
        narrowed = viewpoint.selected is not None or viewpoint.search_text or viewpoint.only
        if narrowed or any(pane.scrolled for pane in self.display.panes):
            viewpoint.search_text, viewpoint.only = "", None
            self.display.follow_newest()
            self.display.redraw()
        elif viewpoint.why:
            viewpoint.why = False
            self.display.redraw()
        elif viewpoint.viewers not in ([None], [own_seat]):
            viewpoint.viewers, viewpoint.pane = [own_seat], 0
            self.display.redraw()
        elif viewpoint.chat:
            viewpoint.chat = None
            self.display.redraw()
        elif len(self.display.app.screen_stack) > 2:
            self.display.app.pop_screen()

    def help(self) -> None:
        scene, app = self.scene, self.display.app
        shown = (widget for widget in self.display.screen.query(SceneWidget) if widget.wanted(scene))
        terms = {term: meaning for widget in shown for term, meaning in widget.terms.items()}
        idle = unavailable_commands(scene) | (set() if scene.records.rules else ROOM_WORDS)
        app.push_screen(help_sheet(scene.colours, app.keymap, terms, idle))

    def theme(self) -> None:
        self.display.app.action_toggle_dark()

    def quit(self) -> None:
        self.display.app.exit()
