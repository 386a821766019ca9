"""A channel's log in an AG2 1.x hub. It holds ids; the names are in the passports beside it."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, as_json, fields_of, first_of, name_of, text_of
from jamroom.rooms.importers.importer import Sample, Transcripts, json_importer, read_side_file
from jamroom.rooms.importers.records import Caption, Entry, Notice, Record, SourceStop
from jamroom.rooms.importers.times import time_in

NO_PASSPORTS = (
    "it names its agents only by id. Open it in its hub's folder, where agents/ID/passport.json has the names."
)


def _matches(envelope: Fields) -> bool:
    return envelope.keys() >= {"envelope_id", "sender_id", "event_type"}


def _read(sample: Sample) -> Iterator[Entry]:
    agents = sample.path.resolve().parent.parent.parent / "agents"

    @cache
    def passport(id: str) -> Fields:
        return next(iter(read_side_file(agents / id / "passport.json")), {}) if id.isalnum() else {}

    def name(id: object) -> str:
        return name_of(passport(name_of(id)).get("name") or id)

    for envelope in filter(_matches, sample.objects):
        kind, data = name_of(envelope["event_type"]), fields_of(envelope.get("event_data"))
        sender, audience = passport(name_of(envelope["sender_id"])), envelope.get("audience")
        if not sender:
            yield Notice(NO_PASSPORTS)
        record = Record(
            name(envelope["sender_id"]),
            text_of(first_of(data, "text", "body")),
            person=sender.get("kind") == "human",
            to=tuple(map(name, audience or [envelope["sender_id"]])) if type(audience) is list else (),
            time=time_in(envelope),
        )
        routing = fields_of(data.get("routing"))
        if kind in ("ag2.msg.text", "ag2.packet"):
            handoff = f"{name_of(routing.get('tool')) or 'handoff'}({text_of(routing.get('reason'))})"
            is_silent = not record.text and routing.get("kind") in ("handoff", "finish")
            record = replace(record, successor=name(routing.get("target")))
            yield replace(record, text=handoff, kind="tool") if is_silent else record
        elif kind in ("ag2.channel.closed", "ag2.channel.expired"):
            reason = name_of(data.get("reason")).replace("_", " ") or "closed"
            yield SourceStop("exhausted", "The channel expired.") if "expired" in kind else SourceStop.from_text(reason)
        elif not kind.startswith("ag2."):
            yield replace(record, text=f"{kind}: {as_json(data)}", kind="note")
        elif not kind.startswith("ag2.channel."):
            yield Caption(f"{kind.removeprefix('ag2.').replace('.', ' ')}: {as_json(data)}")


def _in_folder(folder: Path) -> Transcripts | None:
    logs = [*folder.glob("channels/*/wal.jsonl")] or [*folder.glob("wal.jsonl")]
    is_hub = (folder / "agents").is_dir() or folder.resolve().parent.name == "channels"
    return {log: [log] for log in sorted(logs)} if logs and is_hub else None


IMPORTER = replace(json_importer("ag2-hub", _matches, _read), records_sight=True, in_folder=_in_folder)
