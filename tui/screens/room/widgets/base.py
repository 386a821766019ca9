"""The base of every part of the room screen: lines of text drawn from a scene, on the Line API."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from jamroom.tui.session.scene import Scene
from jamroom.tui.text.safe import line, safe_line


class Clicked(Message):
    """A click on text that `clickable` marked."""

    def __init__(self, target: str, value: str | int | None) -> None:
        super().__init__()
        self.target = target
        self.value = value


CLICK_TARGETS = ("lane", "cited", "viewer", "desk", "chat", "thread", "finding", "tick", "command", "gauge", "fact")


def clickable(text: Text, target: str, value: str | int | None) -> Text:
    text.stylize(Style(meta={target: value}))
    return text


class SceneWidget(Widget):
    ALLOW_SELECT = False
    terms: ClassVar[Mapping[str, str]] = {}  # what its words and marks mean, for the help
    needs_state: ClassVar[bool] = True  # so it only says "reading…" until a long file is loaded up to the tick

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.scene: Scene | None = None
        self._drawn: dict[Size, list[Text]] = {}
        self._titles = ("", "")
        self._area = Size(0, 0)
        self._base: Style | None = None
        self._measured: tuple[int, int] | None = None
        self.lines_left = 0  # for a box in the side column: how many lines fit below the boxes above it

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        """The lines to show. `height` is 0 when the widget is being asked how tall it would like to be."""
        raise NotImplementedError

    def titles(self, scene: Scene) -> tuple[str, str]:
        """For the top and bottom borders."""
        return "", ""

    def wanted(self, scene: Scene) -> bool:
        return True

    def _must_wait(self, scene: Scene) -> bool:
        return self.needs_state and not scene.is_loaded

    def show(self, scene: Scene) -> None:
        self.scene, painted = scene, self._drawn.get(self._area)
        self._drawn.clear()
        wanted = self.wanted(scene)
        if wanted == self.has_class("-unwanted"):
            self.set_class(not wanted, "-unwanted")
        if wanted:
            if (titles := ("", "") if self._must_wait(scene) else self.titles(scene)) != self._titles:
                self._titles = titles
                self.border_title, self.border_subtitle = (Content(safe_line(title)) for title in titles)
            resized = self._measured and self._measured[1] != len(self._lines(Size(self._measured[0], 0)))
            if resized or painted is None:
                self.refresh(layout=bool(resized))
            elif rows := self.rows_to_paint(painted, self._area):
                self.refresh(*(Region(0, row, self._area.width, 1) for row in rows))

    def rows_to_paint(self, painted: list[Text], size: Size) -> Sequence[int]:
        """Painting a line costs more than drawing it, and on most ticks few of them change."""
        pairs = zip_longest(painted[: size.height], self._lines(size)[: size.height], fillvalue=Text())
        return [row for row, (old, new) in enumerate(pairs) if old != new or old.style != new.style]

    def _lines(self, size: Size) -> list[Text]:
        if size not in self._drawn and 0 < size.height == len(wished := self._drawn.get(Size(size.width, 0), [])):
            self._drawn[size] = wished  # it was given the height that it asked for
        if self.scene and self._must_wait(self.scene):
            self._drawn[size] = [line((" reading…", self.scene.colours.dim))]
        elif size not in self._drawn:
            # Textual may measure a widget before it hides it, when the scene is already that of another stage.
            scene = self.scene
            self._drawn[size] = self.draw(scene, *size) if scene and size.width > 0 and self.wanted(scene) else []
        return self._drawn[size]

    def lines_wanted(self, width: int) -> int:
        return len(self._lines(Size(width, 0))) if self.scene and self.wanted(self.scene) else 0

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._measured = width, len(self._lines(Size(width, 0)))
        return self._measured[1]

    def render_lines(self, crop: Region) -> list[Strip]:
        # Too slow to work out for every line; and the style is not needed at all where Textual has every line cached.
        self._area, self._base = self.size, None
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if self._base is None:
            self._base = self.rich_style
        size, base = self._area, self._base
        lines = self._lines(size)
        if y >= len(lines):
            return Strip.blank(size.width, base)
        text = lines[y]
        fill = base + text.style if isinstance(text.style, Style) else base
        # A strip is costly to make, so this one is made last and once.
        segments = [Segment(words, fill + style) for words, style, _ in text.render(self.app.console)]
        return Strip(Segment.adjust_line_length(segments, size.width, fill), size.width)

    def on_click(self, event: events.Click) -> None:
        for target in CLICK_TARGETS:
            if target in event.style.meta:
                event.stop()
                self.post_message(Clicked(target, event.style.meta[target]))
                return


def around(lines: list[Text], focus: int, height: int, style: Style) -> list[Text]:
    """As many lines as fit, with `focus` among them and a count of the rest."""
    if height <= 0 or len(lines) <= height:
        return lines
    room = max(1, height - 1)
    first = min(focus // room * room, len(lines) - room)
    sides = {"above": first, "below": len(lines) - room - first}
    rest = (
        ", ".join(f"{count:,} {side}" for side, count in sides.items() if count)
        if first
        else f"{sides['below']:,} more"
    )
    return [*lines[first : first + room], line((f"… {rest}", style))]


def padded(lines: list[Text], height: int) -> list[Text]:
    """A panel that keeps room for what is to come does not push the boxes below it about."""
    return lines + [Text()] * (height - len(lines))
