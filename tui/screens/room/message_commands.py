"""The room screen's commands that select, open and find messages."""

from itertools import takewhile

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Message
from jamroom.engine.text.markers import CITATION
from jamroom.engine.text.wording import counted
from jamroom.rooms.export.wording import message_tags
from jamroom.tui.screens.room.display import Commands
from jamroom.tui.screens.room.program_commands import ProgramCommands
from jamroom.tui.screens.sheet import Sheet
from jamroom.tui.session.explain import Explanation
from jamroom.tui.session.pacing import in_slices
from jamroom.tui.session.search import places

QUIET_SECONDS = 0.4  # a search that ends sooner is not announced


class MessageCommands(Commands):
    def select(self, seq: int | None) -> None:
        self.viewpoint.selected = seq
        self.display.redraw()

    def go_to_cited(self, seq: int) -> None:
        if seq in self.scene.rows(self.viewpoint.viewer):
            self.select(seq)
        else:
            self.display.tell(f"Message {seq} is not in this view.")

    def up(self) -> None:
        self._move_selection(-1)

    def down(self) -> None:
        self._move_selection(1)

    def _move_selection(self, by: int) -> None:
        rows, current = self.scene.rows(self.viewpoint.viewer), self.scene.current
        if current is None:
            return
        row = max(0, rows.row_of(current.seq) + (by if self.scene.explained else 0))
        if row >= len(rows) - 1 and by > 0:
            self.display.follow_newest()
            self.display.redraw()
        else:
            self.select(rows.seq(row))

    def page_up(self) -> None:
        pane = self.display.panes[self.viewpoint.pane]
        pane.scroll_lines(-max(1, pane.size.height - 4))

    def page_down(self) -> None:
        pane = self.display.panes[self.viewpoint.pane]
        pane.scroll_lines(max(1, pane.size.height - 4))

    def open(self) -> None:
        scene, message = self.scene, self.scene.explained
        is_found = self.viewpoint.search_text and self.viewpoint.found_in == scene.tick
        if self.viewpoint.selected is None and (scene.findings_here or is_found):
            ProgramCommands(self.display).request()
            return
        title = f"Tick {scene.tick:,}"
        if message and (view := scene.rows(self.viewpoint.viewer).projection):
            message = view.as_read(message)
        if message:
            title = " · ".join([message.author, f"tick {message.tick:,}", *message_tags(message)])
        self.display.app.push_screen(
            Sheet(title, lambda width: Explanation(scene, message, width, whole=True).lines(), message)
        )

    def cited(self) -> None:
        cited = CITATION.search(self.scene.current.text[:5000]) if self.scene.current else None
        if cited:
            self.go_to_cited(int(cited["seq"]))
        else:
            self.display.tell("This message cites no other.")

    def copy(self) -> None:
        if message := self.scene.current:
            self.display.app.copy_to_clipboard(message.text)
            # A terminal does not say whether it did.
            length = counted(len(message.text), "character")
            self.display.tell(f"Asked the terminal to copy {length}. If it has no OSC 52, shift-drag selects text.")

    def find(self) -> None:
        def find(text: str) -> None:
            self.viewpoint.search_text, self.viewpoint.found_in = text, None
            self._find(0)

        again = f"{self.scene.key('find_next')} and {self.scene.key('find_previous')}"
        self.display.prompt.ask("find", f"text, in any letter case; then {again} for the next and the previous", find)

    def find_next(self) -> None:
        self._find(1)

    def find_previous(self) -> None:
        self._find(-1)

    def _find(self, step: int) -> None:
        self.display.redraw()
        if self.viewpoint.search_text:
            self.display.screen.run_worker(self._search(step), group="find", exclusive=True)
        elif step:
            self.find()

    async def _search(self, step: int) -> None:
        scene, search_text = self.scene, self.viewpoint.search_text
        searching = f"Searching… {scene.key('leave')} gives up."
        announcement = self.display.screen.set_timer(QUIET_SECONDS, lambda: self.display.tell(searching))
        try:
            found = await in_slices(takewhile(lambda _: self.viewpoint.search_text, places(scene, step)), stop_at=bool)
        except BadInput as error:
            self.display.tell(str(error), "error")
            return
        finally:
            announcement.stop()
        if not self.viewpoint.search_text:
            return
        self.display.app.clear_notifications()
        if found is None:
            where = "message or prompt" if scene.tree else "message"
            self.display.tell(f'No {where} in this view says "{search_text}".')
            return
        self.playback.pause()
        if isinstance(found, Message):
            self.viewpoint.found_in = None
            if scene.tree:
                self.viewpoint.opened.update(scene.tree.path_to(scene.tree.thread_of(found.seq)))
            self.playback.seek(max(self.playback.tick, found.tick))
            self.select(found.seq)
        else:
            self.viewpoint.found_in = found.tick
            self.playback.seek(found.tick)
            self.display.follow_newest()
            self.display.redraw()
            self.display.tell(f"In {found.where}: {found.words} · {scene.key('open')} shows it")
