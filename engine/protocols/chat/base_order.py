"""The base class of a turn order. The orders themselves are listed in `orders.py`."""

from abc import ABC, abstractmethod
from typing import ClassVar

from jamroom.engine.core.events import Floor, Rest
from jamroom.engine.core.turn import Turn
from jamroom.engine.protocols.base import Ending, Phases, Steps, phase_at, phases_at
from jamroom.engine.protocols.chat.conversation import Conversation
from jamroom.engine.protocols.chat.policy import ChatPolicy
from jamroom.engine.state import State
from jamroom.engine.text.wording import counted


class TurnOrder(ABC):
    """Decides who speaks next in a chat, and when the chat is over.

    An order keeps no state of its own, since a new one may take its place at any time. What it must remember goes in an
    event, which `Conversation` folds. That is what lets a room step back, replay and fork.
    """

    is_endless: ClassVar[bool] = False  # it goes on for as long as any agent has something to say

    def __init__(self, policy: ChatPolicy, chat: Conversation, state: State) -> None:
        self.policy = policy
        self.chat = chat
        self.state = state

    def prepare(self, tick: int) -> Steps | None:
        """Ask any seat whose answer `choose` needs, and log that answer."""
        return None

    @abstractmethod
    def choose(self, tick: int) -> Floor | Rest:
        """Name the speaker of this tick, or nobody."""

    def adapt_turn(self, turn: Turn, is_live: bool) -> Turn:
        """Add to what the speaker is given."""
        return turn

    def follow_up(self, floor: Floor, reply: str | None) -> Steps | None:
        """Log what comes of the speaker's reply."""
        return None

    def ending(self) -> Ending | None:
        """Why the chat should stop after the latest tick, if it should."""
        return self.question_ending(someone_is_due=False) or self.idle_ending()

    def is_blind(self) -> bool:
        """Whether agents must not read each other's new messages just now."""
        return False

    def ends_in_a_vote(self) -> bool:
        """Whether a chat that has finished decides its question by majority."""
        return False

    def status(self) -> str:
        """The note beside the metronome."""
        return counted(self.state.stage_turns, "turn")

    def phases(self) -> Phases:
        policy, status = self.policy, self.status()
        return phases_at(policy, self.state, status) if policy.has_own_phases else Phases(note=status)

    def notes(self) -> str | None:
        """A line for every agent's briefing."""
        return f"The phase is {phase_at(self.policy, self.state.stage_tick)}." if self.policy.has_own_phases else None

    def result(self) -> dict[str, object]:
        """Figures to add to the room's result."""
        return {}

    def question_ending(self, someone_is_due: bool) -> Ending | None:
        state = self.state
        if state.question_state and state.roster.active:
            return self.chat.deliberation.ending(state, state.question_state, someone_is_due)
        return None

    def idle_ending(self) -> Ending | None:
        active = self.state.roster.active
        if not active:
            return Ending("idle", "No agent is left in the room.", quiet=True)
        if self.chat.passed and self.passed_by_choice().issuperset(active):
            return Ending("idle", f"All the agents passed, {len(active)} in a row.", quiet=True)
        return None

    def passed_by_choice(self) -> set[str]:
        """Who has passed since the latest message. A seat whose call failed may still have something to say."""
        usage = self.state.usage
        return {who for who in self.chat.passed if who not in usage or not usage[who].failures_in_a_row}
