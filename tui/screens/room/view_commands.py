"""The room screen's commands that change the point of view."""

from rich.text import Text

from jamroom.engine.core.errors import BadInput
from jamroom.engine.findings.never_shared import missed_facts
from jamroom.tui.reports.charts import matrix_lines
from jamroom.tui.screens.room.details import detail_lines
from jamroom.tui.screens.room.display import NARROWEST_PANE, STILL_READING, Commands
from jamroom.tui.screens.room.program_commands import ProgramCommands
from jamroom.tui.screens.sheet import Sheet
from jamroom.tui.text.prose import wrapped
from jamroom.tui.text.safe import safe


class ViewCommands(Commands):
    def view_as(self, viewer: str | None) -> None:
        self.viewpoint.view_as(viewer)
        self.display.redraw()

    def show_desk(self, desk: str | None) -> None:
        self.viewpoint.desk = desk
        self.display.follow_newest()
        self.display.redraw()

    def show_chat(self, chat: int | None) -> None:
        self.viewpoint.chat = chat
        self.show_desk(None)

    def next_view(self) -> None:
        self.viewpoint.next_view(self.scene.participants)
        self.display.redraw()

    def seat(self, number: int) -> None:
        if number <= len(self.scene.participants):
            self.view_as(self.scene.participants[number - 1])

    def everyone(self) -> None:
        self.view_as(None)

    def split(self) -> None:
        self.viewpoint.split(self.scene.participants, max(2, self.display.screen.size.width // NARROWEST_PANE))
        self.display.redraw()

    def next_pane(self) -> None:
        self.viewpoint.pane = (self.viewpoint.pane + 1) % len(self.viewpoint.viewers)
        self.display.redraw()

    def why(self) -> None:
        self.viewpoint.why = not self.viewpoint.why
        self.display.redraw()

    def gauge_span(self) -> None:
        self.viewpoint.whole_run = not self.viewpoint.whole_run
        self.display.redraw()

    def next_desk(self) -> None:
        if self.scene.chats > 1:
            self.show_chat(((self.viewpoint.chat or 0) + 1) % (self.scene.chats + 1) or None)
            return
        if len(self.scene.roster.desks) < 2:
            self.display.tell(
                "It has one chat." if self.scene.records.requests else "This room has one desk, #general."
            )
            return
        self.viewpoint.next_desk(list(self.scene.roster.desks))
        self.show_desk(self.viewpoint.desk)

    def only(self) -> None:
        def narrow(text: str) -> None:
            try:
                self.viewpoint.only = self._filter(text) if text else None
            except BadInput as error:
                self.display.tell(str(error), "warning")
            self.display.follow_newest()
            self.display.redraw()

        words = [*self.scene.participants, *self.display.handles()]
        self.display.prompt.ask("only", "a speaker, or @name for mentions of them; nothing shows all", narrow, words)

    def _filter(self, text: str) -> str:
        roster = self.scene.roster
        if text.startswith("@"):
            return "@" + (roster.aliases.target(text[1:]) or roster.participant(text[1:]))
        return roster.participant(text)

    def briefing(self) -> None:
        scene = self.scene
        who = self.viewpoint.viewer or (scene.current.author if scene.current else None)
        if scene.records.requests:
            ProgramCommands(self.display).request()
        elif not scene.records.rules:
            self.display.tell("The source does not record briefings.")
        elif not scene.is_loaded:
            self.display.tell("Still reading the file up to this tick.")
        elif who is None or who not in scene.roster.agents:
            self.display.tell(f"Only agents are briefed. Press {scene.key('next_view')} to view as one.")
        else:
            turn = self.playback.your_turn
            rules = f"\n\n{turn.rules}" if turn and turn.agent == who else ""
            text = Text(safe(f"{scene.state.protocol.briefing(scene.state, who)}{rules}"))
            self.display.app.push_screen(Sheet(f"What {who} alone is told", lambda width: wrapped(text, width)))

    def details(self) -> None:
        scene = self.scene
        if scene.is_loaded:
            self.display.app.push_screen(Sheet(scene.state.spec.name, lambda width: detail_lines(scene, width)))
        else:
            self.display.tell(STILL_READING)

    def matrix(self) -> None:
        scene = self.scene
        known, span = None, "over the whole run"
        if scene.knowledge:
            known = [message for message in scene.log.messages[: scene.messages] if scene.knows(message.seq)]
            span = f"as far as {self.viewpoint.viewer} knows"
        title = f"Who addresses whom, {span}" + (" (still reading)" if self.playback.progress else "")
        self.display.app.push_screen(Sheet(title, lambda width: matrix_lines(scene.log, scene.colours, width, known)))

    def plot(self, gauge: str = "") -> None:
        from jamroom.tui.screens.room.plot_screen import PlotScreen  # the plotting library is slow to import

        self.playback.pause()
        self.display.app.push_screen(PlotScreen(self.scene, gauge), self._back_from_plot)

    def _back_from_plot(self, _: None) -> None:
        self.display.follow_newest()
        self.display.moved()

    def trace(self) -> None:
        facts = self.scene.state.spec.facts
        if facts:  # a newcomer need not know a name to start from
            self.follow(self._fact_to_trace())
        else:
            self.display.prompt.ask("trace", "a phrase, in any letter case: see who received it", self.follow)

    def _fact_to_trace(self) -> str:
        question_state, facts = self.scene.log.head.question_state, self.scene.state.spec.facts
        missed = missed_facts(question_state)[0] if question_state else []
        return next(iter([*missed, *(fact for fact in facts if fact.known_by), *facts])).id

    def follow(self, text: str) -> None:
        from jamroom.tui.screens.room.trace_screen import TraceScreen  # NumPy is slow to import

        if text.strip('" '):
            self.playback.pause()
            self.display.app.push_screen(TraceScreen(self.playback, text), self._back_from_trace)

    def _back_from_trace(self, place: tuple[str, int] | None) -> None:
        if place:
            self.viewpoint.view_as(place[0])
            self.viewpoint.desk = self.viewpoint.only = self.viewpoint.chat = None
            self.playback.seek(place[1])
            self.display.follow_newest()
        self.display.moved()
