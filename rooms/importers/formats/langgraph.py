"""LangGraph's SQLite checkpoints. They are decoded as plain data: no class is looked up, and no pickle is opened."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import msgspec
from msgspec.structs import replace

from jamroom.engine.core import limits
from jamroom.engine.llm.content import CLASS, Fields, fields_of, name_of, objects_in, text_of
from jamroom.rooms.importers.database import columns_of, has_table, rows_of
from jamroom.rooms.importers.formats.langchain import NESTED, NODE, as_message_dict, read_message
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import ChatStart, Damaged, Entry, Notice, Record, SourceStop
from jamroom.rooms.importers.snapshots import MessageList, deduplicate
from jamroom.rooms.importers.times import time_of
from jamroom.rooms.importers.traces.spans import node_in
from jamroom.rooms.io.jsontext import as_list, parse_json

_KEYS = ("thread_id", "checkpoint_ns", "checkpoint_id")
_ORDER = "thread_id, checkpoint_id, rowid"
BRANCHED = "a thread was run again from an earlier checkpoint. Its branches are shown one after the other."


def _decoded(kind: str, data: bytes, depth: int = 0) -> Any:
    """An object is packed as its module, its class and its fields."""
    if kind != "msgpack":
        return parse_json(data) if kind == "json" else None
    if depth > limits.NESTING:
        raise limits.too_deep()

    def unpacked(code: int, packed: memoryview) -> Any:
        match _decoded(kind, bytes(packed), depth + 1):
            case [_, str() as name, dict() as fields, *_]:
                return {CLASS: name} | fields
        return None

    return msgspec.msgpack.decode(data, ext_hook=unpacked)


def _messages(value: Any, about: Fields, time: float | None) -> MessageList:
    unnumbered = {NESTED: True}  # a later checkpoint gives such a message again, with an id
    listed = objects_in([as_message_dict(each) for each in as_list(value)])
    entries = (
        entry for each in listed for entry in read_message(about | each | ({} if each.get("id") else unnumbered)) or ()
    )
    return MessageList([replace(entry, time=time) for entry in entries if type(entry) is Record])


def _thread(rows: Iterator[tuple[int, tuple[Any, ...]]], writes: dict[str, list[Any]]) -> Iterator[MessageList]:
    """Each checkpoint holds all the messages so far; what its nodes then wrote is in `writes`."""
    parents: set[tuple[str, str]] = set()
    given: dict[str, int] = {}  # in each namespace, the messages that have been read
    unwritten: dict[str, Iterator[MessageList]] = {}  # a node writes once its own subgraph has run
    for number, (_, space, id, parent, kind, data) in rows:
        for inner in [each for each in reversed(unwritten) if (each or "").startswith(space or "")]:
            yield from unwritten.pop(inner)
        if (space, parent) in parents and parent:
            yield MessageList([Notice(BRANCHED)])
        parents.add((space, parent))
        try:
            checkpoint = fields_of(_decoded(kind, data or b""))
        except (ValueError, RecursionError, TypeError):
            checkpoint = {}
        if not checkpoint:
            yield MessageList([Damaged(number, f"its checkpoint is saved as {kind}, and cannot be read as plain data")])
        about, time = {NODE: node_in(space or ""), NESTED: bool(space)}, time_of(checkpoint.get("ts"))
        state = fields_of(checkpoint.get("channel_values")).get("messages")
        if type(state) is list:
            have_ids = all(fields_of(each).get("id") for each in state)
            yield _messages(state if have_ids else state[given.get(space, 0) :], about, time)
            given[space] = len(state)
        unwritten[space] = _written(writes.get(id, []), space or "", time)
    for lists in reversed(unwritten.values()):
        yield from lists


def _written(writes: list[Any], space: str, time: float | None) -> Iterator[MessageList]:
    for channel, node, value in writes:
        if channel == "messages":
            yield _messages(value, {NODE: node_in(f"{space}|{node}:") or node, NESTED: bool(space)}, time)
        elif channel == "__error__" and "ParentCommand" not in (error := text_of(value)):
            yield MessageList([SourceStop.from_exception(error)])
        elif channel == "__interrupt__":
            yield MessageList([SourceStop("idle", "The graph is interrupted, and waits for a person.")])


def _writes(sample: Sample) -> dict[str, list[Any]]:
    writes: dict[str, list[Any]] = {}
    columns = ("checkpoint_id", "channel", "type", "value", *{"task_path"} & columns_of(sample, "writes"))
    for id, channel, kind, data, *path in rows_of(sample, "writes", columns, "rowid", "value"):
        pulled = "".join(filter(None, path)).partition("__pregel_pull, ")[2]  # older versions do not say who wrote
        try:
            if channel in ("messages", "__error__", "__interrupt__"):
                writes.setdefault(id, []).append((channel, pulled, _decoded(kind, data or b"")))
        except (ValueError, RecursionError, TypeError):
            continue  # its checkpoint has the same messages, or is reported
    return writes


def _read(sample: Sample) -> Iterator[Entry]:
    writes = _writes(sample) if has_table(sample, "writes", "checkpoint_id") else {}
    rows = rows_of(sample, "checkpoints", (*_KEYS, "parent_checkpoint_id", "type", "checkpoint"), _ORDER, "checkpoint")
    for thread, own in groupby(enumerate(rows, 1), key=lambda row: row[1][0]):
        yield ChatStart(name_of(thread))
        yield from deduplicate(_thread(own, writes))


IMPORTER = Importer("langgraph", lambda sample: has_table(sample, "checkpoints", *_KEYS), _read)
