"""The one form in which every API's requests and replies are read, and what each API must implement.

A *body* is a request's JSON. An *entry* is one element of its list of messages. A *response* is a reply's JSON as it
comes when it is not streamed; a stream is assembled into the same shape.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

from jamroom.engine.llm.content import Fields, Item, Role, ToolCall, call_of, fields_of, name_of, objects_in, text_of

END_OF_STREAM = "[DONE]"
StreamEvent = Fields | str
StreamForm = Literal["events", "array"] | None  # server-sent events, one JSON array of them, or no stream


class Place(NamedTuple):
    """Where something is in a request: `body[key]`, or `body[key][number]`."""

    key: str  # "earlier" stands for `Request.earlier`, which the server held
    number: int | None = None


class TokenCounts(NamedTuple):
    """None is a count that the server did not report."""

    input: int | None = None  # with the cached ones
    output: int | None = None
    cached: int | None = None  # read from the provider's cache
    cache_written: int | None = None
    reasoning: int | None = None


class ModelReply(NamedTuple):
    items: list[Item]
    usage: TokenCounts = TokenCounts()
    unfinished: str = ""  # the server's reason, if the model did not end by choice
    alternatives: tuple[Item, ...] = ()  # of the other choices, where several were asked for

    @property
    def text(self) -> str:
        return "".join(item.text for item in self.items if item.role == "assistant")

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [ToolCall(item.id, item.tool, item.text) for item in self.items if item.role == "call"]


class Api(ABC):
    name: ClassVar[str]  # saved in recordings, so it never changes
    paths: ClassVar[tuple[str, ...]]  # how the URL of a call ends
    history: ClassVar[str] = "messages"  # the key of the entries
    instructions: ClassVar[str] = ""  # the key of the system prompt, if it is kept apart
    tool_keys: ClassVar[tuple[str, ...]] = ("tools",)

    # Requests

    def serves(self, path: str) -> bool:
        """Whether a POST to this path is a call to a model."""
        return path.rstrip("/").endswith(self.paths)

    def from_wire(self, path: str, body: Fields) -> Fields:
        """The body with its `model`, if the path names that."""
        return body

    def to_wire(self, path: str, body: Fields) -> tuple[str, Fields]:
        """The inverse of `from_wire`: the path and the body to send."""
        return path, body

    def stream_form(self, path: str, query: Mapping[str, str], body: Fields) -> StreamForm:
        return "events" if body.get("stream") or query.get("stream") == "true" else None

    def entries(self, body: Fields) -> list[Any]:
        entries = body.get(self.history) or []
        if type(entries) is str:
            return [{"role": "user", "content": entries}]
        if type(entries) is not list:
            raise ValueError(f"its {self.history} are not a list")
        return entries

    @abstractmethod
    def items(self, entry: Fields) -> Iterator[Item]: ...

    def joined(self, found: list[tuple[Place, Item]]) -> list[tuple[Place, Item]]:
        """A request's items, once what belongs together across its entries is joined."""
        return found

    def system_text(self, body: Fields) -> str:
        return text_of(body.get(self.instructions))

    def tools(self, body: Fields) -> dict[str, Fields]:
        """The definition of each tool that is offered, by its name."""
        offered = (tool for key in self.tool_keys for tool in objects_in(body.get(key)))
        return {name_of(fields_of(t.get("function") or t).get("name") or t.get("type")): t for t in offered}

    def user_id(self, body: Fields) -> str:
        """The program's own id for the person whom the call serves."""
        return name_of(body.get("user") or body.get("safety_identifier"))

    def with_line(self, body: Fields, text: str) -> Fields:
        """The body with one more message from the user."""
        return body | {self.history: [*self.entries(body), {"role": "user", "content": text}]}

    # Replies

    @abstractmethod
    def reply(self, response: Fields) -> ModelReply: ...

    @abstractmethod
    def answer(self, text: str, id: str, body: Fields) -> Fields:
        """A response in which the model says this."""

    @abstractmethod
    def ends(self, event: StreamEvent) -> bool:
        """Whether a client may take this for the last event of a stream."""

    def finishes(self, event: StreamEvent) -> bool:
        """Whether this event shows that the reply is complete, even if more events follow."""
        return self.ends(event)

    @abstractmethod
    def assembled(self, events: Sequence[Fields]) -> Fields:
        """The response that a stream adds up to, or as much of it as there is."""

    @abstractmethod
    def streamed(self, response: Fields, body: Fields) -> Iterator[StreamEvent]:
        """The inverse of `assembled`, for the request `body`."""

    # History that the server keeps. The defaults suit an API that keeps none.

    inherited_keys: ClassVar[tuple[str, ...]] = ()  # settings that a call takes from the one that it continues

    def previous_id(self, body: Fields) -> str:
        """The id of the response that this request continues."""
        return ""

    def conversation_id(self, body: Fields) -> str:
        return ""

    def referenced_id(self, entry: Any) -> str:
        """The id of the stored entry that this one only points to."""
        return ""

    def kept_entries(self, body: Fields, response: Fields) -> list[Fields] | None:
        """The reply as entries of a later request, or None if the server keeps nothing of this call."""
        return None

    def self_contained(self, body: Fields, entries: list[Any], unlink: bool) -> Fields:
        """The body with these entries and no id to look up. With `unlink` it continues nothing on the server."""
        return body | {self.history: entries}

    def stored_entries(self, path: str, body: Fields, response: Fields) -> tuple[str, list[Any]] | None:
        """If a POST puts entries in a conversation without calling a model: its id, and the entries."""
        return None

    def stores_entries(self, path: str) -> bool:
        return False

    def survives_summary(self, before: Sequence[Item]) -> bool:
        """Whether the model still reads these items, which come before a summary that the server wrote."""
        return False

    def cleared_ids(self, body: Fields, items: Sequence[Item], response: Fields) -> list[tuple[Role, str]]:
        """The tool calls and results that the server took out before the model read the request."""
        return []

    def is_queued(self, response: Fields) -> bool:
        """Whether the server only accepted the call, and the program must fetch the reply later."""
        return False

    def fetched_id(self, path: str) -> str:
        """The id of the queued response that a request to this path fetches or cancels."""
        return ""


def message_items(role: object, content: Any, name: str = "") -> Iterator[Item]:
    """The item for a message's text, unless that is blank."""
    if not (text := text_of(content)).strip():
        return
    lead = len(text_of(content[:1])) if type(content) is list and len(content) > 1 else 0
    known: Role = "system" if role in ("system", "developer") else "assistant" if role == "assistant" else "user"
    yield Item(known, text, name, lead=lead)


def call_item(fields: Fields, name: str = "") -> Item:
    call = call_of(fields | fields_of(fields.get("custom")))
    return Item("call", call.arguments, name, call.tool or name_of(fields.get("type")), call.id)


def count_at(usage: Any, *keys: str) -> int | None:
    """The count under these nested keys, if there is a sane one."""
    for key in keys:
        usage = fields_of(usage).get(key)
    return usage if type(usage) is int and 0 <= usage < 2**50 else None


def index_of(value: Any) -> int:
    """The index by which a stream's event says what it adds to."""
    return value if type(value) is int else 0


def error_in(response: Any) -> str:
    """What a server says went wrong, wherever it puts that."""
    if type(response) is list and len(response) == 1:  # from Gemini, when an array was asked for
        response = response[0]
    if type(response) is not dict:
        return text_of(response)
    error = response.get("error") or ""
    return text_of(fields_of(error).get("message") or error)
