"""What a user's rule for who speaks is handed, and what it may return."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import unwrap
from pathlib import Path
from typing import Any

import msgspec

from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.events import Message
from jamroom.engine.core.turn import Turn
from jamroom.engine.protocols.chat.rule import RuleAnswer
from jamroom.engine.text.wording import excerpt, well_formed
from jamroom.rooms.seats.function import FunctionSeat, awaited
from jamroom.rooms.seats.seat import Failure

HANDED_OVER = "(function)"  # stands for the file of a rule that was passed to `load` or `bench`
LONGEST_REASON = 1000


@dataclass(frozen=True)
class End:
    """Returned by a turn rule, it stops the room, or ends the stage."""

    reason: str = ""


class _ReadOnly(Sequence[Message]):
    """A copy for each tick would cost more as the chat grew."""

    def __init__(self, messages: list[Message]) -> None:
        self._messages = messages

    def __len__(self) -> int:
        return len(self._messages)

    def __getitem__(self, index: Any) -> Any:
        return self._messages[index]


@dataclass(frozen=True)
class RoomSoFar:
    tick: int  # the one about to be played
    agents: list[str]  # the ids of those who can be named
    messages: Sequence[Message]

    @property
    def last(self) -> Message | None:
        return self.messages[-1] if self.messages else None


Rule = Callable[[RoomSoFar], object]


def room_after(heard: list[Message], turn: Turn) -> RoomSoFar:
    """A rule's turn holds only the messages that are new to it, which this adds to `heard`."""
    heard += turn.view
    return RoomSoFar(turn.tick, [agent.id for agent in turn.facts.teammates], _ReadOnly(heard))


def ruling(room: RoomSoFar, rule: Rule) -> str:
    """The rule's answer, as the protocol reads it."""
    agents, answer = list(room.agents), awaited(rule(room))
    match answer:
        case None:
            ruled = RuleAnswer(room.tick)
        case End(reason):
            ruled = RuleAnswer(room.tick, reason=_tidy(reason), end=True)
        case str(agent):
            ruled = RuleAnswer(room.tick, agent)
        case (str(agent), str(reason)):
            ruled = RuleAnswer(room.tick, agent, _tidy(reason))
        case _:
            wanted = "an id, an id and a reason, None or jamroom.End(reason)"
            raise Failure(f"{_place(rule)} returned {excerpt(repr(answer), 60)}. Return {wanted}")
    if not (answer is None or ruled.end or ruled.agent in agents):
        raise Failure(f"{_place(rule)} returned an {unknown('agent', well_formed(ruled.agent), agents)}")
    return msgspec.json.encode(ruled).decode()


def name_of(rule: Rule) -> str:
    """The value of `speaker` that stands for a function."""
    if not callable(rule):
        raise BadInput(f"speaker must be a function that takes the room, not {type(rule).__name__}.")
    return f"{HANDED_OVER}:{getattr(rule, '__name__', type(rule).__name__)}"


def seat_for(rule: Rule) -> FunctionSeat:
    heard: list[Message] = []
    return FunctionSeat(lambda turn: ruling(room_after(heard, turn), rule))


def _tidy(reason: object) -> str:
    return excerpt(well_formed(str(reason)), LONGEST_REASON)


def _place(rule: Rule) -> str:
    code = getattr(unwrap(rule), "__code__", None)
    return f"{code.co_name} ({Path(code.co_filename).name}, line {code.co_firstlineno})" if code else "the rule"
