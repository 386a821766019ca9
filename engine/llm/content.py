"""What every framework's messages hold: text in parts, tool calls, tool results and token counts."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Fields = dict[str, Any]

CLASS = "_class"  # the key under which an object that was printed, not dumped, has the name of its class

_CALL_PARTS = ("tool_use", "tool_call", "function_call")
_MEDIA = re.compile("image|audio|video|file|document", re.IGNORECASE)
_MEDIA_NOTE = re.compile(r"\[[^,]{1,100}, [\d,]+ bytes]")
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


def text_of(content: Any) -> str:
    """Content as text, be it null, a string, a list of lines or a list of parts."""
    if type(content) is str:
        return content
    if type(content) is not list:
        return _part(content)
    parts = [_part(part) for part in content if type(part) is not dict or part.get("type") not in _CALL_PARTS]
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
    return next((value for value in values if type(value) is str and _MEDIA_NOTE.fullmatch(value)), f"[{kind}]")


def media_note(media_type: str, size: int) -> str:
    """What a recording keeps in place of a file's bytes."""
    return f"[{media_type}, {size:,} bytes]"


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def call_of(call: Fields) -> ToolCall:
    function = fields_of(call.get("function")) or call
    arguments = function.get("arguments", function.get("args", function.get("input")))
    return ToolCall(
        name_of(call.get("call_id") or call.get("id")),
        name_of(function.get("name") or call.get("function")),
        arguments if type(arguments) is str else "" if arguments is None else as_json(arguments),
    )


def calls_in(message: Fields) -> list[ToolCall]:
    """The calls that a message makes. Some frameworks repeat them in two places, so the first place is taken."""
    listed = objects_in(message.get("tool_calls")) or objects_in([message.get("function_call")])
    parts = [part for part in objects_in(message.get("content")) if part.get("type") in _CALL_PARTS]
    return [call_of(call) for call in listed or parts]


def reads_as_error(text: str) -> bool:
    return bool(_ERROR.match(text, 0, 200))


def call_in_words(tool: str, arguments: str) -> str:
    return f"{tool}({'' if arguments == '{}' else arguments})"


def tokens_in(usage: Any) -> tuple[int, int]:
    """How many were read, and how many written."""
    return _count(fields_of(usage), _USED), _count(fields_of(usage), _MADE)


def _count(usage: Fields, keys: Sequence[str]) -> int:
    return next((count for key in keys if type(count := usage.get(key)) is int and 0 <= count < 2**53), 0)
