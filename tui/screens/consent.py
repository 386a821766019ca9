"""Asks before a room runs a program or calls a server."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Label

from jamroom.tui.text.safe import safe


class ConsentDialog(ModalScreen[bool]):
    BINDINGS = [
        Binding("y", "allow", show=False),
        Binding("n,escape,enter", "dismiss(False)", show=False),
    ]

    def __init__(self, actions: list[str]) -> None:
        super().__init__()
        self._actions = actions

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title = "This room would"
            dialog.border_subtitle = "y allows it · n refuses"
            for action in self._actions:
                yield Label(Content(f"• {safe(action)}"), classes="action")

    def action_allow(self) -> None:
        """A list too long for the screen is paged through first, so that nothing is allowed unseen."""
        dialog = self.query_one(VerticalScroll)
        if dialog.scroll_y < dialog.max_scroll_y:
            dialog.border_subtitle = "y shows the rest, then allows it · n refuses"
            dialog.scroll_page_down(animate=False)
        else:
            self.dismiss(True)
