"""AG2's `runtime_logging`, to a file or to SQLite. It has an event for each message that an agent receives."""

import re
from collections.abc import Iterator
from typing import Any

from jamroom.engine.core.limits import OverLimit
from jamroom.engine.llm.content import Fields, fields_of, name_of
from jamroom.rooms.importers.database import columns_of, rows_of
from jamroom.rooms.importers.formats.messages import read_message
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import Caption, ChatStart, Damaged, Entry
from jamroom.rooms.io.jsontext import parse_json

_NEW_SESSION = "Started new session with Session ID"
_USAGE = re.compile(r"Usage\(completion_tokens=(\d{1,15}), prompt_tokens=(\d{1,15})")
_COLUMNS = ("event_name", "source_name", "agent_class_name", "json_state")


def _recognises(sample: Sample) -> bool:
    if sample.is_database:
        return columns_of(sample, "events") >= set(_COLUMNS)
    return sample.opening.lstrip().startswith(_NEW_SESSION) or (
        sample.holds_values and any(map(_matches, sample.objects))
    )


def _matches(event: Fields) -> bool:
    return event.keys() >= {"source_name", "event_name", "json_state"} or event.keys() >= {"wrapper_id", "session_id"}


def _events(sample: Sample) -> Iterator[Any]:
    if sample.is_database:
        return (dict(zip(_COLUMNS, row, strict=True)) for row in rows_of(sample, "events", _COLUMNS, "rowid"))
    return iter(sample.values)


def _state(event: Fields) -> Fields:
    try:
        return fields_of(parse_json(str(event.get("json_state"))))
    except OverLimit:
        raise
    except ValueError:
        return {}


def _read(sample: Sample) -> Iterator[Entry]:
    managers = set()
    spent: dict[str, tuple[int, int]] = {}  # by each agent since its last message
    for event in _events(sample):
        if type(event) is Damaged:
            yield event
        elif type(event) is Caption and event.text.startswith(_NEW_SESSION):
            yield ChatStart(event.text.rpartition(" ")[2])
        elif "invocation_id" in fields_of(event) and (used := _USAGE.search(str(event.get("response")))):
            read, written = spent.get(caller := name_of(event.get("source_name")), (0, 0))
            spent[caller] = read + int(used[2]), written + int(used[1])
        elif fields_of(event).get("event_name") == "received_message":
            state, receiver = _state(event), name_of(event.get("source_name"))
            if event.get("agent_class", event.get("agent_class_name")) == "GroupChatManager":
                managers.add(receiver)
            sender, message = name_of(state.get("sender")), state.get("message")
            if sender not in managers:  # a manager passes each message on to everyone
                envelope = {
                    "name": sender,
                    "usage": dict(zip(("input", "output"), spent.pop(sender, ()), strict=False)),
                    "timestamp": event.get("timestamp"),
                    "to": None if receiver in managers else receiver,
                }
                yield from read_message(envelope | (fields_of(message) or {"content": message})) or ()


IMPORTER = Importer("ag2-runtime", _recognises, _read, matches=_matches)
