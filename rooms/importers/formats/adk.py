"""Google ADK's events: in a dumped session, in a list, or in the database of a session service."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.llm.content import Fields, fields_of, first_of, items_in, name_of, text_of
from jamroom.rooms.importers.database import columns_of, has_table, rows_of
from jamroom.rooms.importers.importer import Importer, Sample, combine_importers
from jamroom.rooms.importers.message_format import MessageFormat
from jamroom.rooms.importers.records import HUMANS, UNNAMED, Caption, ChatStart, Damaged, Entry, Record, SourceStop
from jamroom.rooms.importers.times import time_in
from jamroom.rooms.io.jsontext import json_in


def _is_event(event: Fields) -> bool:
    has_parts = "parts" in fields_of(event.get("content"))
    return "author" in event and (has_parts or "invocationId" in event or "invocation_id" in event)


def _read_event(event: Fields) -> Sequence[Entry] | None:
    if not _is_event(event):
        return None
    if event.get("partial") is True:
        return ()  # the whole event follows its chunks
    author, actions = name_of(event["author"]) or UNNAMED, fields_of(event.get("actions"))
    base = Record(author, "", person=author in HUMANS, time=time_in(event))
    items = list(items_in(fields_of(event.get("content")).get("parts"), "assistant"))
    records = base.with_usage(first_of(event, "usageMetadata", "usage_metadata")).with_items(items) if items else []
    target = name_of(first_of(actions, "transferToAgent", "transfer_to_agent"))
    if target and not any(item.tool == "transfer_to_agent" for item in items):  # a tool or a callback set it
        records.append(replace(base, text=f"Next speaker: {target}", kind="note", successor=target))
    if error := first_of(event, "errorMessage", "error_message", "errorCode", "error_code"):
        return [*records, Caption(f"{author}'s call failed: {text_of(error)}"), SourceStop("failed", text_of(error))]
    if actions.get("escalate"):
        return [*records, SourceStop("finished", f"{author} escalated, which ends a loop.")]
    return records


def _read_database(sample: Sample) -> Iterator[Entry]:
    """Before 1.22 each field had a column. That of `actions` is a pickle, and is left alone."""
    whole = "event_data" in columns_of(sample, "events")
    columns = ("event_data",) if whole else ("author", "content", "timestamp", "error_message", "invocation_id")
    if not has_table(sample, "events", "session_id"):
        raise BadInput('the database has no table "events" of sessions.')
    order, current = "app_name, user_id, session_id, events.timestamp, rowid", None
    rows = rows_of(sample, "events", ("user_id", "session_id", *columns), order)
    for number, (user, session, *cells) in enumerate(rows, 1):
        if (user, session) != current:
            current = user, session
            yield ChatStart(session or "")
        event = json_in(cells[0]) if whole else dict(zip(columns, map(json_in, cells), strict=True))
        entries = _read_event(fields_of(event))
        yield from [Damaged(number, "its row holds no event")] if entries is None else entries


IMPORTER = combine_importers(
    "adk",
    Importer("", lambda sample: has_table(sample, "events", "app_name", "session_id", "invocation_id"), _read_database),
    MessageFormat(_is_event, _read_event).importer(""),
)
