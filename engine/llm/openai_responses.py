"""OpenAI's Responses."""

import re
from collections.abc import Iterator, Sequence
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
from jamroom.engine.llm.content import Fields, Item, fields_of, name_of, objects_in, text_of

ENCRYPTED_SUMMARY = "[the server's summary of the messages so far, which is encrypted]"

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed", "error")
_LINKS = ("previous_response_id", "conversation")
_CONVERSATION = re.compile(r"/conversations(?:/([^/]+)/items)?/?$")
_FETCH = re.compile(r"/responses/([^/]+)(?:/cancel)?/?$")


class ResponsesApi(Api):
    name = "responses"
    paths = ("/responses", "/responses/compact")
    history = "input"
    instructions = "instructions"

    def items(self, entry: Fields) -> Iterator[Item]:
        kind = name_of(entry.get("type"))
        if kind.endswith("_call_output"):
            yield Item("result", text_of(entry.get("output")), id=name_of(entry.get("call_id")))
        elif kind.endswith("_call"):  # the server's own tools have other names for their arguments
            arguments = entry.get("action") or entry.get("code") or entry.get("queries") or entry.get("operation")
            yield (call := call_item({"input": arguments} | entry))
            yield from _hosted_result(entry, call.id)
        elif kind == "compaction":
            yield Item("assistant", ENCRYPTED_SUMMARY, summary=True)
        elif kind == "reasoning":
            if thought := text_of(entry.get("summary") or entry.get("content")):
                yield Item("thought", thought)
        elif "role" in entry:
            yield from message_items(entry["role"], entry.get("content"), name_of(entry.get("name")))

    def reply(self, response: Fields) -> ModelReply:
        usage = response.get("usage")
        items = [item for entry in objects_in(response.get("output")) for item in self.items(entry)]
        if response.get("object") == "response.compaction":  # it also repeats the messages that it keeps
            items = [item for item in items if item.summary]
        cancelled = "cancelled" if response.get("status") == "cancelled" else ""
        return ModelReply(
            items,
            TokenCounts(
                count_at(usage, "input_tokens"),
                count_at(usage, "output_tokens"),
                count_at(usage, "input_tokens_details", "cached_tokens"),
                reasoning=count_at(usage, "output_tokens_details", "reasoning_tokens"),
            ),
            name_of(fields_of(response.get("incomplete_details")).get("reason")) or cancelled,
        )

    def ends(self, event: StreamEvent) -> bool:
        return fields_of(event).get("type") in _LAST_EVENTS

    def assembled(self, events: Sequence[Fields]) -> Fields:
        response: Fields = {}
        output: dict[object, Fields] = {}
        words: dict[object, list[str]] = {}
        for event in events:
            kind, index = event.get("type"), index_of(event.get("output_index"))
            response |= fields_of(event.get("response"))
            if kind == "response.output_item.done":
                output[index] = fields_of(event.get("item"))
                words.pop(index, None)
            elif kind == "response.output_text.delta":
                words.setdefault(index, []).append(text_of(event.get("delta")))
            elif kind == "error":
                response["error"] = event.get("error") or event
        unfinished = [_message("".join(pieces), f"msg_{index}") for index, pieces in words.items()]
        return response | {"output": response.get("output") or [*output.values(), *unfinished]}

    def streamed(self, response: Fields, body: Fields) -> Iterator[StreamEvent]:
        opening: Fields = {"response": response | {"status": "in_progress", "output": [], "usage": None, "error": None}}
        events = [("created", opening), ("in_progress", opening)]
        for index, item in enumerate(objects_in(response.get("output"))):
            events += [(kind, fields | {"output_index": index}) for kind, fields in _item_events(item)]
        status = response.get("status")
        is_broken = bool(response.get("error")) and status != "failed"
        if not is_broken:
            events.append((status if status in ("incomplete", "failed") else "completed", {"response": response}))
        for number, (kind, fields) in enumerate(events):
            yield {"type": f"response.{kind}", "sequence_number": number, **fields}
        if is_broken:  # the event itself was kept, unless it wrapped an error object
            error = response["error"]
            yield error if fields_of(error).get("type") == "error" else {"type": "error", "error": error}

    def answer(self, text: str, id: str, body: Fields) -> Fields:
        details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
        return {
            "id": f"resp_{id}", "object": "response", "created_at": 0, "status": "completed",
            "model": body.get("model"), "tools": [], "tool_choice": "auto", "parallel_tool_calls": True,
            "output": [_message(text, f"msg_{id}")],
            "usage": {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0, **details},
        }  # fmt: skip

    def previous_id(self, body: Fields) -> str:
        return name_of(body.get("previous_response_id"))

    def conversation_id(self, body: Fields) -> str:
        return name_of(fields_of(body.get("conversation")).get("id") or body.get("conversation"))

    def referenced_id(self, entry: Any) -> str:
        is_reference = type(entry) is dict and (entry.get("type") == "item_reference" or entry.keys() == {"id"})
        return name_of(entry.get("id")) if is_reference else ""

    def kept_entries(self, body: Fields, response: Fields) -> list[Fields] | None:
        return objects_in(response.get("output"))

    def self_contained(self, body: Fields, entries: list[Any], unlink: bool) -> Fields:
        kept = {key: value for key, value in body.items() if not (unlink and key in _LINKS)}
        plain = (entry if self.referenced_id(entry) else _without_id(entry) for entry in entries)
        return kept | {self.history: [entry for entry in plain if entry is not None]}

    def stores_entries(self, path: str) -> bool:
        return bool(_CONVERSATION.search(path))

    def stored_entries(self, path: str, body: Fields, response: Fields) -> tuple[str, list[Any]] | None:
        found = _CONVERSATION.search(path)
        return (found[1] or name_of(response.get("id")), objects_in(body.get("items"))) if found else None

    def survives_summary(self, before: Sequence[Item]) -> bool:
        """`/responses/compact` gives back the user's messages and then the summary, to be sent as they are."""
        return all(item.role in ("system", "user") for item in before)

    def is_queued(self, response: Fields) -> bool:
        return response.get("status") in ("queued", "in_progress") and not response.get("error")

    def fetched_id(self, path: str) -> str:
        return found[1] if (found := _FETCH.search(path)) else ""


def _hosted_result(call: Fields, id: str) -> Iterator[Item]:
    """A tool that the server runs has its result, or its error, in the call itself."""
    if error := call.get("error"):
        yield Item("result", text_of(fields_of(error).get("message") or error), id=id, failed=True)
    elif result := call.get("output") or call.get("outputs") or call.get("results"):
        yield Item("result", text_of(result), id=id, failed=call.get("status") == "failed")


def _without_id(entry: Any) -> Any:
    """The server would look an id up. Reasoning is of no use to it without its id or its encrypted content."""
    if type(entry) is not dict:
        return entry
    if entry.get("type") == "reasoning":
        return entry if entry.get("encrypted_content") else None
    return {key: value for key, value in entry.items() if key != "id"}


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
