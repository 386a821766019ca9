"""Telling a file's format from its content, and starting a log on it."""

from pathlib import Path
from typing import Any

from jamroom.engine import limits
from jamroom.engine.errors import BadInput, unknown
from jamroom.engine.log.log import Log
from jamroom.rooms.files import reading
from jamroom.rooms.importers.importer import HEAD_BYTES, Importer, Sample
from jamroom.rooms.importers.records import Damaged, Kept, Record
from jamroom.rooms.importers.registry import IMPORTERS
from jamroom.rooms.importers.transcriber import Callers, Cast, credited, transcribe
from jamroom.rooms.jsontext import parse_json
from jamroom.rooms.transcript.codec import FORMAT, decode_header, is_header
from jamroom.rooms.transcript.lines import OurLines, TheirLines
from jamroom.rooms.transcript.paged import LONGEST_LINE, FilePages
from jamroom.rooms.transcript.storage import Storage

PROBED_LINES = 20


def start_log(sample: Sample, format: str | None) -> tuple[Log, list[Damaged]]:
    """JSON Lines comes back with its pages still to be read; any other format comes back whole."""
    if format is not None and format not in (FORMAT, *IMPORTERS):
        raise unknown("format", format, (FORMAT, *IMPORTERS))
    candidates = IMPORTERS.values() if format is None else [IMPORTERS[format]] if format in IMPORTERS else []
    probed = _first_records(sample)
    if probed and is_header(probed[0][0]) and format in (None, FORMAT):
        record, offset, line = probed[0]
        pages = FilePages(Storage(sample.path), OurLines(decode_header(record)), offset, line)
        return Log(pages.lines.header, pages), pages.damage

    candidates = list(candidates)
    title = Path(sample.name).stem
    records = [record for record, _, _ in probed]
    if format == FORMAT or (format is None and _was_ours(sample, records)):
        mend = " To read only its messages, give --format messages." if records else ""
        raise BadInput(f"it has no whole jamroom header on its first line, so its room is unknown.{mend}")
    ends = records + _last_record(sample, probed[-1][1]) if probed else []
    for importer in candidates if probed else ():
        if (lines := importer.lines) and lines.recognises(ends):
            # JSON Lines has no size limit, even if that means showing a message that it repeats.
            if not lines.stand_alone(ends) and sample.path.stat().st_size <= limits.DOCUMENT_BYTES:
                return _read_whole(sample, importer, Cast(title, importer))
            pages = FilePages(Storage(sample.path), TheirLines(lines, Cast(title, importer)))
            return Log(pages.lines.header, pages), pages.damage
    for importer in candidates:
        if format or importer.recognises(sample):
            return _read_whole(sample, importer, Cast(title, importer))
    raise _refusal(sample)


def _was_ours(sample: Sample, records: list[dict[str, Any]]) -> bool:
    events = (record for record in records if "tick" in record and record.get("type") in ("message", "floor"))
    return sample.head.startswith(b'{"format":"jamroom"') or any("seq" in each or "agent" in each for each in events)


def _first_records(sample: Sample) -> list[tuple[dict[str, Any], int, int]]:
    """If the file looks like JSON Lines, its first objects, each with the offset and line number of its end."""
    records: list[tuple[dict[str, Any], int, int]] = []
    others = 0
    with reading(sample.path) as file:
        for number in range(1, HEAD_BYTES):
            line = file.readline(LONGEST_LINE)
            if len(line) in (0, LONGEST_LINE) or len(records) >= PROBED_LINES or others > len(records) + 2:
                break
            if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
                continue
            if line in (b"[", b"{") or line.startswith(b"[{"):
                return records  # one document, spread over lines
            if (record := _object_in(line)) is not None:
                records.append((record, file.tell(), number))
            else:
                others += 1
    # A console log of agents that speak JSON has as many such lines as others, but does not start with one.
    starts_with_one = bool(records) and sample.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    return records if len(records) + starts_with_one > others or (records and is_header(records[0][0])) else []


def _last_record(sample: Sample, after: int) -> list[dict[str, Any]]:
    with reading(sample.path) as file:
        for length in (HEAD_BYTES, limits.MESSAGE_BYTES):
            file.seek(max(after, sample.path.stat().st_size - length))
            _, newline, line = file.read(length).rstrip().rpartition(b"\n")
            if newline:
                break
    return [] if (record := _object_in(line)) is None else [record]


def _object_in(line: bytes) -> dict[str, Any] | None:
    try:
        return parse_json(line) if line.startswith(b"{") else None
    except limits.OverLimit:
        raise
    except ValueError:
        return None


def _read_whole(sample: Sample, importer: Importer, cast: Cast) -> tuple[Log, list[Damaged]]:
    entries: list[Kept] = []
    damage: list[Damaged] = []
    callers: Callers = ()
    for entry in importer.read(sample):
        if isinstance(entry, Damaged):
            damage.append(entry)
            continue
        if isinstance(entry, Record):
            entry, callers = credited(entry, callers)
            cast.meet(entry)
        entries.append(entry)
    if not any(isinstance(entry, Record) for entry in entries):
        fault = f" Line {damage[0].line} is damaged: {damage[0].cause}." if damage else ""
        raise BadInput(f"read as {importer.name}, it holds no messages.{fault}")
    return Log.of(cast.header, transcribe(entries, 0, cast.roster)), damage


def _refusal(sample: Sample) -> BadInput:
    if "[[agents]]" in sample.opening:
        return BadInput("this is a room file, not a transcript. Play it with jamroom watch or jamroom run.")
    known = f"The known formats are: {', '.join((FORMAT, *IMPORTERS))}."
    if sample.holds_values and (faults := [value for value in sample.values if type(value) is Damaged]):
        return BadInput(f"line {faults[0].line} is damaged: {faults[0].cause}. {known}")
    if sample.name.lower().endswith((".csv", ".tsv")):
        return BadInput(f"no header row names a speaker column and a text column, such as speaker,text. {known}")
    return BadInput(f"its format is not one that jamroom knows. {known}")
