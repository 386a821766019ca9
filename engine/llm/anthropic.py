"""Anthropic's Messages."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from jamroom.engine.llm.api import (
    Api,
    ModelReply,
    StreamEvent,
    TokenCounts,
    call_item,
    count_at,
    index_of,
    message_items,
)
from jamroom.engine.llm.content import Fields, Item, Role, as_json, fields_of, name_of, objects_in, text_of

_BY_CHOICE = ("", "end_turn", "tool_use", "stop_sequence", "pause_turn", "compaction")
_GROWING = ("text", "thinking", "signature")
_ENDING = ("stop_reason", "stop_sequence")
_BLOCK_KINDS = ("thinking", "tool_use", "tool_result", "compaction")  # how a block's type ends; any other is text


class AnthropicMessagesApi(Api):
    name = "messages"
    paths = ("/messages",)
    instructions = "system"
    inherited_keys = ("system", "tools")

    def serves(self, path: str) -> bool:
        return super().serves(path) and "/threads/" not in path  # OpenAI's Assistants store messages there

    def user_id(self, body: Fields) -> str:
        return name_of(fields_of(body.get("metadata")).get("user_id"))

    def with_line(self, body: Fields, text: str) -> Fields:
        """A last message of the assistant's is the start of its answer, and must stay last."""
        entries = self.entries(body)
        at = len(entries) - any(entry.get("role") == "assistant" for entry in objects_in(entries[-1:]))
        return body | {self.history: [*entries[:at], {"role": "user", "content": text}, *entries[at:]]}

    def items(self, entry: Fields) -> Iterator[Item]:
        role, content = entry.get("role"), entry.get("content")
        if type(content) is not list:
            yield from message_items(role, content)
            return
        for kind, blocks in groupby(objects_in(content), _kind):
            if kind == "text":
                yield from message_items(role, list(blocks))
            elif kind == "tool_use":
                yield from map(call_item, blocks)
            elif kind == "thinking":
                yield from (Item("thought", text_of(block["thinking"])) for block in blocks if "thinking" in block)
            elif kind == "compaction":  # one with no content failed, and replaces nothing
                summaries = (text_of(block.get("content")) for block in blocks)
                yield from (Item("assistant", text, summary=True) for text in summaries if text)
            else:
                yield from map(_result, blocks)

    def reply(self, response: Fields) -> ModelReply:
        reason = name_of(response.get("stop_reason"))
        items = self.items({"role": "assistant", "content": response.get("content")})
        return ModelReply(list(items), _usage(fields_of(response.get("usage"))), "" if reason in _BY_CHOICE else reason)

    def ends(self, event: StreamEvent) -> bool:
        return fields_of(event).get("type") in ("message_stop", "error")

    def assembled(self, events: Sequence[Fields]) -> Fields:
        response: Fields = {}
        blocks: dict[object, Fields] = {}
        for event in events:
            kind, index, delta = event.get("type"), index_of(event.get("index")), fields_of(event.get("delta"))
            if kind == "message_start":
                response |= fields_of(event.get("message"))
            elif kind == "content_block_start":
                blocks[index] = dict(fields_of(event.get("content_block")))
            elif kind == "content_block_delta":
                _grow(blocks.setdefault(index, {}), delta)
            elif kind == "message_delta":
                counted = {key: count for key, count in fields_of(event.get("usage")).items() if count is not None}
                response |= delta | {"usage": fields_of(response.get("usage")) | counted}
                if edits := event.get("context_management"):
                    response["context_management"] = edits
            elif kind == "error":
                response["error"] = event.get("error")
        for block in blocks.values():
            with suppress(ValueError, RecursionError):  # the arguments were cut off, or there are none
                block["input"] = json.loads(text_of(block.pop("partial_json", "")))
        return response | {"content": list(blocks.values())}

    def streamed(self, response: Fields, body: Fields) -> Iterator[StreamEvent]:
        opening = {key: value for key, value in response.items() if key != "error"}
        yield {"type": "message_start", "message": opening | {"content": []} | dict.fromkeys(_ENDING)}
        for index, block in enumerate(objects_in(response.get("content"))):
            deltas = [{"type": f"{key}_delta", key: block[key]} for key in _GROWING if key in block]
            emptied: Fields = {key: "" for key in _GROWING if key in block}
            if "input" in block:
                deltas.append({"type": "input_json_delta", "partial_json": as_json(block["input"])})
                emptied["input"] = {}
            if block.get("type") == "compaction":
                emptied = dict.fromkeys(block.keys() & {"content", "encrypted_content"})
                deltas = [{"type": "compaction_delta"} | {key: block[key] for key in sorted(emptied)}]
            yield {"type": "content_block_start", "index": index, "content_block": block | emptied}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        if response.get("error"):
            yield {"type": "error", "error": response["error"]}
            return
        closing = {key: response[key] for key in ("usage", "context_management") if key in response}
        yield {"type": "message_delta", "delta": {key: response.get(key) for key in _ENDING}} | closing
        yield {"type": "message_stop"}

    def answer(self, text: str, id: str, body: Fields) -> Fields:
        return {
            "id": f"msg_{id}", "type": "message", "role": "assistant", "model": body.get("model"),
            "content": [{"type": "text", "text": text}], "stop_reason": "end_turn", "stop_sequence": None,
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }  # fmt: skip

    def previous_id(self, body: Fields) -> str:
        return name_of(fields_of(body.get("thread")).get("previous_message_id"))

    def kept_entries(self, body: Fields, response: Fields) -> list[Fields] | None:
        return [{"role": "assistant", "content": response.get("content")}] if body.get("thread") else None

    def self_contained(self, body: Fields, entries: list[Any], unlink: bool) -> Fields:
        return body | {self.history: entries} | ({"thread": {"type": "create"}} if unlink else {})

    def cleared_ids(self, body: Fields, items: Sequence[Item], response: Fields) -> list[tuple[Role, str]]:
        """The response gives only a count. The server clears the oldest results of the tools that are not exempt."""
        count = count_at(_clearing(response, "applied_edits"), "cleared_tool_uses")
        if not count:
            return []
        rule = _clearing(body, "edits")
        exempt, inputs = _listed(rule.get("exclude_tools")), rule.get("clear_tool_inputs")
        calls = [item for item in items if item.role == "call" and item.tool not in exempt][:count]
        cleared: list[tuple[Role, str]] = [("result", call.id) for call in calls]
        return cleared + [("call", call.id) for call in calls if inputs is True or call.tool in _listed(inputs)]


