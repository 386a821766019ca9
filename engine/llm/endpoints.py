"""Where each API's official client sends a call, and how it shows its key. A request is sent again in the same way."""

from collections.abc import Mapping
from typing import NamedTuple

from jamroom.engine.llm.providers import PROVIDERS, Provider


class Endpoint(NamedTuple):
    url_variable: str
    path: str  # after the base URL; `Api.to_wire` may fill in the model
    key_variable: str
    key_header: str = "Authorization"
    headers: Mapping[str, str] = {}

    @property
    def provider(self) -> Provider:
        return next(each for each in PROVIDERS if self.url_variable in each.variables)


ENDPOINTS = {  # by the name of the API
    "chat": Endpoint("OPENAI_BASE_URL", "/chat/completions", "OPENAI_API_KEY"),
    "responses": Endpoint("OPENAI_BASE_URL", "/responses", "OPENAI_API_KEY"),
    "messages": Endpoint(
        "ANTHROPIC_BASE_URL", "/v1/messages", "ANTHROPIC_API_KEY", "x-api-key", {"anthropic-version": "2023-06-01"}
    ),
    "gemini": Endpoint("GOOGLE_GEMINI_BASE_URL", "/v1beta/models/:generateContent", "GEMINI_API_KEY", "x-goog-api-key"),
}
