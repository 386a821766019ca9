"""ChatArena's `save_history`, as JSON or CSV. It is the one format that records who could see each message."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from jamroom.engine.core.events import Kind
from jamroom.engine.llm.content import Fields, name_of, text_of
from jamroom.rooms.importers.formats.table import Table
from jamroom.rooms.importers.importer import Sample
from jamroom.rooms.importers.message_format import MessageFormat
from jamroom.rooms.importers.records import UNNAMED, Entry, Record
from jamroom.rooms.importers.reprs import whole_repr
from jamroom.rooms.importers.times import time_in
from jamroom.rooms.io.jsontext import as_list

MODERATOR = "Moderator"  # ChatArena shows it every message

_COLUMNS = {"agent_name", "content", "visible_to"}


def _is_message(message: Fields) -> bool:
    return message.keys() >= _COLUMNS


def _readers(visible_to: Any) -> list[str] | None:
    """None if everyone could see it."""
    if type(visible_to) is str and visible_to.startswith("["):
        visible_to = whole_repr(visible_to) if visible_to.endswith("]") else visible_to
    if visible_to in ("all", "", None):
        return None
    return [name for each in as_list(visible_to) if (name := name_of(each))]


def _read_message(message: Fields) -> Sequence[Entry] | None:
    if not message.keys() >= {"agent_name", "content"}:
        return None
    author = name_of(message["agent_name"]) or UNNAMED
    kind: Kind = "note" if author == "System" else "message"
    record = Record(author, text_of(message["content"]), kind, author == MODERATOR, time=time_in(message))
    readers = _readers(message.get("visible_to"))
    return (record if readers is None else replace(record, to=tuple(readers or [author]), witnesses=(MODERATOR,)),)


_AS_JSON = MessageFormat(_is_message, _read_message).importer("chatarena", records_sight=True)


def _table(sample: Sample) -> Table | None:
    table = Table.find_header(sample.opening)
    return table if table and set(table.columns) >= _COLUMNS else None


def _read(sample: Sample) -> Iterator[Entry]:
    table = _table(sample)
    yield from table.entries(sample.text, _read_message) if table else _AS_JSON.read(sample)


IMPORTER = replace(_AS_JSON, recognises=lambda sample: bool(_table(sample)) or _AS_JSON.recognises(sample), read=_read)
