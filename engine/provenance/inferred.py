"""The room while it is being worked out. Names can still change, so messages point at agents and hold no name."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec import Struct

from jamroom.engine.core.events import Kind, ToolUse
from jamroom.engine.core.lineage import SavedSpan
from jamroom.engine.core.runs import Runs
from jamroom.engine.llm.content import Role
from jamroom.engine.provenance.names import Name
from jamroom.engine.provenance.prompts import PromptSignature

USER, FRAMEWORK = "user", "framework"


@dataclass(eq=False)
class InferredAgent:
    signature: PromptSignature
    name: Name
    id: str = ""  # its name in the room, which is unique


@dataclass(eq=False)
class InferredTurn:
    """One call by an agent. A later request may show that another agent made it."""

    agent: InferredAgent
    signature: PromptSignature
    session: str  # the program's own id for it, if it gave one
    items: "list[MatchedItem]"  # of its request; emptied once its thread has moved on, to save memory
    occurrences: "list[Occurrence]"  # in `items`
    keys: list[int]  # the hash of each item
    thread: int = 0
    previous: "InferredTurn | None" = None  # the call whose history it carries on
    next: "InferredTurn | None" = None
    parent: "InferredMessage | None" = None  # the tool call that began its thread
    number: int = -1  # of its call, once that has ended
    replies: "list[InferredMessage]" = field(default_factory=list)
    asks_for_summary: bool = False
    last_read: "InferredMessage | None" = None  # the message that its request ends on
    summary: "InferredMessage | None" = None  # that stands for the messages `summarised`
    held: Runs = ()  # the messages that its request held, whole or in part
    dropped: Runs = ()
    summarised: Runs = ()

    def set_items(self, items: "list[MatchedItem]", keys: list[int]) -> None:
        self.items, self.occurrences, self.keys = items, occurrences_in(items), keys

    def added_in(self, items: "list[MatchedItem]") -> "list[MatchedItem] | None":
        """What a later request has after this one's items, or None if it does not begin with them."""
        return items[len(self.items) :] if self.items and items[: len(self.items)] == self.items else None

    def occurrences_of(self, items: "list[MatchedItem]") -> "list[Occurrence]":
        """Those of a later request, which most often has only added to this one."""
        added = self.added_in(items)
        return occurrences_in(items) if added is None else self.occurrences + occurrences_in(added)

    def growth(self) -> "tuple[InferredTurn | None, list[MatchedItem]]":
        """The previous call and the items since, if the request has only grown. Otherwise None and all the items."""
        added = self.previous.added_in(self.items) if self.previous else None
        return (None, self.items) if added is None else (self.previous, added)


@dataclass(eq=False)
class InferredMessage:
    seq: int
    tick: int
    by: InferredTurn | str  # a string is someone who calls no model
    text: str
    kind: Kind = "message"
    tool: ToolUse | None = None
    arguments: str = ""
    call_id: str = ""
    time: float | None = None
    has_parts: bool = False  # a part of it may be passed on alone: an argument, or a final answer
    is_a_parent: bool = False
    session: str = ""  # of a person's message, as the program gave it
    readers: frozenset[str] = frozenset()  # of a person's message, the prompts that it was sent under

    @property
    def author(self) -> str:
        return self.by if isinstance(self.by, str) else self.by.agent.id

    @property
    def reply_of(self) -> InferredTurn | None:
        """The turn on which a model wrote it."""
        return None if isinstance(self.by, str) or (self.tool and self.tool.result) else self.by


class Occurrence(Struct, frozen=True):
    """A message as one request holds it."""

    message: InferredMessage
    role: Role
    label: Name = Name()  # the name that the request puts on it
    alone: bool = True  # it is an item of its own there, and not pasted into one
    kept: tuple[int, int] | None = None  # the stretch of its text, if the rest is missing
    at: tuple[int, int] | None = None  # the stretch of the item that it fills; None is all that no other fills


class MatchedItem(Struct, frozen=True):
    """An item of a request without its text, which would fill memory in a long run."""

    occurrences: tuple[Occurrence, ...]
    spans: tuple[SavedSpan, ...]


def occurrences_in(items: Iterable[MatchedItem]) -> list[Occurrence]:
    return [occurrence for item in items for occurrence in item.occurrences]
