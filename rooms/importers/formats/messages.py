"""Lists of messages in the OpenAI style, as AG2, Who&When, Magentic-One and most home-made loggers save them."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from jamroom.engine.core.events import ToolUse
from jamroom.engine.llm.content import Fields, ToolResult, call_of, calls_in, fields_of, name_of, objects_in, text_of
from jamroom.rooms.importers.parts import THOUGHTS, first, items_in, items_of, records_of
from jamroom.rooms.importers.records import ASSISTANT, HUMANS, UNNAMED, Entry, Record, SourceStop
from jamroom.rooms.importers.shapes import LIST_KEYS, Shape
from jamroom.rooms.importers.times import TIME_KEYS, time_in
from jamroom.rooms.importers.tools import answering, calling, costing
from jamroom.rooms.io.jsontext import json_in

_SPEAKER_KEYS = ("speaker", "name", "sender", "author", "agent", "agent_name", "from", "source", "user", "username")
TEXT_KEYS = ("content", "text", "message", "value", "body", "parts", "utterance")
_ADDRESSEE_KEYS = ("to", "recipient", "receiver")
_THREAD_KEYS = ("conversation_id", "chat_id", "session_id")
GROUP_MANAGER = "chat_manager"  # it only relays, so it is nobody's addressee

_ITEM_TYPES = ("function_call", "function_call_output", "reasoning")  # the Responses API gives these no role
_NOTE_ROLES = ("system", "developer")
_TOOL_KEYS = ("tool_calls", "function_call", "tool_responses")
_PLAIN_ROLES = ("assistant", "user", None)
_TELLING_KEYS = frozenset(
    (
        *_SPEAKER_KEYS[2:],
        *_ADDRESSEE_KEYS,
        *LIST_KEYS,
        *_TOOL_KEYS,
        *TIME_KEYS,
        *_THREAD_KEYS,
        "message",
        "usage",
        "type",
        "reasoning_content",
    )
)
_ROLE_WITH_REMARK = re.compile(r"(.+?) \((?:(?:->|→|to ) ?(.+)|(thought|termination condition))\)")
_EXIT_CODE = re.compile(r"exitcode: (-?\d+) \(execution ")


def is_message(message: Fields) -> bool:
    if message.get("type") in _ITEM_TYPES:
        return True
    if any(objects_in(message.get(key)) for key in LIST_KEYS):
        return False
    if any(key in message for key in _TOOL_KEYS):
        return "role" in message or "content" in message or "name" in message
    named = "role" in message or any(key in message for key in _SPEAKER_KEYS)
    # ShareGPT has `from` and `value`, but any list of settings has `name` and `value`.
    has_text = any(key in message for key in TEXT_KEYS if key != "value" or "from" in message)
    return named and has_text and type(message.get("message")) is not dict


def said(author: str, text: str) -> Record:
    """A plain message. AG2's code executors report in one, so its exit code is read from it."""
    if text.startswith("exitcode") and (ran := _EXIT_CODE.match(text)):
        return Record(author, text, "tool", tool=ToolUse("code", failed=ran[1] != "0", result=True))
    return Record(author, text, "message", author in HUMANS)


def read_message(message: Fields) -> Sequence[Entry] | None:
    role = message.get("role")
    name, text = message.get("speaker") or message.get("name") or role, message.get("content", message.get("text"))
    # Nearly every line of a long log is only a name and a text, and this reads it in a tenth of the time.
    plain = role in _PLAIN_ROLES and _TELLING_KEYS.isdisjoint(message)
    if plain and type(text) is str and type(name) is str and name.strip() and name.lower() not in _NOTE_ROLES:
        return (said(name_of(name), text),)
    return _read_in_full(message) if is_message(message) else None


