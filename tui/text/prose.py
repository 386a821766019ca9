"""A message as styled text, for the screen and for printing."""

import re
from collections.abc import Callable

from rich.console import Console
from rich.style import Style
from rich.text import Text

from jamroom.engine.core.events import GENERAL, Message
from jamroom.engine.core.roster import Roster
from jamroom.engine.text.code import fenced_blocks, without_code
from jamroom.engine.text.markers import STYLED
from jamroom.engine.text.mentions import EVERYONE, Mention
from jamroom.tui.text.colours import BOLD, ITALIC, REVERSE, UNDERLINE, Colours
from jamroom.tui.text.safe import line, safe

STYLED_CHARACTERS = 20_000

LazyLine = Callable[[], Text]  # it is made only when it is shown

_SIGNS = re.compile(
    STYLED + r"|(?P<bold>\*\*[^*\n]{1,200}\*\*|^#{1,4} .*)|(?P<code>\0+)",
    re.MULTILINE,
)
_WRAPPER = Console(width=80, legacy_windows=False, color_system=None)


def body(
    message: Message, roster: Roster, colours: Colours, viewer: str | None = None, most: int | None = None
) -> Text:
    """The text of a message, or its first `most` characters."""
    shown = safe(message.text[:most])
    text = Text(shown, end="")
    if message.kind != "message":
        text.stylize(colours.dim + ITALIC if message.kind == "note" else colours.dim)
        return text
    styled = shown[:STYLED_CHARACTERS]
    for sign in _SIGNS.finditer(without_code(styled)):
        if sign["cited"]:
            style = colours.accent + UNDERLINE + Style(meta={"cited": int(sign["cited"])})
        else:
            styles = {
                "marker": colours.warn + BOLD if sign[0][0] == "!" else colours.dim,
                "topic": colours.accent + BOLD,
                "bold": BOLD,
                "code": colours.code,
            }
            style = styles[sign.lastgroup or ""]
        text.stylize(style, *sign.span())
    for start, end in fenced_blocks(styled):
        _highlight(text, start, end, colours)
    for span in message.spans:
        if span.start < span.end and span.start < len(shown):
            text.stylize(_mention_style(span, roster, colours, viewer), span.start, span.end)
    return text


def _mention_style(span: Mention, roster: Roster, colours: Colours, viewer: str | None) -> Style:
    if not span.target:
        return colours.bad + ITALIC + UNDERLINE
    colour = colours.voice(span.target, roster) if span.target in roster.names else colours.accent
    if not span.pings:
        return colour + ITALIC
    return colour + BOLD + REVERSE if viewer and span.target in (viewer, EVERYONE) else colour + BOLD


def _highlight(text: Text, start: int, end: int, colours: Colours) -> None:
    from rich.syntax import Syntax  # Pygments is slow to import, and most rooms hold no code

    fence, _, code = text.plain[start:end].partition("\n")
    first = start + len(fence) + 1
    if language := fence.strip("`~ \t"):
        syntax = Syntax("", language, theme=colours.syntax, background_color="default", tab_size=0)
        for span in syntax.highlight(code).spans:
            if isinstance(span.style, Style) and span.style.color:
                text.stylize(Style(color=span.style.color), first + span.start, min(end, first + span.end))
    text.stylize(colours.faint, start, first)
    if (closing := code.rpartition("\n")[2]).strip().startswith(("```", "~~~")):
        text.stylize(colours.faint, end - len(closing), end)


def tags(message: Message, roster: Roster, colours: Colours, with_desk: bool = True, chat: int | None = None) -> Text:
    """What sets a message apart: its chat, its desk, who alone may read it, its kind and its addressee."""
    parts = [line((f"chat {chat:,}", colours.accent + ITALIC))] if chat else []
    if with_desk and message.desk != GENERAL:
        parts.append(line((f"#{message.desk}", colours.accent + ITALIC)))
    if message.to:
        parts.append(line((message.privacy, colours.warn + ITALIC)))
    if message.kind != "message":
        parts.append(line((message.kind_in_words, (colours.bad if message.failed else colours.dim) + ITALIC)))
    if message.cut:
        parts.append(line((message.cut_in_words, colours.bad + ITALIC)))
    for span in message.spans:
        if span.start == span.end:
            parts.append(line(("→ ", colours.dim), colours.name(span.target, roster)))
    return line(*(piece for part in parts for piece in (part, (" · ", colours.faint))))


def wrapped(text: Text, width: int, most: int | None = None) -> list[Text]:
    """Lines no wider than `width`, stopping soon after `most`. Each keeps its indent, so code keeps its shape."""
    width = max(2, width)
    lines: list[Text] = []
    for paragraph in text.split("\n", allow_blank=True):
        paragraph.expand_tabs(4)
        if paragraph.cell_len <= width:
            lines.append(paragraph)
        else:
            lines += paragraph.wrap(_WRAPPER, width, overflow="fold")
        if most is not None and len(lines) > most:
            break
    return lines


def hanging(head: Text, text: Text, width: int, most: int | None = None) -> list[Text]:
    """`text` wrapped beside `head`, with later lines indented to match. An ellipsis shows a cut after `most`."""
    width -= head.cell_len
    lines = wrapped(text, width, most)
    if most is not None and len(lines) > most:
        lines = lines[:most]
        for last in lines[-1:]:
            last.rstrip()
            last.truncate(max(1, width - 1))
            last.append("…", last.spans[-1].style if last.spans else None)
    return [line(head if number == 0 else " " * head.cell_len, part) for number, part in enumerate(lines)]


def hidden_line(hidden: dict[str, int]) -> str:
    if len(hidden) == 1:
        return "{1:,} hidden: {0}".format(*next(iter(hidden.items())))
    return f"{sum(hidden.values()):,} hidden: {', '.join(f'{n:,} {cause}' for cause, n in hidden.items())}"
