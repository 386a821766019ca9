"""The fork dialog: say something, reword the message, or change a setting."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, TextArea

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import Message
from jamroom.rooms.experiments.fork import Fork
from jamroom.tui.text.safe import safe, safe_line

LONGEST_EDITABLE = 100_000


@dataclass(frozen=True)
class ForkRequest:
    say: str | None
    edit: str | None
    settings: list[str]


class MessageEditor(TextArea):
    """Enter is handled here and not by a priority binding, which would overtake what was typed just before it."""

    async def _on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.stop()
            event.prevent_default()
            await self.run_action("screen.fork")


class ForkDialog(ModalScreen[Fork | None]):
    AUTO_FOCUS = "#say"
    BINDINGS = [
        Binding("escape", "dismiss", show=False),
        Binding("ctrl+j", "new_line", show=False),
    ]

    def __init__(
        self, tick: int, desk: str, message: Message | None, plan: Callable[[ForkRequest], Fork], warning: str
    ) -> None:
        super().__init__()
        self._tick, self._desk, self._plan, self._warning = tick, desk, plan, warning
        self._message = message if message and len(message.text) <= LONGEST_EDITABLE else None

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", can_focus=False) as dialog:
            dialog.border_title = f"Fork at tick {self._tick:,}"
            dialog.border_subtitle = "tab moves · enter forks · esc cancels"
            if self._warning:
                yield Label(self._warning, id="warning")
            yield Label(Content(safe_line(f"Say next, as the operator at #{self._desk}")))
            yield Input(id="say", placeholder="nothing", compact=True)
            yield Label("Change settings")
            yield Input(id="settings", placeholder="none; for example seed=2 window=10", compact=True)
            if self._message:
                yield Label(Content(f"Reword what {safe_line(self._message.author)} said (ctrl+j starts a new line)"))
                yield MessageEditor(safe(self._message.text), compact=True, highlight_cursor_line=False)
            yield Label(id="problem")
            yield Button("Fork and play", variant="primary", compact=True)

    def action_new_line(self) -> None:
        if isinstance(self.focused, TextArea):
            self.focused.insert("\n")

    def on_button_pressed(self) -> None:
        self.action_fork()

    def on_input_submitted(self) -> None:
        self.action_fork()

    def action_fork(self) -> None:
        edited = self.query_one(TextArea).text if self._message else None
        edit = edited if self._message and edited != safe(self._message.text) else None
        try:
            settings = _split(self.query_one("#settings", Input).value)
            self.dismiss(self._plan(ForkRequest(self.query_one("#say", Input).value.strip() or None, edit, settings)))
        except BadInput as error:
            self.query_one("#problem", Label).update(Content(safe_line(str(error))))


def _split(settings: str) -> list[str]:
    try:
        pairs = shlex.split(settings)
    except ValueError:
        raise BadInput("A quote in the settings is not closed.") from None
    if any("=" not in pair for pair in pairs[1:]):
        raise BadInput('Put a value that has spaces in quotes, as in agents.bo.brief="It is late."')
    return pairs
