"""How every figure is styled and turned into SVG."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure

CALM, HOT, MARK, DIM, BAND = "#2456c4", "#c0263a", "#945c00", "#5f6478", "#eceef5"
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # text stays text, in the reader's own fonts
    "svg.hashsalt": "jamroom",  # the same run gives the same file
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": DIM,
}


def svg_of(draw: Callable[[], Figure]) -> str:
    svg = io.StringIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # only the layout is measured in our fonts
        draw().savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()
