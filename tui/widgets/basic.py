"""Small pieces that several screens use: drawn lines, a list to choose from, key hints and the title."""

from collections.abc import Callable, Mapping

from rich.text import Text
from textual.binding import Binding
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import OptionList

from jamroom.tui.text.colours import BOLD, REVERSE, Colours
from jamroom.tui.text.safe import fitted, line


class DrawnLines(Widget):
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


LIST_FROM = 24  # columns; Textual's list crashes in a few


class ChoiceList(OptionList):
    BINDINGS = [Binding("j", "cursor_down", show=False), Binding("k", "cursor_up", show=False)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Textual's list crashes if it is paged while it has no room for a line."""
        return bool(self.scrollable_content_region) or not action.startswith("page_")


def hint(key: str, word: str, colours: Colours) -> Text:
    return line(" ", (key, colours.accent + BOLD), (f" {word} ", colours.dim))


def hints(keys: Mapping[str, str], colours: Colours) -> Text:
    return line(*(hint(key, word, colours) for key, word in keys.items()))


def masthead(words: str, colours: Colours) -> Text:
    return line((" jamroom ", colours.accent + BOLD + REVERSE), (f"  {words}", colours.dim))
