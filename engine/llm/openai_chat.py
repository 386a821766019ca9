"""OpenAI's Chat Completions, which most other servers speak too."""

from collections.abc import Iterator, Sequence
from typing import Any

from jamroom.engine.llm.api import END_OF_STREAM, Api, Item, ModelReply, StreamEvent, called, spoken
from jamroom.engine.llm.content import Fields, fields_of, name_of, objects_in, text_of, tokens_in

_SENT_WHOLE = ("role", "id", "type", "name")  # some servers repeat these in every chunk
_BY_CHOICE = ("", "stop", "tool_calls", "function_call")


class ChatCompletionsApi(Api):
    name, path = "chat", "/chat/completions"

    def items(self, entry: Fields) -> Iterator[Item]:
        role, name = entry.get("role"), name_of(entry.get("name"))
        if role in ("tool", "function"):
            id, failed = name_of(entry.get("tool_call_id")), entry.get("is_error") is True
            yield Item("result", text_of(entry.get("content")), tool=name, id=id, failed=failed)
            return
        if thought := entry.get("reasoning_content"):
            yield Item("thought", text_of(thought))
        yield from spoken(role, entry.get("content") or entry.get("refusal"), name)
        if role == "assistant":
            calls = objects_in(entry.get("tool_calls")) or objects_in([entry.get("function_call")])
            yield from (called(call, name) for call in calls)

    def reply(self, whole: Fields) -> ModelReply:
        choices = objects_in(whole.get("choices"))
        messages = (fields_of(choice.get("message")) | {"role": "assistant"} for choice in choices)
        reasons = (name_of(choice.get("finish_reason")) for choice in choices)
        return ModelReply(
            [item for message in messages for item in self.items(message)],
            tokens_in(whole.get("usage")),
            next((reason for reason in reasons if reason not in _BY_CHOICE), ""),
        )

    def ends(self, event: StreamEvent) -> bool:
        return event == END_OF_STREAM or bool(fields_of(event).get("error"))

    def assembled(self, events: Sequence[Fields]) -> Fields:
        whole: Fields = {}
        choices: dict[int, Fields] = {}
        for event in events:
            whole |= {key: value for key, value in event.items() if value and key != "obfuscation"}
            for chunk in objects_in(event.get("choices")):
                index = chunk.get("index") or 0
                choice = choices.setdefault(index, {"index": index, "message": {"role": "assistant"}})
                _merge(choice["message"], fields_of(chunk.get("delta")))
                choice["finish_reason"] = chunk.get("finish_reason") or choice.get("finish_reason")
        return whole | {"object": "chat.completion", "choices": list(choices.values())}

    def streamed(self, whole: Fields, body: Fields) -> Iterator[StreamEvent]:
        head = {key: value for key, value in whole.items() if key != "usage"} | {"object": "chat.completion.chunk"}
        for index, choice in enumerate(objects_in(whole.get("choices"))):
            delta = dict(fields_of(choice.get("message")))
            if calls := objects_in(delta.get("tool_calls")):
                delta["tool_calls"] = [call | {"index": number} for number, call in enumerate(calls)]
            yield head | {"choices": [{"index": index, "delta": delta, "finish_reason": None}]}
            yield head | {"choices": [{"index": index, "delta": {}, "finish_reason": choice.get("finish_reason")}]}
        if whole.get("usage") and fields_of(body.get("stream_options")).get("include_usage"):
            yield head | {"choices": [], "usage": whole["usage"]}
        yield END_OF_STREAM

    def answer(self, text: str, id: str, body: Fields) -> Fields:
        return {
            "id": f"chatcmpl-{id}", "object": "chat.completion", "created": 0, "model": body.get("model"),
            "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        }  # fmt: skip


def _merge(into: Fields, delta: Fields) -> None:
    for key, value in delta.items():
        before = into.get(key)
        if key == "tool_calls":
            for call in objects_in(value):
                _merge(_call_continued_by(call, into.setdefault(key, [])), call)
        elif type(value) is dict:
            _merge(into.setdefault(key, {}), value)
        elif type(value) in (str, list) and type(before) is type(value) and key not in _SENT_WHOLE:
            into[key] += value
        elif value is not None and not before:
            into[key] = value


def _call_continued_by(delta: Fields, calls: list[Any]) -> Fields:
    """Some servers number every call 0, or none at all, so a new id also starts a new call."""
    for call in reversed(calls):
        if call.get("index") == delta.get("index") and delta.get("id") in (None, "", call.get("id")):
            return fields_of(call)
    calls.append({})
    return fields_of(calls[-1])
