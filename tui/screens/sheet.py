"""A scrolling sheet laid over the screen: help, a briefing, a whole message."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.events import Click
from textual.geometry import Size
from textual.screen import ModalScreen
from textual.scroll_view import ScrollView
from textual.strip import Strip

from jamroom.engine.core.events import Message
from jamroom.tui.settings.themes import colours_of
from jamroom.tui.text.prose import LazyLine
from jamroom.tui.text.safe import line, safe, safe_line

if TYPE_CHECKING:
    from markdown_it.token import Token

MARKDOWN_CHARACTERS = 30_000
NARROWEST = 20

Line = Text | Strip | str | LazyLine
Draw = Callable[[int], Sequence[Line]]


class SheetBody(ScrollView, can_focus=True):
    """Lines drawn for a width. Plain strings among them are styled only when they come on screen."""

    BINDINGS = [Binding("j", "scroll_down", show=False), Binding("k", "scroll_up", show=False)]

    def __init__(self, draw: Draw, top: Callable[[], int] = int) -> None:
        super().__init__()
        self._draw, self._top = draw, top
        self._lines: Sequence[Line] = []
        self._width = 0

    def on_resize(self) -> None:
        width = max(NARROWEST, self.size.width - 2)
        if width != self._width:
            self._width = width
            self.redraw()
            if top := self._top():
                self.call_after_refresh(self.scroll_to, y=top, animate=False, immediate=True)

    def redraw(self) -> None:
        if self._width:
            self._lines = self._draw(self._width)
            self.virtual_size = Size(self._width, len(self._lines))
            self.styles.height = len(self._lines) + 2
            self.refresh()

    def render_line(self, y: int) -> Strip:
        number = y + self.scroll_offset.y
        text = self._lines[number] if number < len(self._lines) else ""
        if callable(text):
            text = text()
        if not isinstance(text, Strip):
            text = Strip((Text(text) if isinstance(text, str) else text).render(self.app.console))
        return text.apply_style(self.rich_style).adjust_cell_length(self.size.width, self.rich_style)


class Sheet(ModalScreen[None]):
    BINDINGS = [Binding("escape,q,enter,question_mark", "dismiss", show=False)]

    def __init__(self, title: str, draw: Draw, message: Message | None = None, top: Callable[[], int] = int) -> None:
        """`top` is asked, once the lines are drawn, which of them to scroll to."""
        super().__init__()
        self._heading, self._draw, self._message, self._top = title, draw, message, top

    def compose(self) -> ComposeResult:
        pages = SheetBody(self._lines, self._top)
        pages.border_title = Content(safe_line(self._heading))
        pages.border_subtitle = "↑↓ scroll · esc closes"
        yield pages

    def on_click(self, event: Click) -> None:
        if event.widget is self:
            self.dismiss()

    def _lines(self, width: int) -> list[Line]:
        if self._message is None:
            return [*self._draw(width)]
        rule = line(("─" * width, colours_of(self.app).faint))
        return [*self._whole(self._message, width), rule, *self._draw(width)]

    def _whole(self, message: Message, width: int) -> list[Strip | str]:
        from rich.cells import chop_cells
        from rich.markdown import Markdown

        text = safe(message.text)
        if message.kind == "message" and len(text) <= MARKDOWN_CHARACTERS:
            markdown = Markdown(text, code_theme=colours_of(self.app).syntax, hyperlinks=False)
            markdown.parsed = _as_chat(text)
            return [*map(Strip, Console(width=width).render_lines(markdown, pad=False))]
        lines: list[Strip | str] = []
        for row in text.expandtabs(4).split("\n"):
            if row.isascii():
                lines += [row[start : start + width] for start in range(0, len(row) or 1, width)]
            else:
                lines += chop_cells(row, width)
        return lines


def _as_chat(text: str) -> "list[Token]":
    """Markdown as a chat app reads it: a newline is a line break, and `<tags>` and `&#27;` stay text."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("entity").parse(text)
    for token in tokens:
        for child in token.children or ():
            child.type = "hardbreak" if child.type == "softbreak" else child.type
    return tokens
