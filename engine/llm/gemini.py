"""Gemini's generateContent. The URL names the model and asks for a stream, and a key may be in camel or snake case."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any
from urllib.parse import quote
from zlib import crc32

from msgspec.structs import replace

from jamroom.engine.llm.api import (
    Api,
    ModelReply,
    Place,
    StreamEvent,
    StreamForm,
    TokenCounts,
    count_at,
    index_of,
    message_items,
)
from jamroom.engine.llm.content import (
    Fields,
    Item,
    as_json,
    fields_of,
    first_of,
    items_in,
    name_of,
    objects_in,
    text_of,
)

_MODEL_IN_PATH = re.compile(r"[^/]*(?=(?::|%3[Aa])(?:streamG|g)enerateContent/?$)")
_BY_CHOICE = ("", "STOP", "FINISH_REASON_UNSPECIFIED")
_CODE_TOOL = "code_execution"  # which the server runs


class GeminiApi(Api):
    name = "gemini"
    paths = ("generateContent", "streamGenerateContent")
    history = "contents"
    instructions = "systemInstruction"
    inherited_keys = ("systemInstruction", "system_instruction", "tools")

    def serves(self, path: str) -> bool:
        return bool(_MODEL_IN_PATH.search(path[-300:]))

    def from_wire(self, path: str, body: Fields) -> Fields:
        found = _MODEL_IN_PATH.search(path[-300:])
        return body | {"model": found[0]} if found else body

    def to_wire(self, path: str, body: Fields) -> tuple[str, Fields]:
        model = quote(name_of(body.get("model")).removeprefix("models/"), safe="@%")
        return _MODEL_IN_PATH.sub(model, path, 1), {key: value for key, value in body.items() if key != "model"}

    def stream_form(self, path: str, query: Mapping[str, str], body: Fields) -> StreamForm:
        if not path.rstrip("/").endswith("streamGenerateContent"):
            return None
        return "events" if "sse" in (query.get("alt"), query.get("$alt")) else "array"

    def entries(self, body: Fields) -> list[Any]:
        return [contents] if type(contents := body.get(self.history)) is dict else super().entries(body)

    def system_text(self, body: Fields) -> str:
        given = first_of(body, "systemInstruction", "system_instruction")
        return text_of(_listed(given.get("parts")) if type(given) is dict else given)

    def tools(self, body: Fields) -> dict[str, Fields]:
        offered: dict[str, Fields] = {}
        for tool in _listed(body.get("tools")):
            for kind, value in tool.items():
                if kind in ("functionDeclarations", "function_declarations"):
                    offered |= {name_of(function.get("name")): function for function in _listed(value)}
                elif value is not None:
                    offered[kind] = {kind: value}
        return offered

    def with_line(self, body: Fields, text: str) -> Fields:
        return body | {self.history: [*self.entries(body), {"role": "user", "parts": [{"text": text}]}]}

    def items(self, entry: Fields) -> Iterator[Item]:
        is_model = entry.get("role") in ("model", "assistant")
        items = (item for part in _listed(entry.get("parts")) for item in _part_items(part, is_model))
        for role, group in groupby(items, lambda item: item.role):
            run = list(group)
            yield from message_items(role, [item.text for item in run]) if role == "user" else run

    def joined(self, found: list[tuple[Place, Item]]) -> list[tuple[Place, Item]]:
        """Clients keep each chunk of a streamed reply as an entry of its own, cut anywhere. Those are one message."""
        whole = []
        for role, group in groupby(found, lambda placed: placed[1].role):
            places, items = zip(*group, strict=True)
            if role not in ("assistant", "thought"):
                whole += list(zip(places, items, strict=True))
            elif (text := "".join(item.text for item in items)).strip():
                whole.append((places[0], Item(role, text)))
        return list(zip((at for at, _ in whole), _with_call_ids([item for _, item in whole]), strict=True))

    def reply(self, response: Fields) -> ModelReply:
        first, *others = objects_in(response.get("candidates")) or [{}]
        reason, blocked = name_of(first.get("finishReason")), _block_reason(response)
        return ModelReply(
            self._items_of(first),
            _usage(fields_of(response.get("usageMetadata"))),
            f"the prompt was blocked ({blocked})" if blocked else "" if reason in _BY_CHOICE else reason,
            tuple(item for other in others for item in self._items_of(other)),
        )

    def _items_of(self, candidate: Fields) -> list[Item]:
        items = self.items(fields_of(candidate.get("content")) | {"role": "model"})
        return [item for _, item in self.joined([(Place("candidates"), item) for item in items])]

    def answer(self, text: str, id: str, body: Fields) -> Fields:
        content = {"role": "model", "parts": [{"text": text}]}
        return {
            "candidates": [{"content": content, "finishReason": "STOP", "index": 0}],
            "usageMetadata": {"promptTokenCount": 0, "candidatesTokenCount": 0, "totalTokenCount": 0},
            "modelVersion": body.get("model"), "responseId": id,
        }  # fmt: skip

    def ends(self, event: StreamEvent) -> bool:
        """No event marks a good end. The server just closes the stream."""
        return bool(fields_of(event).get("error"))

    def finishes(self, event: StreamEvent) -> bool:
        fields = fields_of(event)
        has_reason = any(each.get("finishReason") for each in objects_in(fields.get("candidates")))
        return has_reason or bool(_block_reason(fields)) or self.ends(event)

    def assembled(self, events: Sequence[Fields]) -> Fields:
        response: Fields = {}
        candidates: dict[int, Fields] = {}
        parts: dict[int, list[Fields]] = {}
        for event in events:
            response |= event
            for chunk in objects_in(event.get("candidates")):
                index = index_of(chunk.get("index"))
                candidates[index] = candidates.get(index, {}) | chunk
                parts.setdefault(index, []).extend(_listed(fields_of(chunk.get("content")).get("parts")))
        for index in filter(parts.get, parts):
            candidates[index]["content"] = {"role": "model", "parts": list(_merged(parts[index]))}
        return response | ({"candidates": [candidates[index] for index in sorted(candidates)]} if candidates else {})

    def streamed(self, response: Fields, body: Fields) -> Iterator[StreamEvent]:
        """In one chunk, as Google's client drops a reply from its history if any chunk has no content."""
        if chunk := {key: value for key, value in response.items() if key != "error"}:
            yield chunk
        if response.get("error"):
            yield {"error": response["error"]}

    def previous_id(self, body: Fields) -> str:
        return name_of(first_of(body, "cachedContent", "cached_content"))

    def stores_entries(self, path: str) -> bool:
        return path.rstrip("/").endswith("/cachedContents")

    def stored_entries(self, path: str, body: Fields, response: Fields) -> tuple[str, list[Any]] | None:
        name = name_of(response.get("name"))
        return (name, _listed(body.get(self.history))) if name else None


