"""Detects a file's format from its content, and starts a log for it."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.log.header import OUR_FORMAT
from jamroom.engine.log.log import Log
from jamroom.rooms.importers.guesses import describe_unsupported, guess_warning
from jamroom.rooms.importers.importer import HEAD_BYTES, Importer, LineReader, Sample
from jamroom.rooms.importers.records import Damaged, Entry, Record
from jamroom.rooms.importers.registry import IMPORTERS
from jamroom.rooms.importers.transcriber import ImportedRoster
from jamroom.rooms.io.files import is_binary, reading
from jamroom.rooms.io.jsontext import as_list, parse_json
from jamroom.rooms.transcript.codec import ENCODER, decode_header, is_header
from jamroom.rooms.transcript.notebook import is_notebook, read_notebook
from jamroom.rooms.transcript.page_decoders import ForeignPageDecoder, NativePageDecoder
from jamroom.rooms.transcript.paged import LONGEST_LINE, FilePages
from jamroom.rooms.transcript.storage import Storage
from jamroom.rooms.transcript.whole import WholeFileImport

PROBED_LINES = 20
_NOT_LINES = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:\[|\{[ \t\r]*+\n|\{[^\r\n]*+\r++[^\n])")
_OURS = re.compile(rb'"format"\s*:\s*"jamroom"')


class OpenedFile(NamedTuple):
    log: Log
    damage: list[Damaged]
    notices: Callable[[], list[str]]  # they may grow as pages are read


class PagedFile(NamedTuple):
    """JSON Lines, with its pages still to be read."""

    pages: FilePages
    notices: Callable[[], list[str]] = list
    importer: Importer | None = None  # None for our own


def start_log(sample: Sample, format: str | None, chat: int | None = None) -> OpenedFile:
    found = detect(sample, format)
    if isinstance(found, PagedFile):
        if chat is None or (found.importer is None and found.pages.lines.header.has_requests):
            return OpenedFile(Log(found.pages.lines.header, found.pages), found.pages.damage, found.notices)
        if found.importer is None:
            raise BadInput("a chat can be chosen only in a recording or in another framework's file.")
        found = WholeFileImport(sample, found.importer)
    notices = found.notices
    if chat and len(found.chats) == 1 and (run := found.log()).header.has_requests:  # it may serve several people
        from jamroom.rooms.transcript.recordings import as_requested

        return OpenedFile(as_requested(run, chat, ()), found.damage, lambda: notices)
    return OpenedFile(found.log(chat), found.damage, lambda: notices)


def detect(sample: Sample, format: str | None) -> PagedFile | WholeFileImport:
    if format is not None and format not in (OUR_FORMAT, *IMPORTERS):
        raise unknown("format", format, (OUR_FORMAT, *IMPORTERS))
    if sample.path.stat().st_size > limits.DOCUMENT_BYTES and _is_one_document(sample):
        sample.check_size()
    if format in (None, OUR_FORMAT) and (pages := _reformatted_pages(sample)):
        return PagedFile(pages)
    probed = _first_records(sample)
    if probed and is_header(probed[0][0]) and format in (None, OUR_FORMAT):
        record, offset, line = probed[0]
        return PagedFile(FilePages(Storage(sample.path), NativePageDecoder(decode_header(record)), offset, line))
    records = [record for record, _, _ in probed]
    if format == OUR_FORMAT or (format is None and _is_headerless_transcript(sample, records)):
        advice = " To read only its messages, give --format messages." if records else ""
        raise BadInput(f"it has no whole jamroom header on its first line, so its room is unknown.{advice}")
    candidates = list(IMPORTERS.values()) if format is None else [IMPORTERS[format]]
    for importer in candidates:
        if importer.is_added and (format or importer.recognises(sample)):
            return WholeFileImport(sample, importer)
    candidates = [importer for importer in candidates if not importer.is_added]
    if not sample.is_database and is_binary(sample.head) and (description := describe_unsupported(sample)):
        raise BadInput(f"this is a binary file, not text. {description}")
    if is_notebook(sample):
        return read_notebook(sample, candidates)
    if format is None and not sample.is_database and describe_unsupported(sample):
        candidates = [importer for importer in candidates if not importer.generic]  # they would misread it
    ends = records + _last_record(sample, probed[-1][1]) if probed else []
    for importer in candidates if probed else ():
        if importer.matches and any(map(importer.matches, ends)):
            return WholeFileImport(sample, importer)
        if (lines := importer.lines) and lines.recognises(ends):
            # JSON Lines has no size limit, even if that means showing a message that it repeats.
            if not lines.pages_are_independent(ends) and sample.path.stat().st_size <= limits.DOCUMENT_BYTES:
                return WholeFileImport(sample, importer)
            return _foreign_pages(sample, importer, lines, ends)
    for importer in candidates:
        if format or importer.recognises(sample):
            return WholeFileImport(sample, importer)
    raise _refusal(sample)


def _is_one_document(sample: Sample) -> bool:
    """Decided without loading the file."""
    if re.match(rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*[\[{]|\{[ \t\r]*\n)", sample.head):
        return True
    with reading(sample.path) as file:
        pieces = (file.read(limits.MEGABYTE) for _ in range(LONGEST_LINE // limits.MEGABYTE))
        return not is_binary(sample.head) and not any(b"\n" in piece for piece in pieces)


def _foreign_pages(sample: Sample, importer: Importer, lines: LineReader, ends: list[dict[str, Any]]) -> PagedFile:
    roster = ImportedRoster(Path(sample.name).stem, importer)
    entries: list[Entry] = []
    for record in ends:
        with suppress(ValueError):  # a line that holds no message is named when its page is read
            entries += lines.read(record)
    # Only a few lines are checked, so a lone speaker is no reason to warn.
    unread = [entry for entry in entries if type(entry) is Record] if importer.generic else []
    warning = guess_warning(sample, unread, False) if any(record.raw for record in unread) else ""
    pages = FilePages(Storage(sample.path), ForeignPageDecoder(lines, roster))
    return PagedFile(pages, lambda: [warning, *roster.notices] if warning else roster.notices, importer)


def _is_headerless_transcript(sample: Sample, records: list[dict[str, Any]]) -> bool:
    events = (record for record in records if "tick" in record and record.get("type") in ("message", "floor"))
    return sample.head.startswith(b'{"format":"jamroom"') or any("seq" in each or "agent" in each for each in events)


def _first_records(sample: Sample) -> list[tuple[dict[str, Any], int, int]]:
    """If the file looks like JSON Lines, its first objects, each with the offset and line number of its end."""
    records: list[tuple[dict[str, Any], int, int]] = []
    others = 0
    opens_with_one = sample.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    with reading(sample.path) as file:
        for number in range(1, HEAD_BYTES):
            line = file.readline(LONGEST_LINE)
            if len(line) in (0, LONGEST_LINE) or len(records) >= PROBED_LINES or others > len(records) + 2:
                break
            if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
                continue
            if line in (b"[", b"{") or line.startswith(b"[{"):
                return records  # one document, spread over lines
            if (record := _object_in(line, strictly=opens_with_one)) is not None:
                records.append((record, file.tell(), number))
            else:
                others += 1
    # A console log of agents that speak JSON has as many such lines as others, but does not start with one.
    starts_with_one = bool(records) and opens_with_one
    return records if len(records) + starts_with_one > others or (records and is_header(records[0][0])) else []


def _last_record(sample: Sample, after: int) -> list[dict[str, Any]]:
    with reading(sample.path) as file:
        for length in (HEAD_BYTES, limits.MESSAGE_BYTES):
            file.seek(max(after, sample.path.stat().st_size - length))
            _, newline, line = file.read(length).rstrip().rpartition(b"\n")
            if newline:
                break
    return [] if (record := _object_in(line)) is None else [record]


def _object_in(line: bytes, strictly: bool = True) -> dict[str, Any] | None:
    try:
        return parse_json(line) if line.startswith(b"{") else None
    except ValueError as error:
        if strictly and isinstance(error, limits.OverLimit):
            raise
        return None


def _refusal(sample: Sample) -> BadInput:
    if sample.over_limit:
        return sample.over_limit
    if "[[agents]]" in sample.opening:
        return BadInput("this is a room file, not a transcript. Play it with jamroom watch or jamroom run.")
    if description := describe_unsupported(sample):
        return BadInput(f"its format is not one that jamroom knows. {description}")
    known = f"The known formats are: {', '.join((OUR_FORMAT, *IMPORTERS))}."
    if sample.holds_values and (faults := sample.damage):
        return BadInput(f"line {faults[0].line} is damaged: {faults[0].cause}. {known}")
    if sample.name.lower().endswith((".csv", ".tsv")):
        return BadInput(f"no header row names a speaker column and a text column, such as speaker,text. {known}")
    return BadInput(f"its format is not one that jamroom knows. {known}")


def _reformatted_pages(sample: Sample) -> FilePages | None:
    """Our own transcript after a tool such as jq made it an array or indented it. None for any other file."""
    if not (_NOT_LINES.match(sample.head) and _OURS.search(sample.head, 0, 4096)):
        return None
    values = [each for value in sample.values for each in as_list(value)]
    if not (values and is_header(values[0])):
        return None
    lines = ENCODER.encode_lines([value for value in values[1:] if type(value) is not Damaged])
    pages = FilePages(Storage(lines), NativePageDecoder(decode_header(values[0])), line=1)
    pages.damage += sample.damage
    return pages
