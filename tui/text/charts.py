"""Bars and sparklines, drawn in characters."""

from collections.abc import Iterable

from rich.style import Style
from rich.text import Text

from jamroom.tui.text.colours import Colours
from jamroom.tui.text.safe import line

_LEVELS = "▁▂▃▄▅▆"  # short of a full cell, so that sparklines on neighbouring rows stay apart


def bar(share: float, width: int, style: Style, colours: Colours) -> Text:
    filled = round(min(1.0, max(0.0, share)) * width)
    return line(("━" * filled, style), ("╌" * (width - filled), colours.faint))


def sparkline(shares: Iterable[float | None]) -> str:
    """None is a gap."""
    return "".join(" " if s is None else _LEVELS[round(min(1.0, max(0.0, s)) * 5)] for s in shares)


def decimal(share: float) -> str:
    """Three cells: .58 or 1.0."""
    return "1.0" if share >= 0.995 else f"{share:.2f}"[1:]
