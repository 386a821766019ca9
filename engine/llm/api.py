"""The one form in which every API's requests and replies are read, and what each API must offer."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

from jamroom.engine.llm.content import Fields, call_of, fields_of, name_of, text_of

Role = Literal["system", "user", "assistant", "call", "result", "thought"]

END_OF_STREAM = "[DONE]"
StreamEvent = Fields | str


class Item(NamedTuple):
    """One piece of a prompt or a reply. The text of a call is its arguments."""

    role: Role
    text: str
    name: str = ""  # of its speaker, if the request gives one
    tool: str = ""
    id: str = ""  # joins a call to its result
    failed: bool = False
    lead: int = 0  # the length of its first part, if it has several


class ModelReply(NamedTuple):
    items: list[Item]
    tokens: tuple[int, int]
    unfinished: str = ""  # the server's reason, if the model did not end by choice


class Api(ABC):
    """A *whole* is a response as it comes when it is not streamed."""

    name: ClassVar[str]
    path: ClassVar[str]
    history: ClassVar[str] = "messages"  # the key of the talk
    instructions: ClassVar[str] = ""  # the key of the system prompt, if it is kept apart

    def entries(self, body: Fields) -> list[Any]:
        entries = body.get(self.history) or []
        if type(entries) is str:
            return [{"role": "user", "content": entries}]
        if type(entries) is not list:
            raise ValueError(f"its {self.history} are not a list")
        return entries

    def with_line(self, body: Fields, text: str) -> Fields:
        return body | {self.history: [*self.entries(body), {"role": "user", "content": text}]}

    @abstractmethod
    def items(self, entry: Fields) -> Iterator[Item]: ...

    @abstractmethod
    def reply(self, whole: Fields) -> ModelReply: ...

    @abstractmethod
    def ends(self, event: StreamEvent) -> bool:
        """Whether a client may take this for the last event of a stream."""

    @abstractmethod
    def assembled(self, events: Sequence[Fields]) -> Fields:
        """The whole of a stream, or of as much as there is."""

    @abstractmethod
    def streamed(self, whole: Fields, body: Fields) -> Iterator[StreamEvent]:
        """The inverse of `assembled`, for the request `body`."""

    @abstractmethod
    def answer(self, text: str, id: str, body: Fields) -> Fields:
        """A whole in which the model says this."""


def spoken(role: object, content: Any, name: str = "") -> Iterator[Item]:
    if not (text := text_of(content)).strip():
        return
    lead = len(text_of(content[:1])) if type(content) is list and len(content) > 1 else 0
    known: Role = "system" if role in ("system", "developer") else "assistant" if role == "assistant" else "user"
    yield Item(known, text, name, lead=lead)


def called(fields: Fields, name: str = "") -> Item:
    call = call_of(fields | fields_of(fields.get("custom")))
    return Item("call", call.arguments, name, call.tool or name_of(fields.get("type")), call.id)


def error_in(whole: Any) -> str:
    """What a server says went wrong, wherever it puts that."""
    if type(whole) is not dict:
        return text_of(whole)
    error = whole.get("error") or ""
    return text_of(fields_of(error).get("message") or error)