def _listed(value: Any) -> list[Any]:
    return value if type(value) is list else []


def _clearing(fields: Fields, key: str) -> Fields:
    edits = objects_in(fields_of(fields.get("context_management")).get(key))
    return next((edit for edit in edits if name_of(edit.get("type")).startswith("clear_tool_uses")), {})


def _usage(usage: Fields) -> TokenCounts:
    """The top-level counts leave out what a compaction took, and `input_tokens` leaves out the cache."""
    parts = [usage, *(each for each in objects_in(usage.get("iterations")) if each.get("type") == "compaction")]

    def total(*keys: str) -> int | None:
        counts = [count for part in parts for key in keys if (count := count_at(part, key)) is not None]
        return sum(counts) if counts else None

    read, written = "cache_read_input_tokens", "cache_creation_input_tokens"
    return TokenCounts(total("input_tokens", read, written), total("output_tokens"), total(read), total(written))


def _kind(block: Fields) -> str:
    return next((kind for kind in _BLOCK_KINDS if name_of(block.get("type")).endswith(kind)), "text")


def _result(block: Fields) -> Item:
    """The result of one of the server's own tools is an object: an error's code, or what a command printed."""
    content = block.get("content")
    fields = fields_of(content)
    if "error_code" in fields:
        content = ": ".join(text_of(fields[key]) for key in ("error_code", "error_message") if fields.get(key))
    elif "stdout" in fields:
        content = [fields[key] for key in ("stdout", "stderr") if fields.get(key)]
    elif block.get("type") == "web_search_tool_result":  # the pages themselves are encrypted
        content = [f"{text_of(page.get('title'))} {text_of(page.get('url'))}" for page in objects_in(content)]
    failed = block.get("is_error") is True or "error_code" in fields or bool(fields.get("return_code"))
    return Item("result", text_of(content), id=name_of(block.get("tool_use_id")), failed=failed)


def _grow(block: Fields, delta: Fields) -> None:
    for key in delta.keys() & {*_GROWING, "partial_json"}:
        block[key] = text_of(block.get(key)) + text_of(delta[key])
    if delta.get("type") == "compaction_delta":  # the summary comes in one piece
        block |= {key: value for key, value in delta.items() if key != "type"}
    if "citation" in delta:
        block["citations"] = [*objects_in(block.get("citations")), delta["citation"]]
