"""A Codex rollout. Each message is in it twice, as an item and as an event, and the items are read."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, Item, fields_of, items_of, name_of, text_of, tokens_in
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import SYSTEM, UNNAMED, Caption, Entry, Record, SourceStop, records_of
from jamroom.rooms.importers.times import time_in
from jamroom.rooms.io.jsontext import json_in

_INJECTED = re.compile(r"\s*(?:<[a-z]+[_ ][a-z_ ]+>|# AGENTS\.md instructions)")
_EXIT_CODE = re.compile(r"^(?:Exit code: |Process exited with code )(-?\d+)$", re.MULTILINE)


def _matches(line: Fields) -> bool:
    return line.get("type") in ("session_meta", "response_item") and type(line.get("payload")) is dict


def _read(sample: Sample) -> Iterator[Entry]:
    entries: list[Entry] = []
    agent, spent, last = "codex", None, -1
    for line in sample.objects:
        payload = fields_of(line.get("payload"))
        kind = name_of(payload.get("type")) if line.get("type") == "event_msg" else line.get("type")
        if kind == "session_meta":
            agent = name_of(payload.get("agent_nickname")) or agent
        elif kind == "response_item":
            for record in _records(Record(agent, "", time=time_in(line)), payload):
                last = len(entries) if record.author == agent and record.answers is None else last
                entries.append(record)
        elif kind == "token_count" and (info := fields_of(payload.get("info"))).get("total_token_usage") != spent:
            spent, (read, written) = info.get("total_token_usage"), tokens_in(info.get("last_token_usage"))
            if last >= 0 and type(said := entries[last]) is Record:
                entries[last] = replace(said, tokens_in=said.tokens_in + read, tokens_out=said.tokens_out + written)
        elif kind == "inter_agent_communication":  # agents are known by paths, such as /root/researcher
            sender = name_of(payload.get("author")).rpartition("/")[2]
            text = text_of(payload.get("content")) or "(encrypted)"
            entries.append(Record(sender or UNNAMED, text, addressees=(agent,), time=time_in(line)))
        elif kind == "compacted":
            entries.append(Caption("its context was compacted"))
        elif kind in ("task_complete", "turn_complete"):
            entries.append(SourceStop("finished", "Codex completed its turn."))
        elif kind in ("turn_aborted", "error"):
            cause = text_of(payload.get("reason") or payload.get("message"))
            entries.append(SourceStop("failed" if kind == "error" else "interrupted", cause))
    return iter(entries)


def _records(base: Record, payload: Fields) -> list[Record]:
    items = [_with_exit_code(item) if item.role == "result" else item for item in items_of(payload)]
    if payload.get("role") in (None, "assistant"):
        return records_of(base, items) if items else []
    return [
        replace(base, author=SYSTEM, text=item.text, kind="note")
        if item.role == "system" or _INJECTED.match(item.text)
        else replace(base, author="user", text=item.text, person=True)
        for item in items
    ]


def _with_exit_code(result: Item) -> Item:
    ran = fields_of(json_in(result.text))
    if "output" in ran and "metadata" in ran:
        return result._replace(text=text_of(ran["output"]), failed=bool(fields_of(ran["metadata"]).get("exit_code")))
    code = _EXIT_CODE.search(result.text, 0, 300)
    return result._replace(failed=bool(code and code[1] != "0"))


IMPORTER = json_importer("codex", _matches, _read, mixed=True)
