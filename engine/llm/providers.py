"""How each provider's clients find its server, and which fields of a request mean the same thing."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from jamroom.engine.llm.content import Fields, fields_of, first_of


class Provider(NamedTuple):
    variables: tuple[str, ...]  # those from which clients read the base URL, the official one first
    default_url: str
    base_path: str = ""  # how a base URL ends; some clients insist on it
    version: str = ""  # what the official client adds to the base URL, and others expect to find in it
    call_paths: tuple[str, ...] = ()  # what may follow the version, a call's path first

    def path(self, base: str, asked: str, is_from_variable: bool) -> str:
        """The path on the server for what a client asked of the proxy, given the path of the server's base URL."""
        base = base.rstrip("/")
        if not self.version:
            return base + asked
        if asked.startswith((f"{self.version}/", "/v1/")):  # Gemini has both
            return base.removesuffix(self.call_paths[0]).removesuffix(self.version) + asked
        if asked.startswith(self.call_paths) and not (base and is_from_variable):  # as from the Vercel AI SDK
            return base.removesuffix(self.version) + self.version + asked
        return base + asked


PROVIDERS = (
    Provider(("OPENAI_BASE_URL", "OPENAI_API_BASE"), "https://api.openai.com/v1", base_path="/v1"),
    # LangChain reads ANTHROPIC_API_URL ahead of the official variable, and LiteLLM reads ANTHROPIC_API_BASE.
    Provider(
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"),
        "https://api.anthropic.com",
        version="/v1",
        call_paths=("/messages",),
    ),
    # LiteLLM reads GEMINI_API_BASE.
    Provider(
        ("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"),
        "https://generativelanguage.googleapis.com",
        version="/v1beta",
        call_paths=("/models", "/cachedContents"),
    ),
)

_GEMINI_FORMAT = re.compile("(?i)response_?(?:mime|schema|json|format|modalities)")

ID_PREFIXES = ("call", "chatcmpl", "conv", "fc", "msg", "resp", "rs", "srvtoolu", "toolu")


def response_format(body: Fields) -> object:
    """The form that the reply is asked to take."""
    if config := fields_of(first_of(body, "generationConfig", "generation_config")):
        return {key: value for key, value in config.items() if _GEMINI_FORMAT.match(key)} or None
    nested = (fields_of(body.get(key)).get("format") for key in ("text", "output_config"))
    return body.get("response_format") or body.get("output_format") or next(filter(None, nested), None)


def tool_choice(body: Fields) -> object:
    return body.get("tool_choice") or first_of(body, "function_call", "toolConfig", "tool_config")


def as_offered(tool: Fields) -> Fields:
    """A tool's definition without the settings that the model never reads."""
    return {key: value for key, value in tool.items() if key != "cache_control"}


def media_field(part: Fields) -> tuple[str, str] | None:
    """If this part of a body holds a file as base64: the key that it is under, and the file's type."""
    if part.get("type") == "base64":
        return "data", str(part.get("media_type"))
    if "data" in part and (media_type := first_of(part, "mimeType", "mime_type")):
        return "data", str(media_type)
    if part.get("type") == "image_generation_call":
        return "result", "image"
    return ("data", "audio") if "format" in part or "transcript" in part else None


class Endpoint(NamedTuple):
    """Where an API's official client sends a call, and how it shows its key. `why` sends one the same way."""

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
