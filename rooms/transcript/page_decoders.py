"""Decoding a page of JSON Lines, ours or another framework's."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core import limits
from jamroom.engine.core.events import (
    Event,
    Message,
    MessagesDelivered,
    MessagesHidden,
    MessagesWithheld,
    SpecChanged,
    StageOpened,
)
from jamroom.engine.log.header import Header
from jamroom.engine.stages.kinds import spec_from
from jamroom.rooms.importers.attribution import AttributionState, attribute
from jamroom.rooms.importers.importer import LineReader
from jamroom.rooms.importers.records import UNNAMED, Caption, ChatEntry, ChatStart, Damaged, Record, SourceStop
from jamroom.rooms.importers.transcriber import ImportedRoster, transcribe
from jamroom.rooms.io.jsontext import parse_json
from jamroom.rooms.transcript.codec import EventDecoder

MAX_TICK_JUMP = 1_000_000  # ticks between neighbouring events; more can only be damage
MAX_PLACEHOLDERS, LOST = 10_000, "(a lost message)"

_LAST_TICK = re.compile(rb'"tick": ?(\d{1,15})')
_MESSAGE = re.compile(rb'"type": ?"message"')

Parsed = TypeVar("Parsed")


class DecoderState(Struct, frozen=True):
    """All that decoding a page needs to know of the pages before it."""

    seq: int = 0
    tick: int = 0
    line: int = 0
    lost: int = 0  # messages lost to damage so far
    pending: AttributionState = AttributionState()
    chats: int = 0
    is_line_by_line: bool = False  # each line of the page before held one message, so its place gives its number


class PageDecoder(ABC, Generic[Parsed]):
    header: Header  # with the speakers that have been found so far

    @abstractmethod
    def estimate(self, page: bytes, start: DecoderState) -> DecoderState:
        """Where the page ends if nothing in it is damaged, found without decoding it."""

    @abstractmethod
    def parse(self, page: bytes, start: DecoderState, damage: list[Damaged]) -> tuple[Parsed, DecoderState]:
        """What the page holds, and where it really ends. Notes its damage."""

    @abstractmethod
    def add_speakers(self, parsed: Parsed) -> None:
        """Adds the page's speakers to the header. Called once for each page, in order."""

    @abstractmethod
    def events(self, parsed: Parsed, start: DecoderState) -> list[Event]: ...

    @abstractmethod
    def texts(self, lines: dict[int, bytes], start: DecoderState, end: DecoderState) -> list[tuple[int, str]] | None:
        """The numbers and texts on these lines of an undamaged page, or None if that takes the whole page."""


def _numbered(page: bytes, start: DecoderState) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(page.split(b"\n"), start.line + 1):
        if line := _trimmed(line):
            yield number, line


def _trimmed(line: bytes) -> bytes:
    """A Markdown fence is left by copying from a web page, and counts as a blank line."""
    line = line.strip(b" \t\r\n\0").removeprefix(b"\xef\xbb\xbf")
    return b"" if line.startswith(b"```") else line


