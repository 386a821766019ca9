"""A request to a model, as it is saved, and the APIs that it may be made to."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import takewhile
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.llm.anthropic import AnthropicMessagesApi
from jamroom.engine.llm.api import Api, Place
from jamroom.engine.llm.content import Fields, Item, fields_of, name_of
from jamroom.engine.llm.entries import EntryCache
from jamroom.engine.llm.gemini import GeminiApi
from jamroom.engine.llm.openai_chat import ChatCompletionsApi
from jamroom.engine.llm.openai_responses import ResponsesApi

APIS: dict[str, Api] = {
    api.name: api for api in (ChatCompletionsApi(), ResponsesApi(), AnthropicMessagesApi(), GeminiApi())
}
_CACHES = {name: EntryCache(api) for name, api in APIS.items()}


class Request(Struct, frozen=True, omit_defaults=True, dict=True):
    kind: str  # of API
    body: Fields  # as it went to the model
    earlier: list[Any] = []  # the entries that the server held already, and that the body only refers to
    added: list[str] = []  # the operator's lines, which are in the body but did not come from the program
    inherited: Fields = {}  # the system prompt and tools that the server held
    cleared: list[tuple[str, str]] = []  # the role and id of each item that the server took out
    withheld: tuple[str, ...] = ()  # the texts that a fork took out of what the program sent
    delivered: tuple[str, ...] = ()  # the lines that it put in

    @property
    def api(self) -> Api:
        return APIS[self.kind]

    @cached_property
    def json(self) -> str:
        """As it is saved."""
        key = self.api.history
        if type(entries := self.body.get(key)) is not list:
            return msgspec.json.encode(self).decode()
        rest = msgspec.json.encode(replace(self, body=self.body | {key: msgspec.Raw(b"[\0]")}))  # JSON has no other NUL
        return rest.decode().replace("\0", ",".join([each.json for each in _CACHES[self.kind].read(entries)]))

    @cached_property
    def placed_items(self) -> list[tuple[Place, Item]]:
        """All that the model was given to read, in order, with where each piece is."""
        api = self.api
        instructions = api.system_text(self.inherited | self.body)
        found = [(Place(api.instructions), Item("system", instructions))] if instructions else []
        places, entries = self._entries()
        read = zip(places, _CACHES[self.kind].read(entries), strict=True)
        found += [(at, item) for at, entry in read for item in entry.items]
        found = api.joined(found)
        if cleared := set(self.cleared):
            found = [(at, item) for at, item in found if (item.role, item.id) not in cleared]
        last = max([number for number, (_, item) in enumerate(found) if item.summary], default=0)
        if last and not api.survives_summary([item for _, item in found[:last]]):
            found[:last] = [(at, item) for at, item in found[:last] if item.role == "system"]
        return found

    @cached_property
    def items(self) -> list[Item]:
        return [item for _, item in self.placed_items]

    def placed_entries(self) -> Iterator[tuple[Place, Any]]:
        return zip(*self._entries(), strict=True)

    def _entries(self) -> tuple[list[Place], list[Any]]:
        """An entry that only points to a stored one is replaced by it. Those are at the end of `earlier`."""
        api, held = self.api, list(self.earlier)
        own = list(api.entries(self.body))
        for number in reversed(range(len(own))) if held else ():
            if held and (id := api.referenced_id(own[number])) and name_of(fields_of(held[-1]).get("id")) == id:
                own[number] = held.pop()
        return _places("earlier", len(held)) + _places(api.history, len(own)), held + own

    def as_read(self, response: Fields) -> "Request":
        """The request without what the response says that the server took out."""
        cleared = self.api.cleared_ids(self.body, self.items, response)
        return replace(self, cleared=list(cleared)) if cleared and not self.cleared else self

    @property
    def system_prompt(self) -> str:
        """The instructions before the first message. Later ones are reminders, and say nothing of who is called."""
        opening = [item.text for item in takewhile(lambda item: item.role == "system", self.items)]
        return "\n".join(opening) or next((item.text for item in reversed(self.items) if item.role == "system"), "")

    @property
    def tools(self) -> dict[str, Fields]:
        return self.api.tools(self.inherited | self.body)

    @property
    def model(self) -> str:
        return name_of(self.body.get("model"))

    @property
    def settings(self) -> Fields:
        """The rest of the body."""
        listed = self.api.history, self.api.instructions, *self.api.tool_keys
        return {key: value for key, value in self.body.items() if key not in listed}


def _places(key: str, count: int) -> list[Place]:
    return _first_places(key, 2 ** count.bit_length())[:count]


@cache  # every request needs the same ones, and they are slow to make
def _first_places(key: str, count: int) -> list[Place]:
    return [Place(key, number) for number in range(count)]
