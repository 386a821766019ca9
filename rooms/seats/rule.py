"""The user's own speaker rule: what it is given, and what it may return."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from jamroom.engine.core.errors import unknown
from jamroom.engine.core.events import Message
from jamroom.engine.core.turn import Turn
from jamroom.engine.protocols.chat.conversation import RuleAnswer
from jamroom.engine.text.wording import excerpt, well_formed
from jamroom.rooms.seats.function import awaited, defined_at
from jamroom.rooms.seats.seat import Failure

LONGEST_REASON = 1000


@dataclass(frozen=True)
class End:
    """A speaker rule returns this to stop the room, or to end the stage."""

    reason: str = ""


class ReadOnlyMessages(Sequence[Message]):
    """A view of a growing list. Copying the list on each tick would cost more as the chat grew."""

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


class RuleRunner:
    """Calls a rule with the room so far, and encodes its answer for the protocol."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._messages: list[Message] = []

    def __call__(self, turn: Turn) -> str:
        self._messages += [event for event in turn.new_events if type(event) is Message]
        agents = [agent.id for agent in turn.facts.teammates]
        answer = awaited(self._rule(RoomSoFar(turn.tick, list(agents), ReadOnlyMessages(self._messages))))
        match answer:
            case None:
                ruled = RuleAnswer(turn.tick)
            case End(reason):
                ruled = RuleAnswer(turn.tick, reason=_tidy(reason), end=True)
            case str(agent):
                ruled = RuleAnswer(turn.tick, agent)
            case (str(agent), str(reason)):
                ruled = RuleAnswer(turn.tick, agent, _tidy(reason))
            case _:
                wanted = "an id, an id and a reason, None or jamroom.End(reason)"
                raise Failure(f"{defined_at(self._rule)} returned {excerpt(repr(answer), 60)}. Return {wanted}")
        if not (answer is None or ruled.end or ruled.agent in agents):
            raise Failure(f"{defined_at(self._rule)} returned an {unknown('agent', well_formed(ruled.agent), agents)}")
        return msgspec.json.encode(ruled).decode()


def _tidy(reason: object) -> str:
    return excerpt(well_formed(str(reason)), LONGEST_REASON)
