"""OpenAI's Chat Completions, which most other servers speak too."""

from collections.abc import Iterator, Sequence
from typing import Any

from jamroom.engine.llm.api import (
    END_OF_STREAM,
    Api,
    ModelReply,
    StreamEvent,
    TokenCounts,
    call_item,
    count_at,
    index_of,
    message_items,
)
from jamroom.engine.llm.content import Fields, Item, fields_of, name_of, objects_in, text_of, tokens_in

_SENT_WHOLE = ("role", "id", "type", "name")  # some servers repeat these in every chunk
_BY_CHOICE = ("", "stop", "tool_calls", "function_call")


class ChatCompletionsApi(Api):
    name = "chat"
    paths = ("/chat/completions",)
    tool_keys = ("tools", "functions")

    def items(self, entry: Fields) -> Iterator[Item]:
        role, name = entry.get("role"), name_of(entry.get("name"))
        if role in ("tool", "function"):
            id, failed = name_of(entry.get("tool_call_id")), entry.get("is_error") is True
            yield Item("result", text_of(entry.get("content")), tool=name, id=id, failed=failed)
            return
        if thought := entry.get("reasoning_content") or entry.get("reasoning"):
            yield Item("thought", text_of(thought))
        yield from message_items(role, entry.get("content") or entry.get("refusal"), name)
        if role == "assistant":
            calls = objects_in(entry.get("tool_calls")) or objects_in([entry.get("function_call")])
            yield from (call_item(call, name) for call in calls)

    def reply(self, response: Fields) -> ModelReply:
        choices = objects_in(response.get("choices"))
        first = [choice for choice in choices if not choice.get("index")] or choices[:1]
        reasons = (name_of(choice.get("finish_reason")) for choice in first)
        return ModelReply(
            self._items_of(first),
            _usage(response.get("usage")),
            next((reason for reason in reasons if reason.lower() not in _BY_CHOICE), ""),
            tuple(self._items_of([choice for choice in choices if choice not in first])),
        )

    def _items_of(self, choices: list[Fields]) -> list[Item]:
        messages = (fields_of(choice.get("message")) | {"role": "assistant"} for choice in choices)
        return [item for message in messages for item in self.items(message)]

    def finishes(self, event: StreamEvent) -> bool:
        choices = objects_in(fields_of(event).get("choices"))
        return self.ends(event) or any(choice.get("finish_reason") or choice.get("message") for choice in choices)

    def ends(self, event: StreamEvent) -> bool:
        return event == END_OF_STREAM or bool(fields_of(event).get("error"))

    def assembled(self, events: Sequence[Fields]) -> Fields:
        response: Fields = {}
        choices: dict[int, Fields] = {}
        for event in events:
            usage = fields_of(response.get("usage")) | fields_of(event.get("usage"))
            fields = event | {"usage": usage}
            response |= {key: value for key, value in fields.items() if value and key != "obfuscation"}
            for chunk in objects_in(event.get("choices")):
                index = index_of(chunk.get("index"))
                choice = choices.setdefault(index, {"index": index, "message": {"role": "assistant"}})
                _merge(choice["message"], _delta(chunk))
                choice["finish_reason"] = chunk.get("finish_reason") or choice.get("finish_reason")
        return response | {"object": "chat.completion", "choices": list(choices.values())}

    def streamed(self, response: Fields, body: Fields) -> Iterator[StreamEvent]:
        head = {key: value for key, value in response.items() if key not in ("usage", "error")}
        head["object"] = "chat.completion.chunk"
        for index, choice in enumerate(objects_in(response.get("choices"))):
            delta = dict(fields_of(choice.get("message")))
            if calls := objects_in(delta.get("tool_calls")):
                delta["tool_calls"] = [call | {"index": number} for number, call in enumerate(calls)]
            yield head | {"choices": [{"index": index, "delta": delta, "finish_reason": None}]}
            yield head | {"choices": [{"index": index, "delta": {}, "finish_reason": choice.get("finish_reason")}]}
        if response.get("usage") and fields_of(body.get("stream_options")).get("include_usage"):
            yield head | {"choices": [], "usage": response["usage"]}
        yield {"error": response["error"]} if response.get("error") else END_OF_STREAM

    def answer(self, text: str, id: str, body: Fields) -> Fields:
        return {
            "id": f"chatcmpl-{id}", "object": "chat.completion", "created": 0, "model": body.get("model"),
            "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        }  # fmt: skip


def text_added_by(event: StreamEvent) -> str:
    """The words that one event of a stream adds to the reply."""
    delta = next((_delta(c) for c in objects_in(fields_of(event).get("choices")) if not c.get("index")), {})
    content = delta.get("content") or delta.get("refusal")
    return content if type(content) is str else "".join(text_of(part.get("text")) for part in objects_in(content))


def _delta(choice: Fields) -> Fields:
    return fields_of(choice.get("delta") or choice.get("message"))


def _usage(usage: Any) -> TokenCounts:
    cached = count_at(usage, "prompt_tokens_details", "cached_tokens")
    read, written = tokens_in(usage)  # other servers and traces have many names for these
    return TokenCounts(
        read or count_at(usage, "prompt_tokens"),
        written or count_at(usage, "completion_tokens"),
        count_at(usage, "prompt_cache_hit_tokens") if cached is None else cached,  # DeepSeek's name
        cache_written=count_at(usage, "prompt_tokens_details", "cache_write_tokens"),
        reasoning=count_at(usage, "completion_tokens_details", "reasoning_tokens"),
    )


def _merge(into: Fields, delta: Fields) -> None:
    for key, value in delta.items():
        before = into.get(key)
        if key == "tool_calls":
            for call in objects_in(value):
                _merge(_call_continued_by(call, into.setdefault(key, [])), call)
        elif type(value) is dict:
            into[key] = fields_of(before)
            _merge(into[key], value)
        elif type(value) in (str, list) and type(before) is type(value) and key not in _SENT_WHOLE:
            into[key] += value
        elif value is not None and not before:
            into[key] = list(value) if type(value) is list else value


def _call_continued_by(delta: Fields, calls: list[Any]) -> Fields:
    """Some servers number every call 0, or none at all, so a new id also starts a new call."""
    for call in reversed(calls):
        if call.get("index") == delta.get("index") and delta.get("id") in (None, "", call.get("id")):
            return fields_of(call)
    calls.append({})
    return fields_of(calls[-1])
