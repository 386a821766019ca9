"""The room while it is being worked out. Names can still change, so lines point at agents and hold no name."""

from dataclasses import dataclass
from typing import NamedTuple

from jamroom.engine.core.events import Kind, ToolUse
from jamroom.engine.llm.content import Role
from jamroom.engine.provenance.names import Name

USER, FRAMEWORK = "user", "framework"


@dataclass(eq=False)
class InferredAgent:
    prompt: str  # the steady part of its system prompt
    outline: str = ""
    name: Name = Name()  # noqa: RUF009 (it is immutable)
    id: str = ""  # its name in the room, which is unique


@dataclass(eq=False)
class InferredTurn:
    """A later request may show that another agent took it."""

    agent: InferredAgent
    number: int = -1  # of its call, once that has ended


@dataclass(eq=False)
class InferredMessage:
    seq: int
    tick: int
    by: InferredTurn | str  # a string is someone who calls no model
    text: str
    kind: Kind = "message"
    tool: ToolUse | None = None
    arguments: str = ""
    time: float | None = None

    @property
    def author(self) -> str:
        return self.by if isinstance(self.by, str) else self.by.agent.id

    @property
    def reply_of(self) -> InferredTurn | None:
        """The turn on which a model wrote it."""
        return None if isinstance(self.by, str) or (self.tool and self.tool.result) else self.by


class Occurrence(NamedTuple):
    """A line as one request holds it."""

    line: InferredMessage
    role: Role
    label: Name  # the name that the request puts on it
    alone: bool  # it is a message of its own there, and not pasted into one
    kept: tuple[int, int] | None  # the stretch of its text, if it was cut short
