"""What a chat remembers in order to choose its next speaker.

All of it is kept under every turn order, because a fork may switch to another order at any tick.
"""

from collections.abc import Mapping

from msgspec import Struct

from jamroom.engine.core import limits
from jamroom.engine.core.asking import OUT_OF_TURN
from jamroom.engine.core.events import Event, Floor, Message, Passed, Rest
from jamroom.engine.protocols.chat.deliberation import OPEN_FLOOR, Deliberation
from jamroom.engine.protocols.chat.game import Game, Instruction, PlayerAnswer
from jamroom.engine.protocols.chat.ladder import SelectorAnswer
from jamroom.engine.protocols.chat.policy import BLIND
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt

BY_RULE = "rule"


class RuleAnswer(Event, frozen=True, tag="ruled"):
    """What the user's speaker rule answered. With no agent and no end, the ladder decides this tick."""

    agent: str = ""
    reason: str = ""
    end: bool = False


class Conversation(Struct):
    """Its values are replaced and never changed in place, so a shallow copy is a checkpoint."""

    unanswered: Message | None = None  # the latest message, unless a turn has been passed since
    from_person: bool = False  # whether a person wrote the latest message
    selector_pick: str | None = None
    hops: int = 0
    last_speaker: str = ""
    passed: frozenset[str] = frozenset()  # since the latest message
    deliberation: Deliberation = Deliberation()
    blind_answers: Mapping[str, str] = {}  # a pass is an empty answer
    rule_answer: RuleAnswer | None = None
    last_rest: int = -1
    game: Game = Game()

    def fold(self, event: Event, state: State) -> None:
        if type(event) is Floor:
            if event.reason not in OUT_OF_TURN:
                self.last_speaker = event.agent
            if event.reason == "hop":
                self.hops += 1
            elif event.reason in (OPEN_FLOOR, BY_RULE):
                self.hops = 0
            elif event.reason == BLIND:
                self.blind_answers = {**self.blind_answers, event.agent: ""}
            elif self.game.queue:
                self.game = self.game.after_floor(event)
        elif type(event) is Message:
            if event.kind == "message":
                self._fold_speech(event, state)
            if state.question_state and event.kind == "message":
                self.deliberation = self.deliberation.after(event, state, state.question_state)
        elif type(event) is Passed:
            self.unanswered = None
            self.passed |= {event.agent}
            if state.question_state:
                self.deliberation = self.deliberation.after_turn(event.agent)
        elif type(event) is SelectorAnswer:
            self.selector_pick = event.answer
        elif type(event) is RuleAnswer:
            self.rule_answer = event
        elif type(event) is Rest:
            self.last_rest = event.tick
        elif type(event) is Instruction:
            self.game = self.game.after_instruction(event)
        elif type(event) is PlayerAnswer:
            self.game = self.game.after_answer(event)

    def _fold_speech(self, message: Message, state: State) -> None:
        self.unanswered, self.selector_pick = message, None
        self.from_person = message.author not in state.roster.agents
        if self.passed:
            self.passed = frozenset()
        if self.from_person:
            self.hops = 0
        elif state.floor and state.floor.reason == BLIND:
            answer = excerpt(message.text, limits.PITCH_CHARACTERS)
            self.blind_answers = {**self.blind_answers, message.author: answer}
