"""OpenAI's Responses."""

from collections.abc import Iterator, Sequence

from jamroom.engine.llm.api import Api, Item, ModelReply, StreamEvent, called, spoken
from jamroom.engine.llm.content import Fields, fields_of, name_of, objects_in, text_of, tokens_in

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed", "error")


class ResponsesApi(Api):
    name, path, history, instructions = "responses", "/responses", "input", "instructions"

    def items(self, entry: Fields) -> Iterator[Item]:
        kind = name_of(entry.get("type"))
        if kind.endswith("_call_output"):
            yield Item("result", text_of(entry.get("output")), id=name_of(entry.get("call_id")))
        elif kind.endswith("_call"):  # the server's own tools have an action in place of arguments
            yield called({"input": entry.get("action")} | entry)
        elif kind == "reasoning":
            if thought := text_of(entry.get("summary") or entry.get("content")):
                yield Item("thought", thought)
        elif "role" in entry:
            yield from spoken(entry["role"], entry.get("content"), name_of(entry.get("name")))

    def reply(self, whole: Fields) -> ModelReply:
        return ModelReply(
            [item for entry in objects_in(whole.get("output")) for item in self.items(entry)],
            tokens_in(whole.get("usage")),
            name_of(fields_of(whole.get("incomplete_details")).get("reason")),
        )

    def ends(self, event: StreamEvent) -> bool:
        return fields_of(event).get("type") in _LAST_EVENTS

    def assembled(self, events: Sequence[Fields]) -> Fields:
        whole: Fields = {}
        output: dict[object, Fields] = {}
        words: dict[object, list[str]] = {}
        for event in events:
            kind, index = event.get("type"), event.get("output_index")
            whole |= fields_of(event.get("response"))
            if kind == "response.output_item.done":
                output[index] = fields_of(event.get("item"))
                words.pop(index, None)
            elif kind == "response.output_text.delta":
                words.setdefault(index, []).append(text_of(event.get("delta")))
            elif kind == "error":
                whole["error"] = event.get("error") or event
        unfinished = [_message("".join(pieces), f"msg_{index}") for index, pieces in words.items()]
        return whole | {"output": whole.get("output") or [*output.values(), *unfinished]}

    def streamed(self, whole: Fields, body: Fields) -> Iterator[StreamEvent]:
        opening: Fields = {"response": whole | {"status": "in_progress", "output": [], "usage": None}}
        events = [("created", opening), ("in_progress", opening)]
        for index, item in enumerate(objects_in(whole.get("output"))):
            events += [(kind, fields | {"output_index": index}) for kind, fields in _item_events(item)]
        events.append((whole["status"] if whole.get("status") in ("incomplete", "failed") else "completed", {}))
        events[-1][1]["response"] = whole
        for number, (kind, fields) in enumerate(events):
            yield {"type": f"response.{kind}", "sequence_number": number, **fields}

    def answer(self, text: str, id: str, body: Fields) -> Fields:
        details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
        return {
            "id": f"resp_{id}", "object": "response", "created_at": 0, "status": "completed",
            "model": body.get("model"), "tools": [], "tool_choice": "auto", "parallel_tool_calls": True,
            "output": [_message(text, f"msg_{id}")],
            "usage": {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0, **details},
        }  # fmt: skip


def _message(text: str, id: str) -> Fields:
    part = {"type": "output_text", "text": text, "annotations": []}
    return {"type": "message", "id": id, "role": "assistant", "status": "completed", "content": [part]}


def _item_events(item: Fields) -> Iterator[tuple[str, Fields]]:
    kind, at = item.get("type"), {"item_id": item.get("id")}
    emptied: Fields = {"content": []} if kind == "message" else {"arguments": ""} if kind == "function_call" else {}
    yield "output_item.added", {"item": item | emptied}
    if kind == "function_call":
        yield "function_call_arguments.delta", at | {"delta": item.get("arguments")}
        yield "function_call_arguments.done", at | {"name": item.get("name"), "arguments": item.get("arguments")}
    for index, part in enumerate(objects_in(item.get("content")) if kind == "message" else ()):
        here = at | {"content_index": index}
        yield "content_part.added", here | {"part": part | {"text": ""} if "text" in part else part}
        if "text" in part:
            yield "output_text.delta", here | {"delta": part["text"], "logprobs": []}
            yield "output_text.done", here | {"text": part["text"], "logprobs": []}
        yield "content_part.done", here | {"part": part}
    yield "output_item.done", {"item": item}
