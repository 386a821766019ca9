"""Pydantic AI's `all_messages_json()`: the requests and responses of one agent."""

from collections.abc import Iterator

from jamroom.engine.llm.content import Fields, items_in, name_of, objects_in
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import ASSISTANT, SYSTEM, ChatStart, Entry, Notice, Record
from jamroom.rooms.importers.times import time_in

NO_NAMES = (
    "Pydantic AI's messages do not name their agents, and an agent that was delegated to is only a tool call. "
    "A trace from Agent.instrument_all() has them all."
)


def _matches(message: Fields) -> bool:
    return any("part_kind" in part for part in objects_in(message.get("parts")))


def _read(sample: Sample) -> Iterator[Entry]:
    yield Notice(NO_NAMES)
    conversation = ""
    for message in filter(_matches, sample.objects):
        if (own := name_of(message.get("conversation_id"))) and own != conversation:
            yield ChatStart(conversation := own)
        parts, time = objects_in(message["parts"]), time_in(message)
        if message.get("kind") == "response":
            base = Record(ASSISTANT, "", time=time).with_usage(message.get("usage"))
            yield from base.with_items(list(items_in(parts, "assistant")))
            continue
        for part in parts:
            author = {"user-prompt": "user", "system-prompt": SYSTEM}.get(name_of(part.get("part_kind")), ASSISTANT)
            base = Record(author, "", person=author == "user", time=time_in(part) or time)
            yield from base.with_items(list(items_in(part, "user")))


IMPORTER = json_importer("pydantic-ai", _matches, _read)
