"""What is saved about where a recorded call's request came from. `log.calls` is the way to read it."""

from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0)]


class SavedSpan(Struct, frozen=True, omit_defaults=True, gc=False, cache_hash=True):
    """A stretch of a request that has one source."""

    role: str  # that its item was sent under, or "tool" for a tool's definition
    size: Count  # in characters
    digest: Count  # of its text
    seq: Count | None = None  # the message that it holds; None is the program's own text
    part: bool = False  # it holds only some of that message
    joined: bool = False  # it is in the same item as the span before
    media: bool = False
    id: str = ""  # joins a tool call to its result


class Lineage(Struct, frozen=True, omit_defaults=True, gc=False):
    thread: Count  # from 1; 0 is none, as for a selector's call
    spans: tuple[SavedSpan | tuple[Count, Count], ...]  # a pair is a stretch of the spans of the call `back`
    sizes: tuple[Count, Count, Count, Count]  # characters of system prompt, tools, messages and tools' results
    previous: Count = 0  # how many calls ago the one that it follows was; 0 is none
    task: Count | None = None  # the message that began its thread: another agent's tool call
    session: str = ""  # as the program named it
    conversation: Count = 0  # a digest of the id under which the server keeps its history
    name: str = ""  # of its agent, as the user gave it
    model: str = ""
    cached: Count | None = None  # of the input tokens, those read from the provider's cache
    cache_written: Count | None = None
    dropped: tuple[tuple[Count, Count], ...] = ()  # runs of messages that its thread had, and that it lacks
    summarised: tuple[tuple[Count, Count], ...] = ()  # the same, where it has `summary` in their place
    summary: Count | None = None
