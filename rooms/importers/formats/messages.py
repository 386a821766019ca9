"""Lists of messages in the OpenAI style, as AG2, Who&When, Magentic-One and most home-made loggers save them."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from jamroom.engine.core.events import ToolUse
from jamroom.engine.llm.content import (
    CALL_PARTS,
    RESULT_PARTS,
    THOUGHT_PARTS,
    Fields,
    ToolResult,
    call_of,
    fields_of,
    first_of,
    items_in,
    items_of,
    name_of,
    objects_in,
    text_of,
)
from jamroom.rooms.importers.message_format import LIST_KEYS, MessageFormat
from jamroom.rooms.importers.records import ASSISTANT, HUMANS, UNNAMED, Entry, Record, SourceStop
from jamroom.rooms.importers.times import TIME_KEYS, time_in
from jamroom.rooms.io.jsontext import as_list, json_in

_SPEAKER_KEYS = ("speaker", "name", "sender", "author", "agent", "agent_name", "from", "source", "user", "username")
TEXT_KEYS = ("content", "text", "message", "value", "body", "parts", "utterance")
_ADDRESSEE_KEYS = ("to", "recipient", "receiver")
_THREAD_KEYS = ("conversation_id", "chat_id", "session_id")
GROUP_MANAGER = "chat_manager"  # it only relays, so it is nobody's addressee

_STEP_KEYS = ("type", "kind", "event", "event_type")  # may say that a record is a tool call, a result or a thought
_STEP_TYPES = CALL_PARTS | RESULT_PARTS | THOUGHT_PARTS
_NOTE_ROLES = ("system", "developer")
_TOOL_KEYS = ("tool_calls", "function_call", "tool_responses")
_PLAIN_ROLES = ("assistant", "user", None)
_SPECIAL_KEYS = frozenset(_SPEAKER_KEYS[2:] + _ADDRESSEE_KEYS + LIST_KEYS + _TOOL_KEYS + _THREAD_KEYS + _STEP_KEYS)
_SPECIAL_KEYS |= {"message", "usage", "reasoning_content"}
_ROLE_WITH_REMARK = re.compile(r"(.+?) \((?:(?:->|→|to ) ?(.+)|(thought|termination condition))\)")
_EXIT_CODE = re.compile(r"exitcode: (-?\d+) \(execution ")


def _step_type(message: Fields) -> str:
    if any(message.get(key) for key in _TOOL_KEYS):
        return ""
    types = (name_of(message[key]).lower().replace("-", "_") for key in (*_STEP_KEYS, "role") if key in message)
    return next((each for each in types if each in _STEP_TYPES), "")


def _speaker(message: Fields) -> str:
    return next(filter(None, (name_of(message.get(key)) for key in _SPEAKER_KEYS)), "")


def is_message(message: Fields) -> bool:
    if _step_type(message):
        return True
    if any(objects_in(message.get(key)) for key in LIST_KEYS):
        return False
    if any(key in message for key in _TOOL_KEYS):
        return "role" in message or "content" in message or "name" in message
    named = "role" in message or any(key in message for key in _SPEAKER_KEYS)
    # ShareGPT has `from` and `value`, but any list of settings has `name` and `value`.
    has_text = any(key in message for key in TEXT_KEYS if key != "value" or "from" in message)
    return named and has_text and type(message.get("message")) is not dict


def plain_record(author: str, text: str) -> Record:
    """A plain message. AG2's code executors report in one, so its exit code is read from it."""
    if text.startswith("exitcode") and (ran := _EXIT_CODE.match(text)):
        return Record(author, text, "tool", tool=ToolUse("code", failed=ran[1] != "0", result=True))
    return Record(author, text, "message", author in HUMANS)


def read_message(message: Fields) -> Sequence[Entry] | None:
    role = message.get("role")
    name, text = message.get("speaker") or message.get("name") or role, message.get("content", message.get("text"))
    # Nearly every line of a long log is only a name and a text, and this reads it in a tenth of the time.
    plain = role in _PLAIN_ROLES and _SPECIAL_KEYS.isdisjoint(message)
    if plain and type(text) is str and type(name) is str and name.strip() and name.lower() not in _NOTE_ROLES:
        record = plain_record(name_of(name), text)
        return (record if message.keys().isdisjoint(TIME_KEYS) else replace(record, time=time_in(message)),)
    return _read_in_full(message) if is_message(message) else None


