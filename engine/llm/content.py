"""Reads the content of a message, however a framework spells it: text, reasoning, tool calls, results and usage."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

Fields = dict[str, Any]
Role = Literal["system", "user", "assistant", "call", "result", "thought"]

CLASS = "_class"  # the key under which an object that was printed, not dumped, has the name of its class

CALL_PARTS = frozenset({
    "tool_use", "tool_call", "function_call", "custom_tool_call", "local_shell_call", "builtin_tool_call",
    "server_tool_use", "mcp_tool_use", "web_search_call",
})  # fmt: skip
RESULT_PARTS = frozenset({
    "tool_result", "tool_return", "tool_response", "tool_output", "tool_call_response", "function_result",
    "function_response", "function_call_output", "custom_tool_call_output", "builtin_tool_return", "mcp_tool_result",
    "retry_prompt",
})  # fmt: skip
THOUGHT_PARTS = frozenset({"thinking", "reasoning", "redacted_thinking", "text_reasoning", "reasoning_content"})
# Gemini's and Bedrock's parts have no type: one key holds the whole part.
_WRAPPED = {
    "functionCall": "tool_call", "function_call": "tool_call", "toolUse": "tool_call",
    "functionResponse": "function_response", "function_response": "function_response", "toolResult": "tool_result",
    "inlineData": "file", "inline_data": "file", "fileData": "file", "file_data": "file",
    "reasoningContent": "reasoning",
}  # fmt: skip
_ROLES: dict[str, Role] = {
    "system": "system", "developer": "system", "system_prompt": "system", "user": "user", "human": "user",
    "user_prompt": "user", "tool": "result", "function": "result",
}  # fmt: skip
_TOOL_NAME_KEYS = ("tool_name", "toolName", "function_name", "name")
_CALL_ID_KEYS = ("call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "id")
_MEDIA = re.compile("image|audio|video|file|document", re.IGNORECASE)
MEDIA_NOTE = re.compile(r"\[[^,]{1,100}, [\d,]+ bytes]")
_ERROR = re.compile(
    r"""\s*(\w*(Error|ERROR|Exception)(:|$| \w+ing\b|\()|error:|Traceback \(|\{\s*["']error["']:\s*["'{][^"'}])"""
)
HANDOFF_TOOL = re.compile(r"(?:transfer|handoff)_(?:back_)?to_(.+)")
COLOUR = re.compile(r"\x1b\[[\d;?]*+[A-Za-z]")
_USED = (
    "prompt_tokens", "input_tokens", "promptTokens", "promptTokenCount", "prompt_token_count", "input_token_count",
    "input", "prompt",
)  # fmt: skip
_MADE = (
    "completion_tokens", "output_tokens", "completionTokens", "candidatesTokenCount", "candidates_token_count",
    "output_token_count", "output", "completion",
)  # fmt: skip


class Item(Struct, frozen=True, gc=False, cache_hash=True):
    """One piece of a prompt or a reply. The text of a call is its arguments."""

    role: Role
    text: str
    name: str = ""  # of its speaker, if the request gives one
    tool: str = ""
    id: str = ""  # joins a call to its result
    failed: bool = False
    lead: int = 0  # the length of its first part, if it has several
    summary: bool = False  # the server wrote it to replace what came before


class ToolCall(NamedTuple):
    id: str
    tool: str
    arguments: str


class ToolResult(NamedTuple):
    id: str
    tool: str
    text: str
    failed: bool = False  # as the source flags it; a text that reads as an error fails too


def name_of(value: Any) -> str:
    """A name or an id, which may have been saved as a number or as an object with a name."""
    if type(value) is dict:
        value = value.get("name") or value.get("role") or value.get("id")
    if type(value) is not str:
        return str(value) if type(value) is int else ""
    return (COLOUR.sub("", value) if "\x1b" in value else value).strip()


def fields_of(value: Any) -> Fields:
    return value if type(value) is dict else {}


def objects_in(value: Any) -> list[Fields]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def first_of(fields: Fields, *keys: str) -> Any:
    """The first of these fields that is not null."""
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def text_of(content: Any) -> str:
    """Content as text, be it null, a string, a list of lines or a list of parts."""
    if type(content) is str:
        return content
    if type(content) is not list:
        return _part(content)
    parts = [_part(part) for part in content if type(part) is not dict or _part_type(part) not in CALL_PARTS]
    return "".join(part if part.endswith("\n") else f"{part}\n" for part in parts[:-1]) + "".join(parts[-1:])


def _part(part: Any) -> str:
    if part is None or type(part) is str:
        return part or ""
    if type(part) is dict:
        kind = name_of(part.get("type") or part.get(CLASS))
        if type(text := part.get("text")) is str or kind == "text":
            return text_of(text)
        if media := _MEDIA.search("image" if part.keys() == {"data"} else kind):
            return _media_in_words(part, media[0].lower())
        if type(text := part.get(kind)) is str:  # a thought or a refusal is kept under the name of its type
            return text
    return as_json(part)


def _media_in_words(part: Fields, kind: str) -> str:
    source = fields_of(part.get("source"))
    if source.get("type") == "text":  # a document that is given as its text
        return text_of(source.get("data"))
    values = [*part.values(), *(inner for value in part.values() for inner in fields_of(value).values())]
    return next((value for value in values if type(value) is str and MEDIA_NOTE.fullmatch(value)), f"[{kind}]")


def media_note(media_type: str, size: int) -> str:
    """What a recording keeps in place of a file's bytes."""
    return f"[{media_type}, {size:,} bytes]"


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def call_of(call: Fields) -> ToolCall:
    function = fields_of(call.get("function")) or call
    arguments = first_of(function, "arguments", "args", "input")
    return ToolCall(
        name_of(first_of(call, *_CALL_ID_KEYS)),
        name_of(first_of(function, *_TOOL_NAME_KEYS) or call.get("function")),
        arguments if type(arguments) is str else "" if arguments is None else as_json(arguments),
    )


def items_of(message: Fields) -> list[Item]:
    """The pieces of a message. An item of the Responses API has no role, and is read as a single part."""
    if "role" not in message and _part_type(message) in CALL_PARTS | RESULT_PARTS | THOUGHT_PARTS:
        return list(items_in([message], "assistant"))
    role = _ROLES.get(name_of(message.get("role") or message.get("type")).lower(), "assistant")
    name = name_of(message.get("name"))
    content = first_of(message, "parts", "contents", "content", "refusal")
    items = list(items_in(content, role))
    if role == "result" and not any(item.id for item in items):
        failed = bool(message.get("is_error") or message.get("error")) or message.get("status") == "error"
        text = text_of(content) or text_of(fields_of(message.get("error")).get("message"))
        tool = name or name_of(message.get("function"))
        return [Item("result", text, tool=tool, id=name_of(message.get("tool_call_id")), failed=failed)]
    # Some frameworks give each call both as a part and in a list beside the content.
    if listed := objects_in(message.get("tool_calls")) or objects_in([message.get("function_call")]):
        items = [*(item for item in items if item.role != "call"), *map(_call_item, listed)]
    thought = text_of(message.get("reasoning_content"))
    return [replace(item, name=name) for item in ([Item("thought", thought)] if thought else []) + items]


def items_in(content: Any, role: Role) -> Iterator[Item]:
    """The pieces of a message's content. Plain text gets this role."""
    for part in content if type(content) is list else [content]:
        item = _part_item(part, role) if type(part) is dict else Item(role, text_of(part))
        if item.text or item.role in ("call", "result"):
            yield item


def _part_type(part: Fields) -> str:
    return name_of(part.get("type") or part.get("part_kind")).replace("-", "_")


def _part_item(part: Fields, role: Role) -> Item:
    if not (kind := _part_type(part)) and (key := next((key for key in _WRAPPED if part.get(key)), None)):
        kind = _WRAPPED[key]
        part = fields_of(part[key]) | {"type": kind}
    if kind in CALL_PARTS:
        return _call_item(part)
    if kind in RESULT_PARTS:
        return _result_item(part, kind)
    if kind in THOUGHT_PARTS or part.get("thought") is True:
        keys = ("thinking", "reasoning", "reasoningText", "text", "summary", "content")
        return Item(
            "thought", "" if part.get("redacted") else next(filter(None, map(text_of, map(part.get, keys))), "")
        )
    if kind in ("text", "input_text", "output_text", *_ROLES) and part.get("text") is None:
        return Item(_ROLES.get(kind, role), text_of(part.get("content")))
    return Item(role, text_of({key: value for key, value in part.items() if value is not None} or None))


def _call_item(part: Fields) -> Item:
    call = call_of({"input": part.get("action")} | part)
    return Item("call", call.arguments, tool=call.tool or _part_type(part), id=call.id)


def _result_item(part: Fields, kind: str) -> Item:
    value = first_of(part, "response", "result", "output", "content", "exception")
    failed = kind == "retry_prompt" or any(map(part.get, ("is_error", "isError", "exception")))
    failed = failed or first_of(part, "outcome", "status") in ("failed", "error")
    if kind.endswith("response") and fields_of(value).keys() == {"result"}:  # Gemini's wrapper for a plain value
        value = value["result"]
    elif fields_of(value).keys() == {"type", "value"}:  # the Vercel AI SDK's wrapper
        failed, value = failed or name_of(value["type"]).startswith("error"), value["value"]
    is_text = type(value) is not list or all(fields_of(each).keys() & {"type", "text"} for each in value)
    tool, id = name_of(first_of(part, *_TOOL_NAME_KEYS)), name_of(first_of(part, *_CALL_ID_KEYS))
    return Item("result", text_of(value) if is_text else as_json(value), tool=tool, id=id, failed=failed)


def reads_as_error(text: str) -> bool:
    return bool(_ERROR.match(text, 0, 200))


def call_in_words(tool: str, arguments: str) -> str:
    return f"{tool}({'' if arguments == '{}' else arguments})"


def tokens_in(usage: Any) -> tuple[int, int]:
    """How many were read, and how many written."""
    return _count(fields_of(usage), _USED), _count(fields_of(usage), _MADE)


def _count(usage: Fields, keys: Sequence[str]) -> int:
    return next((count for key in keys if type(count := usage.get(key)) is int and 0 <= count < 2**53), 0)
