"""The events of AG2's `run()`, dumped or printed one by one."""

from collections.abc import Sequence

from jamroom.engine.llm.content import Fields, fields_of, name_of, text_of
from jamroom.rooms.importers.formats.messages import read_message
from jamroom.rooms.importers.message_format import MessageFormat
from jamroom.rooms.importers.records import SYSTEM, Caption, Entry, Record, SourceStop

_SPOKEN = ("text", "tool_call", "tool_response", "function_call", "function_response")
_REPEATED = ("execute_function", "executed_function", "stream", "run_completion")  # in other events


def _is_event(event: Fields) -> bool:
    return type(event.get("type")) is str and "uuid" in fields_of(event.get("content"))


def _read_event(event: Fields) -> Sequence[Entry] | None:
    if not _is_event(event):
        return None
    kind, content = event["type"], event["content"]
    if kind in _SPOKEN:
        return read_message(content)
    if kind == "group_chat_run_chat":
        speaker = name_of(content.get("speaker"))
        return (Record(SYSTEM, f"Next speaker: {speaker}", "note", successor=speaker),)
    if kind == "termination":
        return (SourceStop.from_text(text_of(content.get("termination_reason"))),)
    if kind == "error":
        return (SourceStop("failed", text_of(content.get("error"))),)
    return () if kind in _REPEATED else (Caption(kind.replace("_", " ")),)


IMPORTER = MessageFormat(_is_event, _read_event).importer("ag2-events")
