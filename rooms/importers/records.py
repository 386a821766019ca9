"""The entries that an importer yields, and helpers that build them. They hold only what the source file says."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core.events import GENERAL, Kind, StopReason, ToolUse
from jamroom.engine.llm.content import (
    Fields,
    Item,
    ToolCall,
    ToolResult,
    call_in_words,
    reads_as_error,
    text_of,
    tokens_in,
)
from jamroom.engine.provenance.names import handed_to
from jamroom.engine.text.wording import counted

if TYPE_CHECKING:
    from jamroom.engine.llm.request import Request

UNNAMED = "unknown"  # the author of a record that names none
SYSTEM = "system"
ASSISTANT = "assistant"
ROLE_NAMES = frozenset({ASSISTANT, "ai", "AIMessage", "model"})  # used where an agent has no name
HUMANS = frozenset({"user", "human", "User", "Human", "USER", "HUMAN"})

_STOP_WORDS: tuple[tuple[str, StopReason], ...] = (
    (r"no (next|eligible) speaker|no reply generated|^handoff to", "idle"),
    (r"\bmax(imum)?\b|limit reached|timeout", "exhausted"),
    (r"user requested|external termination|cancel|interrupt", "interrupted"),
    (r"error|exception|\bfail", "failed"),
)
_AT_A_LIMIT = re.compile(r"GraphRecursionError|Recursion limit of|Max ?[Tt]urns|(?:Usage|Calls)LimitExceeded")


class Record(Struct, frozen=True, gc=False):
    """One record of the source, which becomes one message."""

    author: str
    text: str
    kind: Kind = "message"
    person: bool = False  # its author is a human or the system, not an agent
    desk: str = GENERAL
    to: tuple[str, ...] = ()  # if set, only these, the witnesses and the author could read it
    witnesses: tuple[str, ...] = ()
    addressees: tuple[str, ...] = ()  # whom it is aimed at; these count as mentions
    successor: str = ""  # whom it names as the next speaker
    misrouted: bool = False  # the source shows that the successor does not exist
    reason: str = ""  # what the source says about why this author spoke
    tool: ToolUse | None = None
    calls: tuple[tuple[str, str], ...] = ()  # the (id, tool) of each call that it makes; an id may be ""
    answers: str | None = None  # for a tool result, the id of its call
    tokens_in: int = 0
    tokens_out: int = 0
    time: float | None = None
    key: str = ""  # the source's id for it, used to drop copies
    nested: bool = False  # it is from a subgraph, whose parent may repeat it under another id
    thread: str = ""  # the id of its chat, in a flat list that holds several
    raw: bool = False  # its text is data that was not understood, written as JSON

    def with_calls(self, calls: Sequence[ToolCall]) -> "Record":
        """This record with these tool calls after its text."""
        if not calls:
            return self
        lines = [call_in_words(call.tool, call.arguments) for call in calls]
        handoffs = filter(None, (handed_to(call.tool, call.arguments) for call in calls))
        return replace(
            self,
            text="\n".join([self.text, *lines] if self.text else lines),
            kind="tool",
            tool=ToolUse(calls[0].tool),
            calls=tuple((call.id, call.tool) for call in calls),
            successor=next(handoffs, self.successor),
        )

    def with_result(self, text: str, tool: str = "", id: str = "", failed: bool = False) -> "Record":
        return self.with_results([ToolResult(id, tool, text, failed)])

    def with_results(self, results: Sequence[ToolResult]) -> "Record":
        """This record as the results of tool calls. It has failed if any of them has."""
        if not results:
            return self
        failures = [result for result in results if result.failed or reads_as_error(result.text)]
        first = (failures or results)[0]
        texts = (self.text, *(result.text for result in results))
        tool = ToolUse(first.tool, failed=bool(failures))
        return replace(self, text="\n".join(filter(None, texts)), kind="tool", tool=tool, answers=first.id)

    def with_call(self, tool: str, arguments: str, id: str = "") -> "Record":
        return self.with_calls([ToolCall(id, tool, arguments)])

    def with_usage(self, usage: Any) -> "Record":
        if type(usage) is not dict:
            return self
        read, written = tokens_in(usage)
        return replace(self, tokens_in=read, tokens_out=written)

    def with_items(self, items: Sequence[Item]) -> "list[Record]":
        """A message as records: one for each thought and each tool result, then one for its text and calls."""
        blank = replace(self, text="", tokens_in=0, tokens_out=0)
        records = []
        for item in items:
            if item.role in ("thought", "system"):
                records.append(replace(blank, text=item.text, kind="note"))
            elif item.role == "result":
                records.append(blank.with_result(item.text, item.tool, item.id, item.failed))
        text = text_of([item.text for item in items if item.role in ("user", "assistant")])
        calls = calls_in(items)
        if text or calls or not records:
            records.append(replace(blank, text=text).with_calls(calls))
        records[-1] = replace(records[-1], tokens_in=self.tokens_in, tokens_out=self.tokens_out)
        return records

    def as_note(self, text: str) -> "Record":
        """A note from the system, at this record's time."""
        return replace(self, author=SYSTEM, text=text, kind="note")

    def as_prompt(self, text: str) -> "Record":
        """The user's words, at this record's time."""
        return replace(self, author="user", text=text, person=True)


