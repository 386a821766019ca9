"""How each provider's clients find its server, and which fields of a request mean the same thing."""

from typing import NamedTuple

from jamroom.engine.llm.content import Fields, fields_of


class Provider(NamedTuple):
    variables: tuple[str, ...]  # those from which clients read the base URL, the official one first
    default_url: str
    base_path: str = ""  # how a base URL ends; some clients insist on it
    version: str = ""  # what the official client adds to the base URL, and others expect to find in it
    call_path: str = ""  # what follows the version in a call

    def path(self, base: str, asked: str, is_from_variable: bool) -> str:
        """The path on the server for what a client asked of the proxy, given the path of the server's base URL."""
        base = base.rstrip("/")
        if not self.version:
            return base + asked
        if asked.startswith(f"{self.version}/"):
            return base.removesuffix(self.call_path).removesuffix(self.version) + asked
        if asked.startswith(self.call_path) and not (base and is_from_variable):  # as from the Vercel AI SDK
            return base.removesuffix(self.version) + self.version + asked
        return base + asked


PROVIDERS = (
    Provider(("OPENAI_BASE_URL", "OPENAI_API_BASE"), "https://api.openai.com/v1", base_path="/v1"),
    # LangChain reads ANTHROPIC_API_URL ahead of the official variable, and LiteLLM reads ANTHROPIC_API_BASE.
    Provider(
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"),
        "https://api.anthropic.com",
        version="/v1",
        call_path="/messages",
    ),
)

ID_PREFIXES = ("call", "chatcmpl", "conv", "fc", "msg", "resp", "rs", "srvtoolu", "toolu")


def response_format(body: Fields) -> object:
    """The form that the reply is asked to take."""
    nested = (fields_of(body.get(key)).get("format") for key in ("text", "output_config"))
    return body.get("response_format") or body.get("output_format") or next(filter(None, nested), None)


def tool_choice(body: Fields) -> object:
    return body.get("tool_choice") or body.get("function_call")


def as_offered(tool: Fields) -> Fields:
    """A tool's definition without the settings that the model never reads."""
    return {key: value for key, value in tool.items() if key != "cache_control"}


def media_field(part: Fields) -> tuple[str, str] | None:
    """If this part of a body holds a file as base64: the key that it is under, and the file's type."""
    if part.get("type") == "base64":
        return "data", str(part.get("media_type"))
    if part.get("type") == "image_generation_call":
        return "result", "image"
    return ("data", "audio") if "format" in part or "transcript" in part else None
