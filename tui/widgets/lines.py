"""A widget that shows whatever lines a function draws for its size."""

from collections.abc import Callable

from rich.text import Text
from textual.geometry import Size
from textual.widget import Widget

from jamroom.tui.text.safe import fitted


class Lines(Widget):
    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int, int], list[Text]], id: str | None = None) -> None:
        """`draw` is given a width and a height. A height of 0 asks how many lines it would like."""
        super().__init__(id=id)
        self._draw = draw

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._draw(width, 0)) if width > 0 else 0

    def render(self) -> Text:
        width, height = self.size
        return Text("\n").join(fitted(text, width) for text in self._draw(max(1, width), height))
