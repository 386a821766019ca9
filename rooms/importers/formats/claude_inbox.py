"""The inboxes of a Claude Code team: a file for each member, with what was sent to it."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, fields_of, name_of, text_of
from jamroom.rooms.importers.importer import Sample, Transcripts, json_importer, read_side_file
from jamroom.rooms.importers.records import UNNAMED, Entry, Record
from jamroom.rooms.importers.times import time_in
from jamroom.rooms.io.jsontext import json_in


def _matches(entry: Fields) -> bool:
    return entry.keys() >= {"from", "text", "timestamp"} and type(entry.get("read")) is bool


def inbox_record(record: Record, to: str) -> Record:
    """Notices such as "I am idle" are sent as JSON, and are not speech."""
    notice = fields_of(json_in(record.text))
    if kind := name_of(notice.get("type")):
        about = (text_of(notice.get(key)) for key in ("subject", "summary", "reason", "idleReason"))
        return replace(record, text=": ".join([kind.replace("_", " "), *filter(None, about)]), kind="note")
    return replace(record, addressees=(to,) if to else ())


def _read(sample: Sample) -> Iterator[Entry]:
    team = sample.path.resolve().parent
    config = next(iter(read_side_file(team.parent / "config.json")), {}) if team.name == "inboxes" else {}
    members = set(map(name_of, listed)) if type(listed := config.get("members")) is list else set()
    records = []
    for inbox in sample.parts:
        owner = inbox.path.stem if team.name == "inboxes" else ""
        for entry in filter(_matches, inbox.objects):
            record = Record(name_of(entry["from"]) or UNNAMED, text_of(entry["text"]), time=time_in(entry))
            # A member who has left is no longer listed, but will have read its inbox.
            is_stray = bool(members) and owner not in members and not entry["read"]
            stray = replace(record, successor=owner, misrouted=True)
            records.append(stray if is_stray else inbox_record(record, owner))
    return iter(sorted(records, key=lambda record: record.time or 0))


def in_folder(folder: Path) -> Transcripts | None:
    inboxes = sorted(folder.glob("*.json" if folder.name == "inboxes" else "inboxes/*.json"))
    filled = [path for path in inboxes if any(map(_matches, read_side_file(path)))]
    return {folder: filled} if filled else None


INBOXES = json_importer("", _matches, _read)