def _listed(value: Any) -> list[Fields]:
    """The server takes a lone object for a list of one."""
    return [value] if type(value) is dict else objects_in(value)


def _block_reason(response: Fields) -> str:
    return name_of(fields_of(response.get("promptFeedback")).get("blockReason"))


def _part_items(part: Fields, is_model: bool) -> Iterator[Item]:
    if code := fields_of(first_of(part, "executableCode", "executable_code")):
        yield Item("call", as_json({"code": code.get("code")}), tool=_CODE_TOOL)
    elif ran := fields_of(first_of(part, "codeExecutionResult", "code_execution_result")):
        yield Item("result", text_of(ran.get("output")), tool=_CODE_TOOL, failed=ran.get("outcome") != "OUTCOME_OK")
    else:
        read = {key: value for key, value in part.items() if key not in ("thoughtSignature", "thought_signature")}
        yield from items_in(read, "assistant" if is_model else "user")


def _with_call_ids(items: list[Item]) -> Iterator[Item]:
    """Gives each call an id made from its content, and each result the id of its call.

    The ids on the wire are optional, and clients drop them or make up their own. A result without its call's id
    answers the first waiting call to that tool.
    """
    waiting: list[tuple[Item, str]] = []
    has_results = False
    for item in items:
        if item.role == "call":
            waiting = [] if has_results else waiting
            id, has_results = _call_id(item), False
            waiting.append((item, id))
            yield replace(item, id=id)
        elif item.role == "result":
            by_id = (each for each in waiting if item.id and each[0].id == item.id)
            call = next(by_id, None) or next((each for each in waiting if each[0].tool == item.tool), None)
            waiting, has_results = [each for each in waiting if each is not call], True
            yield replace(item, id=call[1] if call else item.id or item.tool)
        else:
            yield item


def _call_id(call: Item) -> str:
    try:
        arguments = json.dumps(json.loads(call.text or "{}"), sort_keys=True)
    except (ValueError, RecursionError):
        arguments = ascii(call.text)
    return f"{call.tool}-{crc32(arguments.encode()):08x}"


def _merged(parts: list[Fields]) -> Iterator[Fields]:
    """Joins the pieces of a text. A part with a signature must go back to the server as it came."""

    def text_kind(part: Fields) -> bool | None:
        is_plain = type(part.get("text")) is str and part.keys() <= {"text", "thought"}
        return bool(part.get("thought")) if is_plain else None

    for kind, group in groupby(parts, text_kind):
        pieces = list(group)
        yield from pieces if kind is None else [pieces[0] | {"text": "".join(piece["text"] for piece in pieces)}]


def _usage(usage: Fields) -> TokenCounts:
    """Thoughts, and the results of the server's own tools, are counted apart. A count of 0 is left out."""
    if (prompt := count_at(usage, "promptTokenCount")) is None:
        return TokenCounts()
    thoughts = count_at(usage, "thoughtsTokenCount")
    return TokenCounts(
        prompt + (count_at(usage, "toolUsePromptTokenCount") or 0),
        (count_at(usage, "candidatesTokenCount") or 0) + (thoughts or 0),
        count_at(usage, "cachedContentTokenCount") or 0,
        reasoning=thoughts,
    )
