"""Bars, sparklines, numbers and times, each in a few cells."""

from collections.abc import Iterable
from datetime import UTC, datetime

from rich.style import Style
from rich.text import Text

from jamroom.engine.log.readings import GAUGES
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


DAY = 24 * 60 * 60


def figure(gauge: str, value: float) -> str:
    """Four cells at most, short of a billion tokens or a year."""
    unit = GAUGES[gauge].unit
    if unit == "share":
        return decimal(value)
    if unit == "seconds":
        return f"{value:.1f}s" if value < 9.95 else duration(value).split()[0]
    for scale, sign in ((10**6, "M"), (10**3, "k")):
        if value >= scale * 0.9995:
            return f"{value / scale:.1f}{sign}" if value < 9.95 * scale else f"{value / scale:.0f}{sign}"
    return f"{value:.0f}"


def shares(gauge: str, values: list[float | None]) -> list[float | None]:
    """The values from 0 to 1. A count is drawn against its own highest."""
    top = 1 if GAUGES[gauge].unit == "share" else max((value or 0 for value in values), default=0) or 1
    return [None if value is None else value / top for value in values]


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days}d {hours}h"
    if hours:
        return f"{hours}h {minutes}m"
    return f"{minutes}m {seconds}s" if minutes else f"{seconds}s"


def clock(time: float) -> str:
    """A time within the first day has no date."""
    try:
        return datetime.fromtimestamp(time, UTC).strftime("%H:%M:%S" if time < DAY else "%Y-%m-%d %H:%M:%S")
    except (OverflowError, ValueError, OSError):
        return "an unreadable time"
