"""The talk that a Responses server keeps, and that a request only refers to."""

from typing import Any, NamedTuple

from jamroom.engine.llm.content import Fields, fields_of, name_of, objects_in
from jamroom.engine.llm.openai_responses import ResponsesApi
from jamroom.engine.llm.request import APIS, Request

_API = APIS[ResponsesApi.name]


class _Step(NamedTuple):
    before: "_Step | None"
    entries: list[Any]
    is_whole: bool  # back to the start of its talk
    is_ours: bool  # the server never saw it: it was replayed, or the operator answered


class ServerHistory:
    def __init__(self) -> None:
        self._steps: dict[str, _Step] = {}  # by the id of a response or of a conversation
        self._items: dict[str, Fields] = {}
        self._our_items: set[str] = set()

    def request(self, kind: str, body: Fields) -> tuple[Request, bool]:
        """The request with all that it stands for, and whether some of that is from before the recording."""
        if kind != _API.name:
            return Request(kind, body), False
        step = self._steps.get(_link(body))
        referred = [self._items.get(name_of(each.get("id"))) for each in _API.entries(body) if _is_reference(each)]
        unknown = not _is_whole(step, body)
        return Request(kind, body, [*_entries(step), *filter(None, referred)]), unknown or None in referred

    def remember(self, kind: str, body: Fields, response: Fields, is_ours: bool) -> None:
        if kind != _API.name:
            return
        output, before = objects_in(response.get("output")), self._steps.get(_link(body))
        step = _Step(before, [*map(self._resolved, _API.entries(body)), *output], _is_whole(before, body), is_ours)
        self._steps |= dict.fromkeys(filter(None, (name_of(response.get("id")), _conversation(body))), step)
        items = {name_of(item.get("id")): item for item in output if item.get("id")}
        self._items |= items
        if is_ours:
            self._our_items |= items.keys()

    def for_server(self, kind: str, body: Fields) -> Fields:
        """The same body, or one that spells out what the server cannot look up."""
        if kind != _API.name or not self._our_items:
            return body
        step, entries = self._steps.get(_link(body)), _API.entries(body)
        if step and _holds_ours(step, whole_chain=bool(_conversation(body))):
            entries = [*_entries(step), *entries]
            body = {key: value for key, value in body.items() if key not in ("previous_response_id", "conversation")}
        elif not any(name_of(entry.get("id")) in self._our_items for entry in objects_in(entries)):
            return body
        spelt = (_without_id(self._resolved(entry)) for entry in entries)
        return body | {_API.history: [entry for entry in spelt if entry is not None]}

    def _resolved(self, entry: Any) -> Any:
        return self._items.get(name_of(entry.get("id")), entry) if _is_reference(entry) else entry


def _conversation(body: Fields) -> str:
    return name_of(fields_of(body.get("conversation")).get("id") or body.get("conversation") or "")


def _link(body: Fields) -> str:
    return name_of(body.get("previous_response_id") or "") or _conversation(body)


def _is_whole(before: _Step | None, body: Fields) -> bool:
    return before.is_whole if before else not body.get("previous_response_id")


def _chain(step: _Step | None) -> list[_Step]:
    chain = []
    while step:
        chain.append(step)
        step = step.before
    return chain[::-1]


def _entries(step: _Step | None) -> list[Any]:
    return [entry for each in _chain(step) for entry in each.entries]


def _holds_ours(step: _Step, whole_chain: bool) -> bool:
    """A response that the server made holds all that came before it. A conversation has gaps for good."""
    return any(each.is_ours for each in _chain(step)) if whole_chain else step.is_ours


def _is_reference(entry: Any) -> bool:
    return type(entry) is dict and (entry.get("type") == "item_reference" or entry.keys() == {"id"})


def _without_id(entry: Any) -> Any:
    """The server would look an id up. Reasoning is of no use to it without its id or its encrypted content."""
    if type(entry) is not dict or _is_reference(entry):
        return entry
    if entry.get("type") == "reasoning":
        return entry if entry.get("encrypted_content") else None
    return {key: value for key, value in entry.items() if key != "id"}