def _read_in_full(message: Fields) -> Sequence[Entry]:
    role, name, content = name_of(message.get("role")), _speaker(message), first_of(message, *TEXT_KEYS, "refusal")
    base = Record(name or role or UNNAMED, "", time=time_in(message), thread=name_of(first_of(message, *_THREAD_KEYS)))
    base = base.with_usage(message.get("usage"))
    if step := _step_type(message):
        return _read_step(base, message, step, content)
    if message.get("from") == "function_call":  # ShareGPT's roles for a tool
        return (Record("gpt", "").with_calls([call_of(fields_of(json_in(content)) or {"arguments": content})]),)
    if message.get("from") == "observation":
        return (Record("tool", "").with_result(text_of(content)),)
    if responses := objects_in(message.get("tool_responses")):  # AG2 joins these into `content` as well
        results = [ToolResult(name_of(one.get("tool_call_id")), "", text_of(one.get("content"))) for one in responses]
        return (replace(base, reason=f"{base.author} ran the tool").with_results(results),)
    if content == "None" and any(map(message.get, _TOOL_KEYS)):  # AG2 saves str(None) beside a call
        content = None
    is_result = role in ("tool", "function")
    items = items_of(
        message | {"role": role if is_result else "assistant", "parts": "" if content is None else content}
    )
    *earlier, record = replace(base, person=base.author in HUMANS).with_items(items)
    if record.kind == "message":
        plain, raw = plain_record(record.author, record.text), type(content) is not str and record.text.startswith("{")
        record = replace(record, kind=plain.kind, tool=plain.tool, raw=raw)
    if addressees := next(filter(None, map(message.get, _ADDRESSEE_KEYS)), None):
        names = map(name_of, as_list(addressees))
        record = replace(record, addressees=tuple(name for name in names if name not in ("", "all", GROUP_MANAGER)))
    if (role or name).lower() in _NOTE_ROLES:
        return (replace(record, kind="note"),)
    if len(role) < 200 and (remarked := _ROLE_WITH_REMARK.fullmatch(role)):
        return _with_role_remark(replace(record, author=name or remarked[1]), remarked[2], remarked[3])
    return (*earlier, record)


def _read_step(base: Record, step: Fields, kind: str, content: Any) -> Sequence[Entry]:
    """A call, a result or a thought that has a record to itself. Its `name` is the tool's unless another key is."""
    tool = name_of(first_of(step, "tool", "tool_name", "toolName"))
    is_described = kind in CALL_PARTS and content and not step.keys() & {"arguments", "args", "input", "function"}
    named_by_tool = not (tool or is_described or kind in THOUGHT_PARTS)
    author = _speaker(step | {"name": None} if named_by_tool else step)
    base = replace(base, author=author or ("tool" if kind in RESULT_PARTS else ASSISTANT))
    if is_described and not tool:
        return (replace(base, text=text_of(content), kind="tool", calls=(("", ""),)),)
    part = {"input": content} | step | {"type": kind, "content": content} | ({"name": tool} if tool else {})
    if kind in RESULT_PARTS:
        part.pop("id", None)  # it numbers the record, not the call
    items = list(items_in(part, "assistant"))
    return base.with_items(items) if items else ()  # reasoning is often saved encrypted, with no text


def _with_role_remark(record: Record, addressee: str | None, remark: str | None) -> Sequence[Entry]:
    """Magentic-One writes `Orchestrator (thought)` and `Orchestrator (-> WebSurfer)` for a role."""
    if addressee:
        return (replace(record, addressees=(addressee,), successor=addressee),)
    note = replace(record, kind="note")
    if remark == "thought":
        return (note,)
    return note, SourceStop.from_text(record.text.strip().partition("\n")[0] or "ended")


def _unwrap(value: Any) -> Any:
    """A lone message beside the list, such as `last_message`, is a copy from it or no part of the chat."""
    fields = fields_of(value)
    if not any(objects_in(fields.get(key)) for key in LIST_KEYS):
        return value
    return {key: item for key, item in fields.items() if not is_message(fields_of(item))}


IMPORTER = replace(MessageFormat(is_message, read_message, _unwrap).importer("messages"), generic=True)
