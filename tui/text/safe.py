"""The one place where users' text is made harmless to a terminal."""

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from rich.text import Text

# Each character becomes one visible character, so that spans into the text still hold.
_VISIBLE = {code: 0x2400 + code for code in range(32) if chr(code) not in "\n\t"}
_VISIBLE[0x7F] = 0x2421
_VISIBLE |= dict.fromkeys(
    [*range(0x80, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A), *range(0xD800, 0xE000)], 0xFFFD
)
_ONE_LINE = _VISIBLE | {ord("\n"): ord(" "), ord("\t"): ord(" ")}

LONGEST_LINE = 2000


def safe(text: str) -> str:
    if text.isprintable():
        return text
    return text.replace("\r\n", " \n").translate(_VISIBLE)


def safe_line(text: str) -> str:
    text = text[:LONGEST_LINE]
    return text if text.isprintable() else text.translate(_ONE_LINE)


def line(*parts: str | Text | tuple[str, Style | str]) -> Text:
    """One line of styled pieces. No piece is read as markup or reaches the terminal as a control."""
    text = Text(end="")
    for part in parts:
        if isinstance(part, Text):
            text.append_text(part)
        elif isinstance(part, str):
            text.append(safe_line(part))
        else:
            text.append(safe_line(part[0]), part[1])
    return text


def fitted(text: Text, width: int) -> Text:
    """A copy that is exactly `width` cells wide."""
    if width <= 0:
        return Text()
    text = text.copy()
    text.truncate(width, overflow="ellipsis", pad=True)
    return text


def shorten_middle(words: str, width: int) -> str:
    """Shortened in the middle, since names and paths that start alike differ at the end."""
    words = safe_line(words)
    if cell_len(words) <= width:
        return words
    tail = set_cell_size(words[::-1], max(0, width - 1) // 2)[::-1].lstrip()
    return f"{set_cell_size(words, max(0, width - 1 - cell_len(tail)))}…{tail}"


def spread(left: Text, right: Text, width: int) -> Text:
    """`left` and `right` at the two ends of a line; `left` gives way."""
    return line(fitted(left, width - right.cell_len - 1), " ", right) if right else fitted(left, width)
