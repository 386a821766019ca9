"""Anthropic's Messages."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from jamroom.engine.llm.api import Api, Item, ModelReply, StreamEvent, called, spoken
from jamroom.engine.llm.content import Fields, as_json, fields_of, name_of, objects_in, text_of, tokens_in

_BY_CHOICE = ("", "end_turn", "tool_use", "stop_sequence", "pause_turn")
_GROWING = ("text", "thinking", "signature")
_ENDING = ("stop_reason", "stop_sequence")
_CACHED = ("cache_read_input_tokens", "cache_creation_input_tokens")  # counted apart from input_tokens


class AnthropicMessagesApi(Api):
    name, path, instructions = "messages", "/messages", "system"

    def with_line(self, body: Fields, text: str) -> Fields:
        """A last message of the assistant's is the start of its answer, and must stay last."""
        entries = self.entries(body)
        at = len(entries) - any(entry.get("role") == "assistant" for entry in objects_in(entries[-1:]))
        return body | {self.history: [*entries[:at], {"role": "user", "content": text}, *entries[at:]]}

    def items(self, entry: Fields) -> Iterator[Item]:
        role, content = entry.get("role"), entry.get("content")
        if type(content) is not list:
            yield from spoken(role, content)
            return
        for kind, blocks in groupby(objects_in(content), _kind):
            if kind == "text":
                yield from spoken(role, list(blocks))
            elif kind == "call":
                yield from map(called, blocks)
            elif kind == "thought":
                yield from (Item("thought", text_of(block["thinking"])) for block in blocks if "thinking" in block)
            else:
                yield from map(_result, blocks)

    def reply(self, whole: Fields) -> ModelReply:
        usage, reason = fields_of(whole.get("usage")), name_of(whole.get("stop_reason"))
        read, written = tokens_in(usage)
        read += sum(count for key in _CACHED if type(count := usage.get(key)) is int and 0 < count < 2**53)
        items = self.items({"role": "assistant", "content": whole.get("content")})
        return ModelReply(list(items), (read, written), "" if reason in _BY_CHOICE else reason)

    def ends(self, event: StreamEvent) -> bool:
        return fields_of(event).get("type") in ("message_stop", "error")

    def assembled(self, events: Sequence[Fields]) -> Fields:
        whole: Fields = {}
        blocks: dict[object, Fields] = {}
        for event in events:
            kind, index, delta = event.get("type"), event.get("index"), fields_of(event.get("delta"))
            if kind == "message_start":
                whole |= fields_of(event.get("message"))
            elif kind == "content_block_start":
                blocks[index] = dict(fields_of(event.get("content_block")))
            elif kind == "content_block_delta":
                _grow(blocks.setdefault(index, {}), delta)
            elif kind == "message_delta":
                counted = {key: count for key, count in fields_of(event.get("usage")).items() if count is not None}
                whole |= delta | {"usage": fields_of(whole.get("usage")) | counted}
            elif kind == "error":
                whole["error"] = event.get("error")
        for block in blocks.values():
            with suppress(ValueError):  # the stream was cut in the middle of the arguments, or there are none
                block["input"] = json.loads(block.pop("partial_json", ""))
        return whole | {"content": list(blocks.values())}

    def streamed(self, whole: Fields, body: Fields) -> Iterator[StreamEvent]:
        yield {"type": "message_start", "message": whole | {"content": []} | dict.fromkeys(_ENDING)}
        for index, block in enumerate(objects_in(whole.get("content"))):
            deltas = [{"type": f"{key}_delta", key: block[key]} for key in _GROWING if key in block]
            emptied: Fields = {key: "" for key in _GROWING if key in block}
            if "input" in block:
                deltas.append({"type": "input_json_delta", "partial_json": as_json(block["input"])})
                emptied["input"] = {}
            yield {"type": "content_block_start", "index": index, "content_block": block | emptied}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": {key: whole.get(key) for key in _ENDING}, "usage": whole.get("usage")}
        yield {"type": "message_stop"}

    def answer(self, text: str, id: str, body: Fields) -> Fields:
        return {
            "id": f"msg_{id}", "type": "message", "role": "assistant", "model": body.get("model"),
            "content": [{"type": "text", "text": text}], "stop_reason": "end_turn", "stop_sequence": None,
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }  # fmt: skip


def _kind(block: Fields) -> str:
    kind = name_of(block.get("type"))
    if kind.endswith("thinking"):
        return "thought"
    return "call" if kind.endswith("tool_use") else "result" if kind.endswith("tool_result") else "text"


def _result(block: Fields) -> Item:
    text, call = text_of(block.get("content")), name_of(block.get("tool_use_id"))
    return Item("result", text, id=call, failed=block.get("is_error") is True)


def _grow(block: Fields, delta: Fields) -> None:
    for key in delta.keys() & {*_GROWING, "partial_json"}:
        block[key] = text_of(block.get(key)) + text_of(delta[key])
    if "citation" in delta:
        block["citations"] = [*objects_in(block.get("citations")), delta["citation"]]