class Caption(Struct, frozen=True):
    """Text that was printed between messages and has no author."""

    text: str


class SourceStop(Struct, frozen=True):
    """Why the source says that it stopped. It is ignored if another message follows."""

    reason: StopReason
    detail: str

    @classmethod
    def from_text(cls, words: str) -> "SourceStop":
        """Classifies a framework's own description of why it stopped."""
        unquoted = re.sub(r"'[^']*'", "", words[:500]).lower()  # a quoted name or stop word may be anything
        reasons = (reason for pattern, reason in _STOP_WORDS if re.search(pattern, unquoted))
        return cls(next(reasons, "finished"), words)

    @classmethod
    def from_exception(cls, error: str) -> "SourceStop":
        """Some exceptions are not failures: frameworks raise one when they reach their limit of turns."""
        if _AT_A_LIMIT.search(error, 0, 300):
            return cls("exhausted", error)
        return cls("interrupted" if error.startswith("KeyboardInterrupt") else "failed", error)


class Damaged(Struct, frozen=True):
    """A part of the source that could not be read."""

    line: int
    cause: str
    is_gap: bool = False  # the line is fine, but something before it is missing


class TokenUse(Struct, frozen=True):
    """Tokens that the source counts apart from any one message."""

    author: str
    tokens_in: int
    tokens_out: int
    cached: int | None = None  # of `tokens_in`, those read from the provider's cache
    cache_written: int | None = None
    model: str = ""


class ChatStart(Struct, frozen=True):
    """A separate run begins."""

    title: str = ""
    number: int = 0  # given once the file's chats have been counted


class Notice(Struct, frozen=True):
    """A warning to the user about the whole file."""

    text: str


class ModelCall(Struct, frozen=True):
    """One call of a model. A format yields these in place of records if it keeps what each call was sent."""

    sent: list[Item]
    reply: list[Item]
    agent: str = ""
    settings: Fields = {}  # the rest of its request, such as the model and the tools
    usage: Fields = {}
    finish: str = ""
    error: str = ""
    millis: int = 0
    time: float | None = None  # when it ended
    partial: bool = False  # some of what it was sent is missing
    results: list[Item] = []  # tool results that no later request contains


class WireCall(Struct, frozen=True):
    """One call of a model, from a format that keeps the very bodies of its request and its response."""

    request: "Request"
    response: Any
    status: int
    error: str
    partial: bool  # some of what it was sent is missing
    agent: str
    session: str


ChatEntry = Record | Caption | SourceStop | TokenUse | ChatStart
CallEntry = ModelCall | WireCall
Entry = ChatEntry | CallEntry | Damaged | Notice


def rewound(entries: Sequence[Entry]) -> list[Entry]:
    """What is left of turns that the user took back: a caption, and the tokens that they cost."""
    counts = (TokenUse(e.author, e.tokens_in, e.tokens_out) if type(e) is Record else e for e in entries)
    costs = [each for each in counts if type(each) is TokenUse]
    count = sum(type(entry) is Record for entry in entries)
    return [Caption(f"the user rewound the chat; {counted(count, 'message')} left out"), *costs]


def unique_names(names: dict[str, str]) -> dict[str, str]:
    """The name of each id, with "-2", "-3" and so on after a name that is already taken."""
    used: Counter[str] = Counter()
    distinct = {}
    for id, name in names.items():
        used[name] += 1
        distinct[id] = f"{name}-{used[name]}" if name and used[name] > 1 else name
    return distinct


def calls_in(items: Sequence[Item]) -> list[ToolCall]:
    return [ToolCall(item.id, item.tool, item.text) for item in items if item.role == "call"]
