"""An SVG canvas and its axes, shared by the gauge plot and the figures of a bench."""

from collections.abc import Iterable, Sequence
from math import ceil, floor, log10
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

from msgspec import Struct

from jamroom.engine.text.wording import excerpt

BLUE, RED, AMBER, INK, GREY, PALE = "#2456c4", "#c0263a", "#945c00", "#22252f", "#5f6478", "#eceef5"
FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
FONT_SIZE = 12
MARGIN = 20

Point = tuple[float, float]


class Scale(Struct, frozen=True):
    """Maps the values from `low` to `high` onto the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return self.start + (self.end - self.start) * (value - self.low) / ((self.high - self.low) or 1)

    def ticks(self, most: int = 6, whole: bool = False) -> dict[float, str]:
        """Round values in the range, each with its label."""
        rough = max((self.high - self.low) / most, whole) or 1
        power = 10.0 ** floor(log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        digits = max(0, -floor(log10(step)))
        values = (n * step for n in range(ceil(self.low / step - 1e-9), floor(self.high / step + 1e-9) + 1))
        return {value: f"{value:,.{digits}f}".replace("-", "−") for value in values}


def label(text: str, longest: int = 48) -> str:
    """Shortened, and without the characters that XML cannot hold."""
    return "".join(character if character.isprintable() else "\ufffd" for character in excerpt(text, longest))


def text_width(texts: Iterable[str], size: float = FONT_SIZE) -> float:
    """A generous estimate for the widest, since the reader's own font draws them."""
    return size * max((sum(1 if east_asian_width(c) in "WF" else 0.62 for c in text) for text in texts), default=0)


class Canvas:
    """Keyword arguments become SVG attributes, as `stroke_width` becomes `stroke-width`."""

    def __init__(self, title: str, subtitle: str) -> None:
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
        self._root.attrib |= {"font-family": FONT, "font-size": str(FONT_SIZE), "fill": INK}
        title, subtitle = label(title, 80), label(subtitle, 130)
        self._least_width = max(text_width([title], 17), text_width([subtitle])) + 2 * MARGIN
        self.add("title").text = title
        self.add("rect", width="100%", height="100%", fill="white")
        self.text(MARGIN, 26, title, font_size=16, font_weight=600)
        self.text(MARGIN, 47, subtitle, fill=GREY)

    def add(self, tag: str, **attributes: float | str) -> Element:
        written = {
            name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 2):g}"
            for name, value in attributes.items()
        }
        element = SubElement(self._root, tag, written)
        element.tail = "\n"
        return element

    def text(self, x: float, y: float, text: str, anchor: str = "start", **style: float | str) -> None:
        """`y` is the middle of the line."""
        self.add("text", x=x, y=y, dy=".35em", text_anchor=anchor, **style).text = text

    def line(self, points: Sequence[Point], stroke: str, fill: str = "none", **style: float | str) -> None:
        joined = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self.add("polyline", points=joined, stroke=stroke, fill=fill, stroke_linejoin="round", **style)

    def error_bar(self, start: Point, end: Point, colour: str) -> None:
        self.line([start, end], colour, stroke_width=1.3)
        dx, dy = (0, 3.5) if start[1] == end[1] else (3.5, 0)
        for x, y in (start, end) if start != end else ():
            self.line([(x - dx, y - dy), (x + dx, y + dy)], colour, stroke_width=1.3)

    def x_axis(self, x: Scale, y: float, ticks: dict[float, str], title: str, grid_from: float | None = None) -> None:
        for value, text in ticks.items():
            if grid_from is not None:
                self.line([(x(value), grid_from), (x(value), y)], PALE)
            self.line([(x(value), y), (x(value), y + 4)], GREY)
            self.text(x(value), y + 15, text, "middle", fill=GREY, font_size=11)
        self.line([(x.start, y), (x.end, y)], GREY)
        self.text((x.start + x.end) / 2, y + 36, title, "middle")

    def y_axis(self, x: Scale, y: Scale, ticks: dict[float, str]) -> None:
        for value, text in ticks.items():
            self.line([(x.start, y(value)), (x.end, y(value))], GREY, stroke_opacity=0.16)
            self.text(x.start - 8, y(value), text, "end", fill=GREY, font_size=11)

    def svg(self, width: float, height: float) -> str:
        width, height = ceil(max(width, self._least_width)), ceil(height)
        self._root.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
        return tostring(self._root, "unicode") + "\n"
