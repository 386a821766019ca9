"""A key and its word, for a screen's bottom line."""

from collections.abc import Mapping

from rich.text import Text

from jamroom.tui.text.colours import BOLD, REVERSE, Colours
from jamroom.tui.text.safe import line


def hint(key: str, word: str, colours: Colours) -> Text:
    return line(" ", (key, colours.accent + BOLD), (f" {word} ", colours.dim))


def hints(keys: Mapping[str, str], colours: Colours) -> Text:
    return line(*(hint(key, word, colours) for key, word in keys.items()))


def masthead(words: str, colours: Colours) -> Text:
    return line((" jamroom ", colours.accent + BOLD + REVERSE), (f"  {words}", colours.dim))
