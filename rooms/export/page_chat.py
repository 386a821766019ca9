"""The rows of the exported page's chat, as data for its template."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, groupby

from markupsafe import Markup
from msgspec import Struct

from jamroom.engine.core.events import Event, Exchange, Floor, Heading, Message, Passed, StageOpened
from jamroom.engine.core.roster import Roster
from jamroom.engine.findings.finding import Finding
from jamroom.engine.log.log import Log
from jamroom.engine.text.mentions import Mention
from jamroom.engine.text.wording import excerpt
from jamroom.rooms.export.page_prompts import has_prompt
from jamroom.rooms.export.page_text import as_written, laid_out
from jamroom.rooms.export.wording import message_tags

COLOURS = 12
MOST_MENTIONS = 200


class CaptionRow(Struct, frozen=True):
    tick: int
    caption: str
    opens_a_stage: bool = False
    call: int | None = None  # its number among the calls that have a prompt


class MessageRow(Struct, frozen=True):
    message: Message
    colour: str
    labels: list[str]
    why: str
    written: Markup
    laid_out: Markup | None
    call: int | None
    findings: list[Finding]


class ChatRows:
    def __init__(self, log: Log) -> None:
        self.tick = 0  # how far the rows have been read, for the progress bar
        self._log = log
        self._call_numbers = count()
        self._findings: dict[int, list[Finding]] = defaultdict(list)
        for finding in log.findings:
            self._findings[finding.ticks[0]].append(finding)

    def __iter__(self) -> Iterator[MessageRow | CaptionRow]:
        for tick, events in groupby(self._log.between(0, self._log.ticks), lambda event: event.tick):
            self.tick = tick
            yield from self._rows_of_tick(list(events))

    def _rows_of_tick(self, events: list[Event]) -> Iterator[MessageRow | CaptionRow]:
        """A call's prompt button goes on the row that tells how it went, or else on a row of its own."""
        reasons: dict[str, str] = {}
        calls: dict[int, int] = {}  # by the index of the event that shows the button
        for index, event in enumerate(events):
            if type(event) is Floor:
                reasons = {event.agent: event.detail or event.reason}
            elif type(event) is Message:
                yield self._message_row(event, reasons.pop(event.author, ""), calls.get(index))
            elif caption := event.caption():
                yield CaptionRow(event.tick, caption, type(event) is StageOpened, calls.get(index))
            if type(event) is Exchange and has_prompt(event):
                if (outcome := _outcome_of(event, events, index)) is None:
                    yield CaptionRow(event.tick, _call_caption(event), call=next(self._call_numbers))
                else:
                    calls[outcome] = next(self._call_numbers)

    def _message_row(self, message: Message, why: str, call: int | None) -> MessageRow:
        roster = self._log.head.roster
        spans = [span for span in message.spans if span.start < span.end][:MOST_MENTIONS]
        # Reversed, because a name that appears twice pings only the first time.
        mentions = {message.text[span.start : span.end]: _mention_classes(span, roster) for span in reversed(spans)}
        tags = message_tags(message, self._log.chat_of(message.seq))
        return MessageRow(
            message, colour(message.author, roster), tags, why, as_written(message, mentions),
            laid_out(message, mentions), call, self._findings.pop(message.tick, []),
        )  # fmt: skip


def colour(who: str, roster: Roster) -> str:
    """The CSS class that gives an agent the colour that it has in the terminal."""
    return f"c{roster.seats[who] % COLOURS}" if who in roster.seats else "person"


def _outcome_of(call: Exchange, events: list[Event], index: int) -> int | None:
    """The index of the message, the pass or the recorder's caption that tells how a call went."""
    for later in range(index + 1, len(events)):
        match events[later]:
            case Exchange():
                break
            case Message(author=who) | Passed(agent=who) if who == call.seat and call.purpose == "turn":
                return later
            case Heading() if call.wire and not call.wire.said:
                return later
    return None


def _call_caption(call: Exchange) -> str:
    if call.error:
        return f"{call.seat}'s call failed: {excerpt(call.error, 200)}"
    if call.reply.strip():
        return f"{call.seat} answered: {excerpt(call.reply, 200)}"
    return f"{call.seat} replied with nothing"


def _mention_classes(span: Mention, roster: Roster) -> str:
    if not span.target:
        return "mention unknown"
    return f"mention {colour(span.target, roster)}{'' if span.pings else ' quiet'}"
