"""The history that a model's server keeps, and that a request only refers to."""

from typing import Any, NamedTuple

from jamroom.engine.llm.api import Api
from jamroom.engine.llm.content import Fields, name_of, objects_in
from jamroom.engine.llm.request import APIS, Request


class _Step(NamedTuple):
    """What one call added to a history."""

    before: "_Step | None"
    entries: list[Any]
    inherited: Fields
    is_complete: bool  # the recording holds the history back to its start
    is_ours: bool  # the server never saw it: it was replayed, or the operator answered


class ServerHistory:
    def __init__(self) -> None:
        self._steps: dict[str, _Step] = {}  # by the id of a response or of a conversation
        self._entries: dict[str, Fields] = {}  # by their own ids
        self._our_entries: set[str] = set()

    def request(self, kind: str, body: Fields) -> tuple[Request, bool]:
        """The request with all that it stands for, and whether some of that is from before the recording."""
        api = APIS[kind]
        step = self._continued(api, body)
        referred = [self._entries.get(id) for id in filter(None, map(api.referenced_id, api.entries(body)))]
        inherited = {key: value for key, value in step.inherited.items() if key not in body} if step else {}
        request = Request(kind, body, [*_entries_up_to(step), *filter(None, referred)], inherited=inherited)
        return request, not _is_complete(step, api, body) or None in referred

    def remember(self, kind: str, body: Fields, response: Fields, is_ours: bool) -> None:
        api = APIS[kind]
        if (output := api.kept_entries(body, response)) is None:
            return
        before = self._continued(api, body)
        inherited = (before.inherited if before else {}) | {key: body[key] for key in api.inherited_keys if key in body}
        entries = [*self._resolved(api, api.entries(body)), *output]
        step = _Step(before, entries, inherited, _is_complete(before, api, body), is_ours)
        self._steps |= dict.fromkeys(filter(None, (name_of(response.get("id")), api.conversation_id(body))), step)
        by_id = {name_of(entry["id"]): entry for entry in output if entry.get("id")}
        self._entries |= by_id
        if is_ours:
            self._our_entries |= by_id.keys()

    def store(self, api: Api, path: str, body: Fields, response: Fields) -> None:
        """Note the entries that a request put in a conversation without calling a model."""
        if stored := api.stored_entries(path, body, response):
            id, entries = stored
            inherited = {key: body[key] for key in api.inherited_keys if key in body}
            self._steps[id] = _Step(self._steps.get(id), self._resolved(api, entries), inherited, True, False)

    def for_server(self, kind: str, body: Fields) -> Fields:
        """The same body, or one that spells out what the server cannot look up."""
        api = APIS[kind]
        step, entries = self._continued(api, body), api.entries(body)
        # A response that the server made holds all that came before it. A conversation has gaps for good.
        if step and any(each.is_ours for each in (_chain(step) if api.conversation_id(body) else [step])):
            return api.self_contained(step.inherited | body, self._resolved(api, _entries_up_to(step) + entries), True)
        if self._our_entries and any(name_of(entry.get("id")) in self._our_entries for entry in objects_in(entries)):
            return api.self_contained(body, self._resolved(api, entries), False)
        return body

    def _continued(self, api: Api, body: Fields) -> _Step | None:
        return self._steps.get(api.previous_id(body) or api.conversation_id(body))

    def _resolved(self, api: Api, entries: list[Any]) -> list[Any]:
        return [self._entries.get(api.referenced_id(entry), entry) for entry in entries]


def _is_complete(before: _Step | None, api: Api, body: Fields) -> bool:
    return before.is_complete if before else not api.previous_id(body)


def _chain(step: _Step | None) -> list[_Step]:
    chain = []
    while step:
        chain.append(step)
        step = step.before
    return chain[::-1]


def _entries_up_to(step: _Step | None) -> list[Any]:
    return [entry for each in _chain(step) for entry in each.entries]
