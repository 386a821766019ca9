"""AutoGen AgentChat's messages, dumped or printed: alone, in a `TaskResult`, or in the saved state of a team."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from jamroom.engine.llm.content import CLASS, Fields, ToolResult, call_of, fields_of, name_of, objects_in, text_of
from jamroom.rooms.importers.message_format import MessageFormat
from jamroom.rooms.importers.records import HUMANS, SYSTEM, UNNAMED, Entry, Record, SourceStop
from jamroom.rooms.importers.times import time_in

_SOURCELESS = {"SystemMessage": SYSTEM, "FunctionExecutionResultMessage": "tool"}  # these are in a model's context


def _is_message(message: Fields) -> bool:
    kind = name_of(message.get("type"))
    if type(message.get("source")) is not str:
        return kind in _SOURCELESS and "content" in message
    return "models_usage" in message or kind.endswith(("Message", "Event"))


def read_message(message: Fields) -> Sequence[Entry] | None:
    if not _is_message(message):
        return None
    kind = name_of(message.get("type") or message.get(CLASS))
    if kind == "ModelClientStreamingChunkEvent":
        return ()  # the whole message follows its chunks
    author = name_of(message.get("source")) or _SOURCELESS.get(kind, UNNAMED)
    record = Record(author, "", person=author in HUMANS, time=time_in(message), key=name_of(message.get("id")))
    record = _with_content(record, kind, message).with_usage(message.get("models_usage"))
    return (record, SourceStop.from_text(record.text)) if kind == "StopMessage" else (record,)


def _with_content(record: Record, kind: str, message: Fields) -> Record:
    content = message.get("content")
    parts = objects_in(content)
    if parts and all("call_id" in part for part in parts):
        return record.with_results([_result(part) for part in parts])
    if parts and all("arguments" in part for part in parts):
        return replace(record, text=text_of(message.get("thought"))).with_calls([call_of(part) for part in parts])
    if kind == "CodeExecutionEvent":
        ran = fields_of(message.get("result"))
        output = record.with_result(text_of(ran.get("output")), "code", failed=bool(ran.get("exit_code")))
        return replace(output, answers=None)

    record = replace(record, text=text_of(content))
    if target := name_of(message.get("target")):
        return replace(record, addressees=(target,), successor=target)
    if kind == "SelectSpeakerEvent":
        names = record.text.split("\n")
        return replace(record, text=f"Next speaker: {', '.join(names)}", kind="note", successor=names[0])
    if kind == "ToolCallSummaryMessage":
        return replace(record, kind="tool")
    is_note = kind == "SystemMessage" or (kind.endswith("Event") and kind != "CodeGenerationEvent")
    return replace(record, kind="note") if is_note else record


def _result(part: Fields) -> ToolResult:
    failed = part.get("is_error") is True
    return ToolResult(name_of(part["call_id"]), name_of(part.get("name")), text_of(part.get("content")), failed)


def _unwrap(value: Any) -> Any:
    """A team's state has each message once in its manager's thread, and again in the context of every agent."""
    fields = fields_of(value)
    if "chat_message" in fields:
        return [*objects_in(fields.get("inner_messages")), fields["chat_message"]]
    states = fields_of(fields.get("agent_states")).values()
    return next(filter(None, (fields_of(state).get("message_thread") for state in states)), value)


IMPORTER = MessageFormat(_is_message, read_message, _unwrap, snapshots=True).importer("agentchat")
