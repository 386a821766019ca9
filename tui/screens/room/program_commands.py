"""The room screen's commands for a recorded program: its held calls, its requests, its output and its forks."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from rich.text import Text

from jamroom.engine.core.errors import BadInput
from jamroom.tui.screens.room.display import STILL_READING, Commands
from jamroom.tui.screens.sheet import Sheet
from jamroom.tui.session.launching import watched_program
from jamroom.tui.session.playback import Playback
from jamroom.tui.text.prose import wrapped
from jamroom.tui.text.safe import line

if TYPE_CHECKING:
    from jamroom.rooms.recording.flow import Flow
    from jamroom.rooms.recording.recording import Recording


class ProgramCommands(Commands):
    def answer(self) -> None:
        if recording := self._paused_program():
            self._ask_about_held("answer as", "the model is not called", recording.release)

    def add_line(self) -> None:
        if recording := self._paused_program():
            self._ask_about_held("operator to", "added to this call only", recording.add_line)

    def _paused_program(self) -> "Recording | None":
        playback = self.playback
        if not (playback.recording and playback.following):
            self.display.tell("No program is running. `jamroom record --paused` holds each call of one.")
            return None
        playback.pause()
        self.display.moved()
        return playback.recording

    def _ask_about_held(self, label: str, hint: str, act: Callable[["Flow", str], None]) -> None:
        if not self.playback.held:
            self.display.tell("No call is held yet. The next one will be.")
            return
        pending = self.playback.held[0]

        def entered(text: str) -> None:
            if text and pending in self.playback.held:
                act(pending, text)
                self.display.moved()

        self.display.prompt.ask(f"{label} {pending.call.seat}", hint, entered)

    def output(self) -> None:
        recording = self.playback.recording
        if recording is None:
            self.display.tell("Only a program that was started from here has its output kept.")
            return
        if recording.child:
            title, lines = "What the program printed", list(recording.child.lines) or ["Nothing yet."]
        else:
            title, lines = "Set these where your program starts", recording.exports
        self._sheet(title, lambda width: list(chain.from_iterable(wrapped(line(text), width) for text in lines)))

    def request(self) -> None:
        """Show the request of a held call, or else the viewer's latest, or else the selected message's."""
        from jamroom.tui.reports.prompt import call_lines, request_lines

        scene, viewer, calls = self.scene, self.viewpoint.viewer, self.scene.log.calls
        selected = scene.explained if self.viewpoint.selected is not None else None
        held = next((each.call for each in self.playback.held if viewer in (None, each.call.seat)), None)
        if held and not selected:
            last = calls.latest(held.seat, scene.tick)
            self._sheet(
                f"What {held.seat} is about to send",
                lambda width: list(request_lines(held.request, calls, last, width, scene.colours)),
            )
            return
        tick = selected.tick if selected else scene.tick
        number = calls.latest(viewer, tick) if viewer else calls.at(tick)
        if number is None:
            self.display.tell(f"{viewer or 'The program'} has made no call by tick {tick:,}.")
        else:
            self._sheet("The request", lambda width: list(call_lines(calls, number, width, scene.colours)))

    def _sheet(self, title: str, draw: Callable[[int], list[Text]]) -> None:
        self.display.app.push_screen(Sheet(title, draw))

    def run_again(self, show: Callable[[Playback], None]) -> None:
        """Ask for a line to add, and fork the program."""
        from jamroom.rooms.recording.recording import fork_plan
        from jamroom.rooms.roomfile.change import Change

        playback, message = self.playback, self.scene.explained
        tick = message.tick if message and self.viewpoint.selected is not None else playback.tick
        playback.pause()
        self.display.moved()
        if not playback.log.is_loaded(playback.last_tick) or playback.progress:
            self.display.tell(STILL_READING)
            return

        def fork(text: str) -> None:
            to, _, say = text[1:].partition(" ") if text.startswith("@") else ("", "", text)
            change = Change(tick=tick, say=say if text else None, to=to.rstrip(",:") or None)
            running = playback.recording.plan if playback.recording else None
            try:
                plan = fork_plan(playback.log, playback.name, change, running.command if running else ())
                if running:
                    plan = replace(plan, upstream=running.upstream, folder=running.folder)
                self.display.app.if_allowed([plan.action], lambda: show(watched_program(plan)))
            except BadInput as error:
                self.display.tell(str(error), "error")

        hint = "a line for every later prompt; @agent first, for one agent's; or nothing"
        agents = [f"@{who}" for who in playback.log.head.roster.agents]
        self.display.prompt.ask(f"run again, fork at {tick:,}", hint, fork, agents)
