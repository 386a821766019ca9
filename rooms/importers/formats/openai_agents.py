"""The OpenAI Agents SDK's saved `RunState` and its `SQLiteSession`. Its input lists are read as `messages`."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, fields_of, first_of, name_of, objects_in
from jamroom.rooms.importers.database import has_table, rows_of
from jamroom.rooms.importers.formats.messages import read_message
from jamroom.rooms.importers.importer import Importer, Sample, combine_importers, json_importer
from jamroom.rooms.importers.records import ASSISTANT, ChatStart, Damaged, Entry, Record, SourceStop
from jamroom.rooms.importers.times import time_of
from jamroom.rooms.io.jsontext import as_list, json_in


def _item(item: Any) -> Sequence[Entry]:
    """A hosted tool's call, such as a web search, has a type of its own and no result."""
    fields = {"role": "user", "content": item} if type(item) is str else fields_of(item)
    entries = read_message(fields)
    return [Record(ASSISTANT, name_of(fields.get("type")).replace("_", " "), "note")] if entries is None else entries


def _is_state(value: Fields) -> bool:
    return "$schemaVersion" in value and bool(value.keys() & {"original_input", "originalInput"})


def _read_states(sample: Sample) -> Iterator[Entry]:
    for state in filter(_is_state, sample.objects):
        yield ChatStart()
        given = first_of(state, "original_input", "originalInput")
        yield from (entry for item in as_list(given) for entry in _item(item))
        costs = {
            name_of(output[-1].get("id")): response.get("usage")
            for response in objects_in(state.get("model_responses"))
            if (output := objects_in(response.get("output")))
        }
        for item in objects_in(state.get("session_items") or first_of(state, "generated_items", "generatedItems")):
            raw, agent = fields_of(first_of(item, "raw_item", "rawItem")), name_of(item.get("agent"))
            for record in _item(raw) if item.get("type") != "tool_approval_item" else ():
                if type(record) is Record:
                    record = record.with_usage(costs.pop(name_of(raw.get("id")), None))
                    handed = record.successor and name_of(item.get("target_agent"))
                    yield replace(record, author=agent or record.author, successor=handed or record.successor)
        if "interruption" in name_of(fields_of(state.get("current_step")).get("type")):
            yield SourceStop("idle", "It waits for a tool call to be approved.")


def _read_sessions(sample: Sample) -> Iterator[Entry]:
    rows = rows_of(sample, "agent_messages", ("session_id", "message_data", "created_at"), "session_id, rowid")
    current = None
    for number, (session, data, stamp) in enumerate(rows, 1):
        if session != current:
            yield ChatStart(current := session or "")
        if type(item := json_in(data)) is not dict:
            yield Damaged(number, "its row is not valid JSON")
            continue
        yield from (replace(each, time=time_of(stamp)) if type(each) is Record else each for each in _item(item))


IMPORTER = combine_importers(
    "openai-agents",
    Importer("", lambda sample: has_table(sample, "agent_messages", "session_id", "message_data"), _read_sessions),
    json_importer("", _is_state, _read_states),
)
