"""The room screen's commands for a recorded program: its threads, held calls, requests, output and forks."""

from collections.abc import Callable
from itertools import chain, islice
from typing import TYPE_CHECKING

from rich.text import Text

from jamroom.engine.core.errors import BadInput
from jamroom.tui.screens.room.display import STILL_READING, Commands
from jamroom.tui.screens.sheet import Draw, Sheet
from jamroom.tui.session.launching import program_fork, watched_program
from jamroom.tui.session.pacing import in_slices
from jamroom.tui.session.playback import Playback
from jamroom.tui.text.prose import LazyLine, wrapped
from jamroom.tui.text.safe import line

if TYPE_CHECKING:
    from jamroom.engine.llm.call import Call
    from jamroom.rooms.recording.flow import Flow
    from jamroom.rooms.recording.recording import Recording

WIDE_ENOUGH = 10_000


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
        self.pause()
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

    def fold(self) -> None:
        """The thread that this message begins or is in, or else the nearest one above it."""
        scene, tree = self.scene, self.scene.tree
        if not (tree and scene.folds and scene.current):
            self.display.tell("Only a recording's sub-agents fold, and only in the view of everything.")
            return
        rows = scene.rows(None)
        for seq in map(rows.seq, range(rows.row_of(scene.current.seq), -1, -1)):
            if threads := tree.begun_by(seq) or list(islice(tree.path_to(tree.thread_of(seq)), 1)):
                if self.viewpoint.opened.issuperset(threads):
                    if self.viewpoint.selected is not None:  # its message may be about to be folded away
                        self.viewpoint.selected = tree.calls.threads[threads[0]][0].lineage.task
                else:
                    if seq != scene.current.seq:  # it may be out of sight
                        self.viewpoint.selected = seq
                    self.viewpoint.opened.update(islice(tree.path_to(threads[0]), 1, None))
                self.toggle(set(threads))
                return
        self.display.tell("No sub-agent has been called yet.")

    def fold_all(self) -> None:
        self.toggle(self.scene.tree.sub_threads if self.scene.tree else set())

    def toggle(self, threads: set[int]) -> None:
        opened = self.viewpoint.opened
        self.viewpoint.opened = opened - threads if opened >= threads else opened | threads
        self.display.redraw()

    def request(self) -> None:
        """Show the request of a held call, or else of the current one."""
        from jamroom.tui.reports.prompt import RequestPage

        scene, viewer = self.scene, self.viewpoint.viewer
        held = next((each.call for each in self.playback.held if viewer in (None, each.call.seat)), None)
        if held and self.viewpoint.selected is None:
            last = scene.tree.latest(held.seat) if scene.tree else None
            self._sheet(
                f"What {held.seat} is about to send",
                lambda width: RequestPage(held.request, width, scene.colours).compared_with(last).lines,
            )
        elif not scene.is_loaded:
            self.display.tell(STILL_READING)
        elif scene.call is None:
            self.display.tell(f"{viewer or 'The program'} has made no call by tick {scene.tick:,}.")
        else:
            self.display.screen.run_worker(self._open_request(scene.call), group="request", exclusive=True)

    async def _open_request(self, call: "Call") -> None:
        from jamroom.tui.reports.prompt import RequestPage

        scene, search_text, pages = self.scene, self.viewpoint.search_text, list[RequestPage]()
        findings = [] if self.viewpoint.found_in == call.tick and search_text else scene.findings_here
        try:
            await in_slices(map(call.calls.bodies.of, call.calls.bodies.steps_to(call.number)))
            RequestPage.of_call(call, WIDE_ENOUGH, scene.colours)  # a damaged body fails here, and not in the sheet
        except BadInput as error:
            self.display.tell(str(error), "error")
            return

        def draw(width: int) -> list[Text | LazyLine]:
            pages[:] = [RequestPage.of_call(call, width, scene.colours, findings, search_text)]
            return pages[0].lines

        title = f"What {call.agent} sent at tick {call.tick:,}"
        title += f" · chat {call.chat:,}" if call.chat and scene.chats > 1 else ""
        self.display.app.clear_notifications()
        self.display.app.push_screen(Sheet(title, draw, top=lambda: pages[0].first_marked or 0))

    def _sheet(self, title: str, draw: Draw) -> None:
        self.display.app.push_screen(Sheet(title, draw))

    def run_again(self, show: Callable[[Playback], None]) -> None:
        """Ask for a line to add, and fork the program."""
        from jamroom.rooms.roomfile.change import Change

        playback, tick = self.playback, self.fork_tick
        self.pause()
        if not self.has_whole_log():
            return

        def fork(text: str) -> None:
            to, _, say = text[1:].partition(" ") if text.startswith("@") else ("", "", text)
            change = Change(tick=tick, say=say if text else None, to=to.rstrip(",:") or None)
            try:
                plan = program_fork(playback, change)
                self.display.app.if_allowed([plan.action], lambda: show(watched_program(plan)))
            except BadInput as error:
                self.display.tell(str(error), "error")

        hint = "a line for every later prompt; @agent first, for one agent's; or nothing"
        agents = [f"@{who}" for who in playback.log.head.roster.agents]
        self.display.prompt.ask(f"run again, fork at {tick:,}", hint, fork, agents)
