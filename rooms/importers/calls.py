"""Turns the model calls in a file into events, with the same code that transcribes a recording."""

from collections.abc import Iterable

from jamroom.engine.core import limits
from jamroom.engine.core.events import Event
from jamroom.engine.llm.content import Fields, Item
from jamroom.engine.llm.request import Request
from jamroom.engine.log.header import Header, Source
from jamroom.engine.provenance.transcriber import CallOutcome, CallTranscriber, OpenCall
from jamroom.rooms.importers.records import CallEntry, Caption, ChatEntry, ChatStart, ModelCall, SourceStop, WireCall

_NORMAL_FINISH = frozenset(
    {"stop", "tool_call", "tool_calls", "tool-calls", "tool_use", "end_turn", "completed", "stop_sequence"}
)


def transcribe_calls(entries: Iterable[ChatEntry | CallEntry], title: str, format: str) -> tuple[Header, list[Event]]:
    transcriber = CallTranscriber(title)
    for entry in entries:
        if type(entry) is ModelCall:
            _transcribe(entry, transcriber)
        elif type(entry) is WireCall:
            call = OpenCall(entry.request, entry.agent, entry.partial, entry.session)
            transcriber.begin(call)
            transcriber.end(call, CallOutcome(entry.response, entry.status, entry.error))
        elif type(entry) is ChatStart:
            transcriber.new_chat(entry.number, entry.title)
        elif type(entry) is Caption:
            transcriber.remark(entry.text)
        elif type(entry) is SourceStop:
            transcriber.stop(entry.reason, entry.detail)
    return Header(transcriber.room, source=Source(format, True, True)), transcriber.events


def _transcribe(made: ModelCall, transcriber: CallTranscriber) -> None:
    for item in (*made.sent, *made.reply, *made.results):
        limits.check_message(item.text)
    call = OpenCall(Request("chat", made.settings | {"messages": _in_chat_form(made.sent)}), made.agent, made.partial)
    finish = "stop" if made.finish.lower() in _NORMAL_FINISH else made.finish
    choices = [{"message": message, "finish_reason": finish} for message in _in_chat_form(made.reply)]
    status = 0 if made.error and not choices else 200
    transcriber.begin(call)
    transcriber.end(
        call, CallOutcome({"choices": choices, "usage": made.usage}, status, made.error, made.millis, made.time)
    )
    if made.results:
        transcriber.add_results(made.results)


def _in_chat_form(items: Iterable[Item]) -> list[Fields]:
    """The messages of a Chat Completions request that would hold these items."""
    messages: list[Fields] = []
    for item in items:
        named = {"name": item.name} if item.name else {}
        if item.role == "result":
            flagged = {"is_error": True} if item.failed else {}
            messages.append({"role": "tool", "tool_call_id": item.id, "content": item.text} | flagged)
        elif item.role == "call":
            call = {"id": item.id, "type": "function", "function": {"name": item.tool, "arguments": item.text}}
            messages.append({"role": "assistant", **named, "tool_calls": [call]})
        elif item.role == "thought":
            messages.append({"role": "assistant", "reasoning_content": item.text})
        elif item.lead:
            texts = item.text[: item.lead], item.text[item.lead :].removeprefix("\n")
            messages.append({"role": item.role, **named, "content": [{"type": "text", "text": t} for t in texts]})
        else:
            messages.append({"role": item.role, **named, "content": item.text})
    return messages
