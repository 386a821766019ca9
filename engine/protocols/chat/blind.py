"""A blind round: each agent answers once, and none can read another's answer until all have."""

from collections.abc import Generator, Mapping
from typing import Any

from msgspec import Struct

from jamroom.engine.core import limits
from jamroom.engine.core.events import Event, Floor, Heading, Message, MessagesHidden, MessagesRevealed, Rest
from jamroom.engine.protocols.base import Ending
from jamroom.engine.protocols.chat.spec import BLIND
from jamroom.engine.state import State
from jamroom.engine.text.wording import counted, excerpt


class BlindRound(Struct, frozen=True):
    """It is replaced and never changed, so checkpoints can share it."""

    answers: Mapping[str, str] = {}  # a pass is an empty one

    def after(self, event: Floor | Message) -> "BlindRound":
        if isinstance(event, Floor):
            return BlindRound({**self.answers, event.agent: ""})
        return BlindRound({**self.answers, event.author: excerpt(event.text, limits.PITCH_CHARACTERS)})

    @property
    def pitches(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, self.answers.values())))

    def waiting(self, state: State) -> list[str]:
        return [who for who in state.roster.active if who not in self.answers]

    def veiling(self, state: State, tick: int, in_force: bool) -> Generator[Event, Any, None]:
        """A fork may begin or end the round at any tick."""
        wanted, agents = in_force and self.waiting(state), tuple(state.roster.agents)
        if wanted and not state.veils:
            yield MessagesHidden(tick, agents, "blind round", state.messages, state.roster.people)
            yield Heading(tick, "blind round: agents cannot read each other")
        elif state.veils and not wanted:
            yield MessagesRevealed(tick, agents)
            yield Heading(tick, "the blind is lifted")

    def floor(self, state: State, tick: int) -> Floor | Rest:
        for who in self.waiting(state):
            return Floor(tick, who, BLIND, "each answers once, unseen by the others")
        return Rest(tick, "everyone has answered")

    def ending(self, state: State) -> Ending | None:
        if self.waiting(state):
            return None
        answered = sum(map(bool, self.answers.values()))
        return Ending("finished", f"{counted(answered, 'agent')} answered blind.")
