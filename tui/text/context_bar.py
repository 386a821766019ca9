"""What fills a request, as a stacked bar; and counts of tokens and dollars in a few cells."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from rich.style import Style
from rich.text import Text

from jamroom.tui.text.colours import Colours
from jamroom.tui.text.safe import line

UNKNOWN = "–"


def part_marks(colours: Colours) -> list[tuple[str, Style]]:
    """For the system prompt, tools, messages and results. Each has its own glyph, for terminals without colour."""
    return [("▆", colours.accent), ("▃", colours.dim), ("▅", colours.good), ("▄", colours.warn)]


def context_bar(sizes: Sequence[float], cells: int, colours: Colours) -> Text:
    total = sum(sizes) or 1
    edges = [0, *(round(cells * reached / total) for reached in accumulate(sizes))]
    stretches = zip(part_marks(colours), pairwise(edges), strict=True)
    return line(*((glyph * (end - start), style) for (glyph, style), (start, end) in stretches))


def count_or_dash(count: int | None) -> str:
    return UNKNOWN if count is None else f"{count:,}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return UNKNOWN
    return f"${cost:,.2f}" if cost >= 1 else f"${cost:.4f}" if cost >= 0.00005 else "<$0.0001"
