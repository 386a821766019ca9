"""The chat of the exported page. Every piece of users' text passes through `escape`."""

import re
from collections.abc import Iterator
from html import escape

from jamroom.engine.events import Floor, Mention, Message
from jamroom.engine.log.log import Log
from jamroom.engine.roster import Roster
from jamroom.engine.text.code import code_spans, fenced_blocks, without_code
from jamroom.engine.text.markers import STYLED
from jamroom.rooms.export.wording import labels

COLOURS = 12
FOLDED_AFTER_LINES = {"message": 14, "tool": 5, "note": 5}
LINE_CHARACTERS = 90

_SIGN = re.compile(STYLED + r"|(?P<bold>\*\*[^*@\0\n]{1,200}\*\*)")


def colour(who: str, roster: Roster) -> str:
    """The class that gives an agent the colour that it has on the screen."""
    return f"c{roster.seats[who] % COLOURS}" if who in roster.seats else "person"


def chat(log: Log) -> Iterator[tuple[int, str]]:
    roster, floor = log.head.roster, None
    noticed: dict[int, list[str]] = {}
    for found in log.findings:
        note = f'<p class="noticed"><b>◆ {escape(found.kind)}, from here.</b> {escape(found.detail)}</p>'
        noticed.setdefault(found.ticks[0], []).append(note)
    for event in log.between(0, log.ticks):
        if type(event) is Floor:
            floor = event
        elif type(event) is Message:
            had_floor = floor and (floor.tick, floor.agent) == (event.tick, event.author)
            why = f'<span class="why">{escape(floor.detail or floor.reason)}</span>' if floor and had_floor else ""
            yield event.tick, _bubble(event, roster, why, "".join(noticed.pop(event.tick, ())))
            floor = None  # what its tools printed needs no reason of its own
        elif caption := event.caption():
            yield event.tick, f'<p class="aside" data-tick="{event.tick}">{escape(caption)}</p>\n'


def _bubble(message: Message, roster: Roster, why: str, findings: str) -> str:
    lines = message.text.count("\n") + len(message.text) // LINE_CHARACTERS
    classes = f"{message.kind} {colour(message.author, roster)}{' failed' * message.failed}"
    classes += " long" * (lines > FOLDED_AFTER_LINES[message.kind])
    tags = "".join(f'<span class="tag">{escape(label)}</span>' for label in labels(message))
    return (
        f'<article id="m{message.seq}" class="{classes}" data-tick="{message.tick}">'
        f'<a class="tick" href="#tick={message.tick}">{message.tick}</a>'
        f"<header><b>{escape(message.author)}</b>{tags}{why}</header>"
        f'<div class="text" dir="auto">{_text(message, roster)}</div>{findings}</article>\n'
    )


def _text(message: Message, roster: Roster) -> str:
    text = message.text
    marks = sorted(_marks(message, roster)) if message.kind == "message" else []
    pieces, position = [], 0
    for start, end, tag, attributes in marks:
        if position <= start < end:
            pieces += [escape(text[position:start]), f"<{tag} {attributes}>{escape(text[start:end])}</{tag}>"]
            position = end
    return "".join([*pieces, escape(text[position:])])


def _marks(message: Message, roster: Roster) -> Iterator[tuple[int, int, str, str]]:
    blocks = set(fenced_blocks(message.text))
    for start, end in code_spans(message.text):
        yield start, end, "code", f'class="{"block" if (start, end) in blocks else "inline"}"'
    for span in message.spans:
        yield span.start, span.end, "span", f'class="{_mention_classes(span, roster)}"'
    for sign in _SIGN.finditer(without_code(message.text)):
        if sign["cited"]:
            yield *sign.span(), "a", f'class="cited" href="#m{int(sign["cited"])}"'
        else:
            yield *sign.span(), "span", f'class="{sign.lastgroup}"'


def _mention_classes(span: Mention, roster: Roster) -> str:
    if not span.target:
        return "mention lost"
    return f"mention {colour(span.target, roster)}{' quiet' * (not span.pings)}"
