"""A message that is a list of parts, in any framework's spelling: text, reasoning, tool calls and their results."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from jamroom.engine.llm.api import Item, Role
from jamroom.engine.llm.content import (
    Fields,
    ToolCall,
    ToolResult,
    as_json,
    call_of,
    fields_of,
    name_of,
    objects_in,
    text_of,
)
from jamroom.rooms.importers.records import Record
from jamroom.rooms.importers.tools import answering, calling

_CALLS = frozenset({
    "tool_use", "tool_call", "function_call", "custom_tool_call", "local_shell_call", "builtin_tool_call",
    "server_tool_use", "mcp_tool_use", "web_search_call",
})  # fmt: skip
_RESULTS = frozenset({
    "tool_result", "tool_return", "tool_call_response", "function_result", "function_response", "function_call_output",
    "custom_tool_call_output", "builtin_tool_return", "mcp_tool_result", "retry_prompt",
})  # fmt: skip
THOUGHTS = frozenset({"thinking", "reasoning", "redacted_thinking", "text_reasoning", "reasoning_content"})
# Gemini's parts have no type: one key holds the whole part.
_WRAPPED = {
    "functionCall": "function_call", "function_call": "function_call",
    "functionResponse": "function_response", "function_response": "function_response",
    "inlineData": "file", "inline_data": "file", "fileData": "file", "file_data": "file",
}  # fmt: skip
_ROLES: dict[str, Role] = {
    "system": "system", "developer": "system", "system_prompt": "system", "user": "user", "human": "user",
    "user_prompt": "user", "tool": "result", "function": "result",
}  # fmt: skip


def first(fields: Fields, *keys: str) -> Any:
    """The first of these fields that is there. Frameworks differ in what they call the same thing."""
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def items_of(message: Fields) -> list[Item]:
    """The pieces of a message. An item of the Responses API is a part and a message at once."""
    if "role" not in message and _kind(message) in _CALLS | _RESULTS | THOUGHTS:
        return list(items_in([message], "assistant"))
    role = _ROLES.get(name_of(message.get("role") or message.get("type")).lower(), "assistant")
    name = message.get("name")
    content = first(message, "parts", "contents", "content", "refusal")
    items = list(items_in(content, role))
    if role == "result" and not any(item.id for item in items):
        failed = bool(message.get("is_error") or message.get("error")) or message.get("status") == "error"
        text = text_of(content) or text_of(fields_of(message.get("error")).get("message"))
        tool = name_of(name or message.get("function"))
        return [Item("result", text, tool=tool, id=name_of(message.get("tool_call_id")), failed=failed)]
    if not any(item.role == "call" for item in items):
        items += map(_call, objects_in(message.get("tool_calls")) or objects_in([message.get("function_call")]))
    thought = text_of(message.get("reasoning_content"))
    return [item._replace(name=name_of(name)) for item in ([Item("thought", thought)] if thought else []) + items]


def items_in(content: Any, role: Role) -> Iterator[Item]:
    for part in content if type(content) is list else [content]:
        item = _item(part, role) if type(part) is dict else Item(role, text_of(part))
        if item.text or item.role in ("call", "result"):
            yield item


def _kind(part: Fields) -> str:
    return name_of(part.get("type") or part.get("part_kind")).replace("-", "_")


def _item(part: Fields, role: Role) -> Item:
    if not (kind := _kind(part)) and (key := next((key for key in _WRAPPED if part.get(key)), None)):
        kind = _WRAPPED[key]
        part = fields_of(part[key]) | {"type": kind}
    if kind in _CALLS:
        return _call(part)
    if kind in _RESULTS:
        return _result(part, kind)
    if kind in THOUGHTS or part.get("thought") is True:
        said = (text_of(part.get(key)) for key in ("thinking", "reasoning", "text", "summary", "content"))
        return Item("thought", "" if part.get("redacted") else next(filter(None, said), ""))
    if kind in ("text", "input_text", "output_text", *_ROLES) and part.get("text") is None:
        return Item(_ROLES.get(kind, role), text_of(part.get("content")))
    return Item(role, text_of({key: value for key, value in part.items() if value is not None} or None))


def _call(part: Fields) -> Item:
    named = {"name": first(part, "name", "tool_name", "toolName"), "id": first(part, "tool_call_id", "id")}
    call = call_of({"input": part.get("action")} | part | named)
    return Item("call", call.arguments, tool=call.tool or _kind(part), id=call.id)


def _result(part: Fields, kind: str) -> Item:
    value = first(part, "response", "result", "output", "content", "exception")
    failed = kind == "retry_prompt" or bool(part.get("is_error") or part.get("exception"))
    if kind.endswith("response") and fields_of(value).keys() == {"result"}:  # how Gemini wraps what is no object
        value = value["result"]
    is_text = type(value) is not list or all(map(_is_content, value))
    return Item(
        "result",
        text_of(value) if is_text else as_json(value),
        tool=name_of(first(part, "name", "tool_name")),
        id=name_of(first(part, "call_id", "tool_call_id", "tool_use_id", "id")),
        failed=failed or part.get("outcome") == "failed",
    )


def _is_content(part: Any) -> bool:
    return type(part) is dict and ("type" in part or "text" in part)


def records_of(base: Record, items: Sequence[Item]) -> list[Record]:
    """A message as records: its reasoning, each result that it brings, and then its words with its calls."""
    blank = replace(base, text="", tokens_in=0, tokens_out=0)
    records = []
    for item in items:
        if item.role in ("thought", "system"):
            records.append(replace(blank, text=item.text, kind="note"))
        elif item.role == "result":
            records.append(answering(blank, [ToolResult(item.id, item.tool, item.text, item.failed)]))
    text = text_of([item.text for item in items if item.role in ("user", "assistant")])
    calls = [ToolCall(item.id, item.tool, item.text) for item in items if item.role == "call"]
    if text or calls or not records:
        records.append(calling(replace(blank, text=text), calls))
    records[-1] = replace(records[-1], tokens_in=base.tokens_in, tokens_out=base.tokens_out)
    return records


def in_chat_form(items: Iterable[Item]) -> list[Fields]:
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
