"""The rows of the exported page's chat, as data for its template."""

from collections.abc import Iterator

from markupsafe import Markup
from msgspec import Struct

from jamroom.engine.core.events import Exchange, Floor, Message, StageOpened
from jamroom.engine.core.roster import Roster
from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.log import Log
from jamroom.engine.text.mentions import Mention
from jamroom.rooms.export.prose import as_written, laid_out
from jamroom.rooms.export.wording import labels

COLOURS = 12
MOST_MENTIONS = 200
FOLDED_AFTER_LINES = {"message": 14, "tool": 5, "note": 5}
LINE_CHARACTERS = 90


def colour(who: str, roster: Roster) -> str:
    """The class that gives an agent the colour that it has on the screen."""
    return f"c{roster.seats[who] % COLOURS}" if who in roster.seats else "person"


class Caption(Struct, frozen=True):
    tick: int
    caption: str
    opens_a_stage: bool


class Bubble(Struct, frozen=True):
    tick: int
    seq: int
    author: str
    classes: str
    labels: list[str]
    why: str
    written: Markup
    laid_out: Markup | None
    has_prompt: bool
    findings: list[Finding]


class ChatRows:
    def __init__(self, log: Log) -> None:
        self._log = log
        self.tick = 0  # how far the rows have been read

    def __iter__(self) -> Iterator[Bubble | Caption]:
        log, roster, floor = self._log, self._log.head.roster, None
        called: tuple[int, str] | None = None
        beginning: dict[int, list[Finding]] = {}
        for found in log.findings:
            beginning.setdefault(found.ticks[0], []).append(found)
        for event in log.between(0, log.ticks):
            self.tick = tick = event.tick
            if type(event) is Exchange and (event.wire or event.prompt):
                called = tick, event.seat
            if type(event) is Floor:
                floor = event
            elif type(event) is Message:
                why = ""
                if floor and (floor.tick, floor.agent) == (tick, event.author):
                    why = floor.detail or floor.reason
                # A name that is said twice pings the first time, and is coloured by that.
                spans = [span for span in event.spans if span.start < span.end][:MOST_MENTIONS]
                mentions = {event.text[s.start : s.end]: _mention_classes(s, roster) for s in reversed(spans)}
                yield Bubble(
                    tick, event.seq, event.author, _classes(event, roster), labels(event), why,
                    as_written(event, mentions), laid_out(event, mentions), called == (tick, event.author),
                    beginning.pop(tick, []),
                )  # fmt: skip
                floor = called = None  # what its tools printed needs no reason of its own
            elif caption := event.caption():
                yield Caption(tick, caption, type(event) is StageOpened)


def _classes(message: Message, roster: Roster) -> str:
    classes = [message.kind, colour(message.author, roster)]
    if message.failed:
        classes.append("failed")
    if (
        message.text.count("\n")
        + (message.kind == "tool") * message.text.count("\\n")
        + len(message.text) // LINE_CHARACTERS
        > FOLDED_AFTER_LINES[message.kind]
    ):
        classes.append("long")
    return " ".join(classes)


def _mention_classes(span: Mention, roster: Roster) -> str:
    if not span.target:
        return "mention lost"
    return f"mention {colour(span.target, roster)}{' quiet' if not span.pings else ''}"
