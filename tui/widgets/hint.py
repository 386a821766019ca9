"""A key and its word, for a screen's bottom line."""

from rich.text import Text

from jamroom.tui.text.colours import BOLD, Colours
from jamroom.tui.text.safe import line


def hint(key: str, word: str, colours: Colours) -> Text:
    return line(" ", (key, colours.accent + BOLD), (f" {word} ", colours.dim))