def _read_in_full(message: Fields) -> Sequence[Entry]:
    role = name_of(message.get("role"))
    name = next(filter(None, (name_of(message.get(key)) for key in _SPEAKER_KEYS)), "")
    content = next((message[key] for key in TEXT_KEYS if message.get(key) is not None), message.get("refusal"))
    if message.get("type") in _ITEM_TYPES:
        return _item(message)
    thoughts = [part for part in objects_in(content) if name_of(part.get("type")) in THOUGHTS]
    content = [part for part in content or () if part not in thoughts] if thoughts else content
    record = said(name or role or UNNAMED, text_of(content))
    record = replace(record, time=time_in(message), raw=type(content) is not str and record.text.startswith("{"))
    record = replace(record, thread=name_of(first(message, *_THREAD_KEYS)))
    if message.get("from") == "function_call":  # ShareGPT's roles for a tool
        return (calling(Record("gpt", ""), [call_of(fields_of(json_in(content)) or {"arguments": content})]),)
    if message.get("from") == "observation":
        return (answering(Record("tool", ""), [ToolResult("", "", record.text)]),)
    reasoning = [item.text for item in items_in([*thoughts, message.get("reasoning_content")], "thought")]
    notes = [Record(record.author, text, "note", time=record.time, thread=record.thread) for text in reasoning]
    if addressees := next((message[key] for key in _ADDRESSEE_KEYS if message.get(key)), None):
        names = map(name_of, addressees if type(addressees) is list else [addressees])
        record = replace(record, addressees=tuple(name for name in names if name not in ("", "all", GROUP_MANAGER)))
    record = costing(_with_tools(record, message, role), message.get("usage"))
    if (role or name).lower() in _NOTE_ROLES:
        return (replace(record, kind="note"),)
    if len(role) < 200 and (remarked := _ROLE_WITH_REMARK.fullmatch(role)):
        return _remarked(replace(record, author=name or remarked[1]), remarked[2], remarked[3])
    return notes if notes and not record.text else (*notes, record)


def _with_tools(record: Record, message: Fields, role: str) -> Record:
    if responses := objects_in(message.get("tool_responses")):  # AG2 joins these into `content` as well
        results = [
            ToolResult(name_of(each.get("tool_call_id")), "", text_of(each.get("content"))) for each in responses
        ]
        return answering(replace(record, text="", reason=f"{record.author} ran the tool"), results)
    if role in ("tool", "function"):
        call, tool = name_of(message.get("tool_call_id")), name_of(message.get("name"))
        return answering(
            replace(record, text=""), [ToolResult(call, tool, record.text, message.get("is_error") is True)]
        )
    parts = objects_in(message.get("content"))
    if results := [_result(part) for part in parts if part.get("type") == "tool_result"]:
        rest = text_of([part for part in parts if part.get("type") != "tool_result"])
        return answering(replace(record, text=rest), results)
    calls = calls_in(message)
    return calling(replace(record, text="") if calls and record.text == "None" else record, calls)  # AG2's str(None)


def _result(part: Fields) -> ToolResult:
    return ToolResult(name_of(part.get("tool_use_id")), "", text_of(part.get("content")), part.get("is_error") is True)


def _item(item: Fields) -> Sequence[Entry]:
    """Reasoning is often kept only in a sealed form, which leaves nothing to show."""
    items = items_of(item)
    return records_of(Record("tool" if items[0].role == "result" else ASSISTANT, ""), items) if items else ()


def _remarked(record: Record, addressee: str | None, remark: str | None) -> Sequence[Entry]:
    """Magentic-One writes `Orchestrator (thought)` and `Orchestrator (-> WebSurfer)` for a role."""
    if addressee:
        return (replace(record, addressees=(addressee,), successor=addressee),)
    note = replace(record, kind="note")
    return (
        (note,) if remark == "thought" else (note, SourceStop.saying(record.text.strip().partition("\n")[0] or "ended"))
    )


def _unwrap(value: Any) -> Any:
    """A lone message beside the list, such as `last_message`, is a copy from it or no part of the chat."""
    fields = fields_of(value)
    if not any(objects_in(fields.get(key)) for key in LIST_KEYS):
        return value
    return {key: item for key, item in fields.items() if not is_message(fields_of(item))}


IMPORTER = replace(Shape(is_message, read_message, _unwrap).importer("messages"), generic=True)