class NativePageDecoder(PageDecoder[list[Event]]):
    def __init__(self, header: Header) -> None:
        self.header = header
        self._decoder = EventDecoder(header.room)

    def estimate(self, page: bytes, start: DecoderState) -> DecoderState:
        tick = _LAST_TICK.match(page, max(0, page.rfind(b'"tick":')))
        last_tick = max(start.tick, int(tick[1])) if tick else start.tick
        return DecoderState(start.seq + len(_MESSAGE.findall(page)), last_tick)

    def add_speakers(self, parsed: list[Event]) -> None:
        """Our header names everyone."""

    def events(self, parsed: list[Event], start: DecoderState) -> list[Event]:
        return parsed

    def texts(self, lines: dict[int, bytes], start: DecoderState, end: DecoderState) -> list[tuple[int, str]] | None:
        events = None if start.lost or end.lost else self._decoder.decode_all(filter(None, lines.values()))
        return None if events is None else [(event.seq, event.text) for event in events if type(event) is Message]

    def parse(self, page: bytes, start: DecoderState, damage: list[Damaged]) -> tuple[list[Event], DecoderState]:
        events: list[Event] = []
        seq, tick, lost = start.seq, start.tick, start.lost
        # An undamaged page is decoded in one fast pass.
        whole = self._decoder.decode_all(page.removesuffix(b"\n").split(b"\n"))
        for number, line in enumerate(whole, start.line + 1) if whole else _numbered(page, start):
            try:
                event = self._decoder.decode(line, tick) if isinstance(line, bytes) else line
                if not 0 <= event.tick - tick <= MAX_TICK_JUMP:
                    raise ValueError(f"tick {event.tick} cannot follow tick {tick}")
                if type(event) is not Message:
                    self._check(event)
            except (ValueError, RecursionError) as error:
                damage.append(Damaged(number, _cause(error)))
                continue
            tick = event.tick
            # Messages are numbered without gaps, so after a lost one the later numbers move up.
            if type(event) is Message:
                limits.check_message(event.text)
                if seq < event.seq <= seq + MAX_PLACEHOLDERS and self.header.has_requests:
                    # A recorded call lists its messages by number, so the numbers must not move.
                    events += [Message(tick, each, UNNAMED, LOST, kind="note") for each in range(seq, event.seq)]
                    missing = "a message is" if event.seq == seq + 1 else f"{event.seq - seq:,} messages are"
                    damage.append(Damaged(number, f"{missing} missing", is_gap=True))
                    seq = event.seq
                lost = event.seq - seq
                event = replace(event, seq=seq) if lost else event
                seq += 1
            elif lost and type(event) is MessagesHidden:
                event = replace(event, since=max(0, event.since - lost))
            elif lost and isinstance(event, MessagesDelivered | MessagesWithheld):
                damage.append(Damaged(number, "it names messages by number, and an earlier one is lost"))
                continue
            events.append(event)
        return events, DecoderState(seq, tick, start.line + page.count(b"\n"), lost)

    def _check(self, event: Event) -> None:
        if type(event) is SpecChanged and spec_from(event.room).outline != self.header.room.outline:
            raise ValueError("a fork cannot change the protocol")
        if type(event) is StageOpened and not 0 < event.number < len(self.header.room.programme):
            raise ValueError(f"the room has no stage {event.number + 1} to open")


class ForeignPageDecoder(PageDecoder[list[ChatEntry]]):
    def __init__(self, reader: LineReader, roster: ImportedRoster) -> None:
        self._reader = reader
        self._roster = roster
        self.header = roster.header

    def estimate(self, page: bytes, start: DecoderState) -> DecoderState:
        seq = start.seq + (b"\n" + page).count(b"\n{")
        return DecoderState(seq, max(0, seq - 1))

    def add_speakers(self, parsed: list[ChatEntry]) -> None:
        for entry in parsed:
            if type(entry) is Record:
                self._roster.add(entry)
        self.header = self._roster.header

    def events(self, parsed: list[ChatEntry], start: DecoderState) -> list[Event]:
        return list(transcribe(parsed, start.seq, self._roster.roster))

    def texts(self, lines: dict[int, bytes], start: DecoderState, end: DecoderState) -> list[tuple[int, str]] | None:
        if not end.is_line_by_line:
            return None
        read = ((at, self._reader.read(parse_json(_trimmed(line)))) for at, line in lines.items() if line)
        return [(start.seq + at, entry.text) for at, entries in read for entry in entries if type(entry) is Record]

    def parse(self, page: bytes, start: DecoderState, damage: list[Damaged]) -> tuple[list[ChatEntry], DecoderState]:
        entries: list[ChatEntry] = []
        seq, pending, chats = start.seq, start.pending, start.chats
        lines_of_one, breaks = 0, page.count(b"\n")
        for number, line in _numbered(page, start):
            try:
                record = parse_json(line)
                if type(record) is not dict:
                    raise ValueError("it is not a JSON object")
                found = list(self._reader.read(record))
            except limits.OverLimit:
                raise
            except ValueError as error:
                damage.append(Damaged(number, _cause(error)))
                continue
            before = seq
            for entry in found:
                if isinstance(entry, Record):
                    entry, pending = attribute(entry, pending)
                    entries.append(entry)
                    seq += 1
                elif isinstance(entry, Damaged):
                    damage.append(replace(entry, line=number))
                elif isinstance(entry, ChatStart):
                    pending, chats = AttributionState(), chats + 1
                    entries.append(replace(entry, number=chats))
                elif isinstance(entry, Caption | SourceStop):
                    entries.append(entry)
            lines_of_one += seq == before + 1
        is_line_by_line = lines_of_one == breaks + (not page.endswith(b"\n"))
        return entries, DecoderState(seq, max(0, seq - 1), start.line + breaks, 0, pending, chats, is_line_by_line)


def _cause(error: Exception) -> str:
    malformed = type(error) is msgspec.DecodeError or hasattr(error, "lineno")
    return "it is not valid JSON" if malformed else str(error)[:200]
