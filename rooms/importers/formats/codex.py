"""A Codex rollout. Each message is in it twice, as an item and as an event, and the items are read."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, Item, fields_of, items_of, name_of, objects_in, text_of, tokens_in
from jamroom.engine.text.wording import counted
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import UNNAMED, Caption, Entry, Notice, Record, SourceStop, TokenUse, rewound
from jamroom.rooms.importers.times import time_in
from jamroom.rooms.io.jsontext import json_in

UNMARKED_COPY = "it opens with a copy of its parent's messages and tokens, and does not say where the copy ends."
_INJECTED = re.compile(r"\s*(?:<[a-z]+[_ ][a-z_ ]+>|# AGENTS\.md instructions)")
_EXIT_CODE = re.compile(r"^(?:Exit code: |Process exited with code )(-?\d+)$", re.MULTILINE)


def _matches(line: Fields) -> bool:
    return line.get("type") in ("session_meta", "response_item") and type(line.get("payload")) is dict


def _read(sample: Sample) -> Iterator[Entry]:
    """A sub-agent's rollout starts with a copy of its parent's lines, which are left out."""
    lines = list(sample.objects)
    own, *others = [fields_of(line.get("payload")) for line in lines if line.get("type") == "session_meta"] or [{}]
    if type(start := own.get("subagent_history_start_ordinal")) is int:
        ordinals = (line["ordinal"] if type(line.get("ordinal")) is int else at for at, line in enumerate(lines))
        kept = [line for line, ordinal in zip(lines, ordinals, strict=True) if ordinal >= start]
        yield Caption(f"it inherited its parent's history; {counted(len(lines) - len(kept), 'line')} left out")
        lines = kept
    elif own.get("forked_from_id") and any(other.get("id") == own["forked_from_id"] for other in others):
        yield Notice(UNMARKED_COPY)
    yield from _entries(lines, name_of(own.get("agent_nickname")) or "codex")


def _entries(lines: list[Fields], agent: str) -> list[Entry]:
    entries: list[Entry] = []
    prompts: list[int] = []  # where each of the user's turns starts
    total, model = None, ""
    for line in lines:
        payload, base = fields_of(line.get("payload")), Record(agent, "", time=time_in(line))
        kind = name_of(payload.get("type")) if line.get("type") == "event_msg" else line.get("type")
        if kind == "response_item":
            records = _records(base, payload)
            if any(record.person for record in records):
                prompts.append(len(entries))
            entries += records
        elif kind == "token_count":
            info = fields_of(payload.get("info"))
            if info.get("total_token_usage") not in (total, None):
                total = info["total_token_usage"]
                usage = fields_of(info.get("last_token_usage"))
                cached, _ = tokens_in({"input": usage.get("cached_input_tokens")})
                entries.append(TokenUse(agent, *tokens_in(usage), cached, model=model))
        elif kind == "turn_context":
            model = name_of(payload.get("model"))
        elif kind == "inter_agent_communication":
            entries.append(_from_agent(base, payload))
        elif kind == "compacted":
            entries.append(Caption("its context was compacted"))
        elif kind == "thread_rolled_back" and type(turns := payload.get("num_turns")) is int and turns > 0 and prompts:
            start = prompts[-turns:][0]
            entries[start:] = rewound(entries[start:])
            del prompts[-turns:]
        elif kind in ("task_complete", "turn_complete"):
            error = text_of(fields_of(payload.get("error")).get("message") or payload.get("error"))
            entries.append(SourceStop("failed" if error else "finished", error or "Codex completed its turn."))
        elif kind in ("turn_aborted", "error"):
            cause = text_of(payload.get("reason") or payload.get("message"))
            entries.append(SourceStop("failed" if kind == "error" else "interrupted", cause))
    return entries


def _records(base: Record, payload: Fields) -> list[Record]:
    if payload.get("type") == "agent_message":
        return [_from_agent(base, payload)]
    items = [_with_exit_code(item) if item.role == "result" else item for item in items_of(payload)]
    if payload.get("role") in (None, "assistant"):
        # Older versions save another agent's message as an assistant message that holds its JSON.
        envelope = fields_of(json_in(items[0].text)) if items and items[0].role == "assistant" else {}
        if envelope.keys() >= {"author", "recipient", "trigger_turn"}:
            return [_from_agent(base, envelope)]
        return base.with_items(items) if items else []
    return [
        base.as_note(item.text) if item.role == "system" or _INJECTED.match(item.text) else base.as_prompt(item.text)
        for item in items
    ]


def _from_agent(base: Record, message: Fields) -> Record:
    """Agents are known by paths, such as /root/researcher."""
    sender, content = name_of(message.get("author")).rpartition("/")[2], message.get("content")
    if type(content) is list:
        content = [part for part in objects_in(content) if "encrypted_content" not in part]
    return Record(sender or UNNAMED, text_of(content) or "(encrypted)", addressees=(base.author,), time=base.time)


def _with_exit_code(result: Item) -> Item:
    ran = fields_of(json_in(result.text))
    if "output" in ran and "metadata" in ran:
        return replace(result, text=text_of(ran["output"]), failed=bool(fields_of(ran["metadata"]).get("exit_code")))
    code = _EXIT_CODE.search(result.text, 0, 300)
    return replace(result, failed=bool(code and code[1] != "0"))


IMPORTER = json_importer("codex", _matches, _read, mixed=True)
