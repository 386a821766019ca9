"""Microsoft Agent Framework's messages and responses, from `to_dict`."""

from collections.abc import Sequence

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, fields_of, first_of, items_of, name_of, objects_in
from jamroom.rooms.importers.message_format import MessageFormat
from jamroom.rooms.importers.records import HUMANS, UNNAMED, Entry, Record
from jamroom.rooms.importers.times import time_in


def _is_message(message: Fields) -> bool:
    return "role" in message and type(message.get("contents")) is list


def _records(message: Fields) -> list[Record]:
    role = name_of(fields_of(message["role"]).get("value") or message["role"])  # an object before 1.0
    author = name_of(first_of(message, "author_name", "authorName")) or role or UNNAMED
    return Record(author, "", person=role in HUMANS).with_items(items_of(message | {"role": role}))


def _read(value: Fields) -> Sequence[Entry] | None:
    if _is_message(value):
        return _records(value)
    if not name_of(value.get("type")).endswith("_response"):
        return None
    records = [each for message in filter(_is_message, objects_in(value.get("messages"))) for each in _records(message)]
    return records[:-1] + [
        replace(last, time=time_in(value)).with_usage(value.get("usage_details")) for last in records[-1:]
    ]


IMPORTER = MessageFormat(_is_message, _read).importer("agent-framework")
