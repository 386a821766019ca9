"""The rows of the exported page's chat, as data for its template."""

import re
from collections.abc import Iterator

from msgspec import Struct

from jamroom.engine.events import Floor, Message
from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.log import Log
from jamroom.engine.roster import Roster
from jamroom.engine.text.code import code_spans, fenced_blocks, without_code
from jamroom.engine.text.markers import STYLED
from jamroom.engine.text.mentions import Mention
from jamroom.rooms.export.wording import labels

COLOURS = 12
FOLDED_AFTER_LINES = {"message": 14, "tool": 5, "note": 5}
LINE_CHARACTERS = 90

_SIGN = re.compile(STYLED + r"|(?P<bold>\*\*[^*@\0\n]{1,200}\*\*)")


def colour(who: str, roster: Roster) -> str:
    """The class that gives an agent the colour that it has on the screen."""
    return f"c{roster.seats[who] % COLOURS}" if who in roster.seats else "person"


class Caption(Struct, frozen=True):
    tick: int
    caption: str


class Piece(Struct, frozen=True):
    """A stretch of a message's text, and the element that sets it off."""

    text: str
    tag: str = ""
    classes: str = ""
    href: str = ""


class Bubble(Struct, frozen=True):
    tick: int
    seq: int
    author: str
    classes: str
    labels: list[str]
    why: str
    pieces: Iterator[Piece]
    findings: list[Finding]


class ChatRows:
    def __init__(self, log: Log) -> None:
        self._log = log
        self.tick = 0  # how far the rows have been read

    def __iter__(self) -> Iterator[Bubble | Caption]:
        log, roster, floor = self._log, self._log.head.roster, None
        beginning: dict[int, list[Finding]] = {}
        for found in log.findings:
            beginning.setdefault(found.ticks[0], []).append(found)
        for event in log.between(0, log.ticks):
            self.tick = tick = event.tick
            if type(event) is Floor:
                floor = event
            elif type(event) is Message:
                why = ""
                if floor and (floor.tick, floor.agent) == (tick, event.author):
                    why = floor.detail or floor.reason
                classes, pieces, findings = _classes(event, roster), _pieces(event, roster), beginning.pop(tick, [])
                yield Bubble(tick, event.seq, event.author, classes, labels(event), why, pieces, findings)
                floor = None  # what its tools printed needs no reason of its own
            elif caption := event.caption():
                yield Caption(tick, caption)


def _classes(message: Message, roster: Roster) -> str:
    classes = [message.kind, colour(message.author, roster)]
    if message.failed:
        classes.append("failed")
    if message.text.count("\n") + len(message.text) // LINE_CHARACTERS > FOLDED_AFTER_LINES[message.kind]:
        classes.append("long")
    return " ".join(classes)


def _pieces(message: Message, roster: Roster) -> Iterator[Piece]:
    text, position = message.text, 0
    marks = sorted(_marks(message, roster)) if message.kind == "message" else []
    for start, end, *element in marks:
        if position <= start < end:
            yield Piece(text[position:start])
            yield Piece(text[start:end], *element)
            position = end
    yield Piece(text[position:])


def _marks(message: Message, roster: Roster) -> Iterator[tuple[int, int, str, str, str]]:
    """Where each starts and ends, then its tag, classes and link."""
    blocks = set(fenced_blocks(message.text))
    for start, end in code_spans(message.text):
        yield start, end, "code", "block" if (start, end) in blocks else "inline", ""
    for span in message.spans:
        yield span.start, span.end, "span", _mention_classes(span, roster), ""
    for sign in _SIGN.finditer(without_code(message.text)):
        if sign["cited"]:
            yield *sign.span(), "a", "cited", f"#m{int(sign['cited'])}"
        else:
            yield *sign.span(), "span", sign.lastgroup or "", ""


def _mention_classes(span: Mention, roster: Roster) -> str:
    if not span.target:
        return "mention lost"
    return f"mention {colour(span.target, roster)}{' quiet' if not span.pings else ''}"
