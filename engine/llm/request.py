"""A request to a model, as it is kept."""

from functools import cached_property
from typing import Any

from msgspec import Struct

from jamroom.engine.llm.anthropic import AnthropicMessagesApi
from jamroom.engine.llm.api import Api, Item
from jamroom.engine.llm.content import Fields, fields_of, name_of, objects_in, text_of
from jamroom.engine.llm.openai_chat import ChatCompletionsApi
from jamroom.engine.llm.openai_responses import ResponsesApi

APIS: dict[str, Api] = {api.name: api for api in (ChatCompletionsApi(), ResponsesApi(), AnthropicMessagesApi())}


class Request(Struct, frozen=True, omit_defaults=True, dict=True):
    kind: str  # of API
    body: Fields  # as it went to the model
    earlier: list[Any] = []  # the entries that the server held already, and that the body only refers to
    added: list[str] = []  # the operator's lines, which are in the body but did not come from the program

    @property
    def api(self) -> Api:
        return APIS[self.kind]

    @cached_property
    def items(self) -> list[Item]:
        """All that the model was given to read, in order."""
        api = self.api
        instructions = text_of(self.body.get(api.instructions))
        entries = objects_in([*self.earlier, *api.entries(self.body)])
        told = [Item("system", instructions)] if instructions else []
        return told + [item for entry in entries for item in api.items(entry)]

    @property
    def system_prompt(self) -> str:
        """The instructions that come before the talk. Later ones are reminders, and say nothing of who is called."""
        opening = []
        for item in self.items:
            if item.role != "system":
                break
            opening.append(item.text)
        return "\n".join(opening) or next((item.text for item in reversed(self.items) if item.role == "system"), "")

    @property
    def tools(self) -> dict[str, Fields]:
        offered = objects_in(self.body.get("tools") or self.body.get("functions"))
        return {
            name_of(fields_of(tool.get("function") or tool).get("name") or tool.get("type")): tool for tool in offered
        }

    @property
    def settings(self) -> Fields:
        """The rest of the body."""
        listed = self.api.history, self.api.instructions, "tools", "functions"
        return {key: value for key, value in self.body.items() if key not in listed}
