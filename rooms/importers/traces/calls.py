"""The call of a model that a span holds, in the conventions of `gen_ai`, OpenInference, OpenLLMetry or Vercel."""

import re
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from jamroom.engine.llm.content import (
    Fields,
    Item,
    Role,
    fields_of,
    first_of,
    items_in,
    items_of,
    name_of,
    objects_in,
    text_of,
)
from jamroom.rooms.importers.records import ModelCall
from jamroom.rooms.importers.traces.spans import TraceSpan, unflattened
from jamroom.rooms.io.jsontext import json_in

HIDDEN = "__REDACTED__"  # what OpenInference writes in place of content
_KINDS = frozenset({"llm", "chat", "generate_content", "text_completion", "completion", "generation"})
_INPUT = ("gen_ai.input.messages", "gcp.vertex.agent.llm_request", "ai.prompt.messages", "gen_ai.prompt")
_OUTPUT = ("gen_ai.output.messages", "gcp.vertex.agent.llm_response", "gen_ai.completion")
_FLAT_INPUT, _FLAT_OUTPUT = ("llm.input_messages", "gen_ai.prompt"), ("llm.output_messages", "gen_ai.completion")
_TOKENS_IN = ("gen_ai.usage.input_tokens", "llm.token_count.prompt", "gen_ai.usage.prompt_tokens")
_TOKENS_OUT = ("gen_ai.usage.output_tokens", "llm.token_count.completion", "gen_ai.usage.completion_tokens")
_CACHE_READ = ("gen_ai.usage.cache_read.input_tokens", "llm.token_count.prompt_details.cache_read")
_CACHE_WRITTEN = ("gen_ai.usage.cache_creation.input_tokens", "llm.token_count.prompt_details.cache_write")
_PART_KEYS = {"text", "type", "toolUse", "toolResult", "reasoningContent"}
_MESSAGE_EVENT, _CHOICE_EVENT = re.compile(r"gen_ai\.(\w+)\.message"), re.compile(r"gen_ai\.()choice")


def is_call(span: TraceSpan) -> bool:
    if span.kind:
        return span.kind in _KINDS
    has_input = type(span.value(*_INPUT)) in (list, dict) or bool(span.events and span.value("gen_ai.request.model"))
    return has_input and bool(_request_items(span)[0])


def call_in(span: TraceSpan, agent: str) -> ModelCall:
    sent, partial = _request_items(span)
    reply = _read_messages(span, _OUTPUT, _FLAT_OUTPUT, "output.value", "assistant")
    reply = reply or _event_items(span, _CHOICE_EVENT) or _vercel_reply(span)
    finish = span.value(
        "gen_ai.response.finish_reasons", "llm.finish_reason", "ai.response.finishReason", "finish_reason"
    )
    settings = {"model": span.value("gen_ai.request.model", "llm.model_name"), "tools": _tools(span)}
    cache = {"cached_tokens": _count(span, _CACHE_READ), "cache_write_tokens": _count(span, _CACHE_WRITTEN)}
    usage = {"input": _count(span, _TOKENS_IN), "output": _count(span, _TOKENS_OUT), "prompt_tokens_details": cache}
    return ModelCall(
        sent, [item for item in reply if item.role in ("assistant", "call")], agent,
        {key: value for key, value in settings.items() if value}, usage,
        name_of(finish[0] if type(finish) is list and finish else finish), span.error,
        max(0, round(1000 * (span.end - span.start))), span.end or None, partial,
    )  # fmt: skip


def _count(span: TraceSpan, keys: tuple[str, ...]) -> object:
    count = span.value(*keys)
    return int(count) if type(count) is float and count.is_integer() else count


def result_in(span: TraceSpan) -> Item | None:
    """What a tool returned, if this is the span of one."""
    if span.kind not in ("tool", "execute_tool"):
        return None
    value = first_of(span.attributes, "gen_ai.tool.call.result", "output.value", "ai.toolCall.result")
    tool = span.value("gen_ai.tool.name", "tool.name", "ai.toolCall.name") or span.name
    id = span.value("gen_ai.tool.call.id", "tool.id", "ai.toolCall.id")
    text = span.error or text_of(value) or text_of([item.text for item in _event_items(span, _CHOICE_EVENT)])
    return Item("result", text, tool=name_of(tool), id=name_of(id), failed=bool(span.error)) if text else None


def is_cut(span: TraceSpan, side: str) -> bool:
    """Whether a limit on length has cut its "input" or its "output"."""
    return any(_is_broken(span.value(key)) for key in (f"gen_ai.{side}.messages", f"{side}.value"))


def _is_broken(value: Any) -> bool:
    """What starts as JSON would have been parsed, if it were whole."""
    return type(value) is str and value.lstrip().startswith(('{"', "[{"))


def reply_id(span: TraceSpan) -> str:
    return name_of(span.value("gen_ai.response.id") or fields_of(span.value("output.value")).get("id"))


