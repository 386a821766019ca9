"""SWE-agent's `.traj` files. Every history item carries the agent's name, so only its role says who spoke."""

from collections.abc import Iterator

from msgspec.structs import replace

from jamroom.engine.core.events import StopReason, ToolUse
from jamroom.engine.llm.content import Fields, fields_of, items_of, name_of, objects_in, text_of, tokens_in
from jamroom.rooms.importers.importer import Sample, json_importer
from jamroom.rooms.importers.records import SYSTEM, Caption, ChatStart, Entry, Record, SourceStop, TokenUse

_LIMITS = ("exit_cost", "exit_context", "exit_total_execution_time")


def _attempts(value: Fields) -> list[Fields]:
    attempts = objects_in(value.get("attempts")) or [value]
    return [each for each in attempts if each.keys() >= {"trajectory", "history", "info"}]


def _read_attempt(attempt: Fields) -> Iterator[Entry]:
    yield ChatStart()
    history = objects_in(attempt["history"])
    if any(item.get("is_demo") for item in history):
        yield Caption("a demonstration in its prompt is left out")
    agent, has_acted = "agent", False
    for item in (item for item in history if not item.get("is_demo")):
        agent, role, text = name_of(item.get("agent")) or agent, item.get("role"), text_of(item.get("content"))
        if role == "system":
            yield Record(SYSTEM, text, "note")
        elif role == "assistant":
            has_acted = True
            *thoughts, reply = Record(agent, "").with_items(items_of(item))
            # Without function calling, the command is part of the reply's text.
            if not reply.calls and (command := text_of(item.get("action")).split()):
                reply = replace(reply, kind="tool", tool=ToolUse(command[0]), calls=(("", command[0]),))
            yield from (*thoughts, reply)
        elif has_acted:
            yield Record(agent, "").with_result(text)
        else:
            yield Record("user", text, person=True)
    info = fields_of(attempt["info"])
    stats = fields_of(info.get("model_stats"))
    yield TokenUse(agent, *tokens_in({"input": stats.get("tokens_sent"), "output": stats.get("tokens_received")}))
    if status := name_of(info.get("exit_status")):
        reason: StopReason = "exhausted" if any(limit in status for limit in _LIMITS) else "failed"
        yield SourceStop("finished" if status in ("submitted", "exit_command") else reason, status)


def _read(sample: Sample) -> Iterator[Entry]:
    return (entry for value in sample.objects for attempt in _attempts(value) for entry in _read_attempt(attempt))


IMPORTER = json_importer("swe-agent", lambda value: bool(_attempts(value)), _read)
