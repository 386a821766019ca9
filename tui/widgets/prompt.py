"""One line of input at the bottom of the screen, for whatever a command has to ask."""

from collections.abc import Callable, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, Label

from jamroom.engine.text.words import caseless
from jamroom.tui.text.safe import safe_line


class Completer(Suggester):
    """Completes the last word, from its `@` if it has one."""

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._words = [safe_line(word) for word in words]

    def completed(self, value: str) -> str | None:
        start = max(0, value.rfind("@"))
        typed = caseless(value[start:])
        found = next((word for word in self._words if typed and caseless(word).startswith(typed)), None)
        return found and value[:start] + found

    async def get_suggestion(self, value: str) -> str | None:
        return self.completed(value)


class InputLine(Horizontal):
    BINDINGS = [Binding("escape", "cancel", show=False), Binding("tab", "complete", show=False)]

    def __init__(self) -> None:
        super().__init__()
        self._label = Label()
        self._input = Input(compact=True, select_on_focus=False)
        self._completer = Completer(())
        self._focused_before: Widget | None = None
        self._then: Callable[[str], None] = lambda text: None
        self._next: Callable[[], None] | None = None

    def compose(self) -> ComposeResult:
        yield self._label
        yield self._input

    def ask(self, label: str, hint: str, then: Callable[[str], None], words: Sequence[str] = ()) -> None:
        if self.display:  # a human seat's turn may come while something else is being typed
            self._next = partial(self.ask, label, hint, then, words)
            return
        self._then, self._focused_before = then, self.screen.focused
        self._label.update(Content(safe_line(label)))
        self._input.suggester = self._completer = Completer(words)
        self._input.value, self._input.placeholder = "", safe_line(hint)
        self.display = True
        self.screen.set_focus(self._input)

    def action_cancel(self) -> None:
        self.screen.set_focus(self._focused_before)
        self.display = False
        if self._next:
            self.call_later(self._next)
            self._next = None

    def action_complete(self) -> None:
        if completed := self._completer.completed(self._input.value):
            self._input.value = completed + " "
            self._input.cursor_position = len(self._input.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_cancel()
        self._then(event.value.strip())