def previous_id(span: TraceSpan) -> str:
    """The id of the response that the server was to put before this call's input."""
    settings = fields_of(span.value("llm.invocation_parameters"))
    held = name_of(span.value("gen_ai.conversation.id"))
    return name_of(settings.get("previous_response_id")) or (held if held.startswith("resp_") else "")


def _request_items(span: TraceSpan) -> tuple[list[Item], bool]:
    """The request, and whether part of it is missing. Limits drop the first attributes or cut their JSON short."""
    system = list(items_in(span.value("gen_ai.system_instructions"), "system"))
    whole = span.value(*_INPUT, "input.value")
    broken = _is_broken(whole)
    if span.dropped and not broken and (items := _messages(whole, "user")):
        return system + items, False
    items = _read_messages(span, _INPUT, _FLAT_INPUT, "input.value", "user") or _event_items(span, _MESSAGE_EVENT)
    is_hidden = any(item.text == HIDDEN for item in items)
    system = [] if items and items[0].role == "system" else system
    return [item for item in system + items if item.text != HIDDEN], broken or is_hidden or span.dropped or not items


def _read_messages(
    span: TraceSpan, keys: tuple[str, ...], prefixes: tuple[str, ...], body: str, role: Role
) -> list[Item]:
    flat = next(filter(None, map(span.listed, prefixes)), [])
    listed = [item for message in flat for item in _items({"role": role} | _message(message))]
    return _messages(span.value(*keys), role) or listed or _messages(span.value(body), role)


def _event_items(span: TraceSpan, name: re.Pattern[str]) -> list[Item]:
    """Up to version 1.36 of the conventions, each message is an event of the span, and so is the reply."""
    items = []
    for found, event in ((name.fullmatch(own), event) for own, event in span.events):
        fields = event | fields_of(json_in(event.get("gen_ai.event.content")))
        if not found or fields.get("index"):
            continue
        content = first_of(fields, "content", "message")
        parsed = json_in(content)  # a reply that is merely written as JSON stays as text
        if fields_of(parsed).keys() & {"role", "tool_calls"} or (type(content) is dict and "content" in content):
            fields, content = fields | parsed, parsed.get("content")
        elif objects_in(parsed) and objects_in(parsed)[0].keys() & _PART_KEYS:
            content = parsed
        calls = json_in(fields.get("tool_calls"))
        message = {"content": content, "tool_calls": calls, "tool_call_id": fields.get("id")}
        items += _items(message | {"role": found[1] or "assistant"})
    return items


def _vercel_reply(span: TraceSpan) -> list[Item]:
    text = first_of(span.attributes, "ai.response.text", "ai.response.object", "ai.result.text")
    calls = span.value("ai.response.toolCalls", "ai.result.toolCalls")
    return items_of({"role": "assistant", "content": text, "tool_calls": calls})


def _message(flat: Fields) -> Fields:
    fields = _without(flat, "message.")
    parts = [_without(part, "message_content.") for part in unflattened(fields, "contents")]
    calls = [_without(_without(call, "tool_call."), "function.") for call in unflattened(fields, "tool_calls")]
    kept = {key: fields[key] for key in ("role", "name", "tool_call_id") if key in fields}
    return kept | {"content": parts or fields.get("content"), "tool_calls": calls}


def _without(fields: Fields, prefix: str) -> Fields:
    return {key.removeprefix(prefix): value for key, value in fields.items()}


def _messages(value: Any, role: Role) -> list[Item]:
    """The items in a list of messages, in one message, or in the body of a request or a response."""
    if type(value) is str:
        return [] if _is_broken(value) or value in ("", HIDDEN) else [Item(role, value)]
    if type(value) is list:
        return [item for each in value for item in _messages(each, role)]
    if not (fields := fields_of(value)):
        return []
    if "lc" in fields:  # a LangChain message
        return _messages(fields.get("kwargs"), role)
    if "role" in fields or ("type" in fields and not fields.keys() & {"output", "messages"}) or "call_id" in fields:
        return _items(fields)
    system = first_of(fields, "system", "instructions") or fields_of(fields.get("config")).get("system_instruction")
    inner = first_of(fields, "messages", "choices", "message", "contents", "content", "output", "input")
    return [*items_in(system if role == "user" else None, "system"), *_messages(inner, role)]


def _items(message: Fields) -> list[Item]:
    """The texts of one message stay together, since the first may be a prefix that a framework put before a quote."""
    items: list[Item] = []
    for role, group in groupby(items_of(message), key=lambda item: item.role):
        own = list(group)
        if role == "user" and len(own) > 1:
            own = [replace(own[0], text=text_of([item.text for item in own]), lead=len(own[0].text))]
        items += own
    return items


def _tools(span: TraceSpan) -> list[Fields]:
    flat = [json_in(tool.get("tool.json_schema")) for tool in span.listed("llm.tools")]
    listed = span.value("gen_ai.tool.definitions", "ai.prompt.tools") or flat
    return objects_in(list(map(json_in, listed))) if type(listed) is list else []
