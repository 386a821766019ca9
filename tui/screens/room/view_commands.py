"""The room screen's commands that change the point of view."""

from rich.text import Text

from jamroom.engine.briefing import briefing_for
from jamroom.engine.errors import BadInput
from jamroom.tui.reports.matrix import matrix_lines
from jamroom.tui.screens.room.display import NARROWEST_PANE, Stage
from jamroom.tui.screens.sheet import Sheet
from jamroom.tui.text.prose import wrapped
from jamroom.tui.text.safe import safe


class ViewCommands(Stage):
    def view_as(self, viewer: str | None) -> None:
        self.viewpoint.view_as(viewer)
        self.redraw()

    def show_desk(self, desk: str | None) -> None:
        self.viewpoint.desk = desk
        self.follow_newest()
        self.redraw()

    def action_next_view(self) -> None:
        self.viewpoint.next_view(self.scene.participants)
        self.redraw()

    def action_seat(self, number: int) -> None:
        if number <= len(self.scene.participants):
            self.view_as(self.scene.participants[number - 1])

    def action_everyone(self) -> None:
        self.view_as(None)

    def action_split(self) -> None:
        self.viewpoint.split(self.scene.participants, max(2, self.size.width // NARROWEST_PANE))
        self.redraw()

    def action_next_pane(self) -> None:
        self.viewpoint.pane = (self.viewpoint.pane + 1) % len(self.viewpoint.viewers)
        self.redraw()

    def action_why(self) -> None:
        self.viewpoint.why = not self.viewpoint.why
        self.redraw()

    def action_gauge_span(self) -> None:
        self.viewpoint.whole_run = not self.viewpoint.whole_run
        self.redraw()

    def action_next_desk(self) -> None:
        if len(self.scene.roster.desks) < 2:
            self.tell("This room has one desk, #general.")
            return
        self.viewpoint.next_desk(list(self.scene.roster.desks))
        self.show_desk(self.viewpoint.desk)

    def action_only(self) -> None:
        def narrow(text: str) -> None:
            name, mentioned = text.removeprefix("@"), text.startswith("@")
            try:
                target = self.scene.roster.aliases.target(name) if mentioned else ""
                self.viewpoint.only = (
                    "@" * mentioned + (target or self.scene.roster.participant(name)) if text else None
                )
            except BadInput as error:
                self.tell(str(error), "warning")
            self.follow_newest()
            self.redraw()

        words = [*self.scene.participants, *self.handles()]
        self.prompt.ask("only", "a speaker, or @name for mentions of them; nothing shows all", narrow, words)

    def action_briefing(self) -> None:
        scene = self.scene
        who = self.viewpoint.viewer or (scene.current.author if scene.current else None)
        if scene.log.header.source:
            self.tell("The source does not record briefings.")
        elif who is None or who not in scene.roster.agents:
            self.tell(f"Only agents are briefed. Press {scene.key('next_view')} to view as one.")
        else:
            turn = self.playback.your_turn
            rules = f"\n\n{turn.rules}" if turn and turn.agent == who else ""
            text = Text(safe(f"{briefing_for(scene.state, who)}{rules}"))
            self.app.push_screen(Sheet(f"What {who} alone is told", lambda width: wrapped(text, width)))

    def action_matrix(self) -> None:
        scene = self.scene
        title = "Who addresses whom, over the whole run" + (" (still reading)" if self.playback.progress else "")
        self.app.push_screen(Sheet(title, lambda width: matrix_lines(scene.log, scene.look, width)))
