"""The chat protocol. Who speaks next, and when the chat is over, it leaves to the room's turn order."""

import re
from collections.abc import Generator, Iterable
from copy import copy
from typing import Any, Self

from msgspec.structs import replace

from jamroom.engine.core import prompts
from jamroom.engine.core.events import (
    Event,
    Floor,
    Handover,
    Message,
    Rest,
    Stop,
)
from jamroom.engine.core.turn import Rules, Turn
from jamroom.engine.gauges.free_text import FreeTextScorer
from jamroom.engine.protocols.answering import addressed
from jamroom.engine.protocols.base import Ending, Phases, Protocol, Steps, blind_begins, blind_ends
from jamroom.engine.protocols.chat.agent import simulated_line
from jamroom.engine.protocols.chat.base_order import TurnOrder
from jamroom.engine.protocols.chat.conversation import Conversation, RuleAnswer
from jamroom.engine.protocols.chat.deliberation import backers_of
from jamroom.engine.protocols.chat.game import Instruction, MasterResumed, PlayerAnswer
from jamroom.engine.protocols.chat.ladder import SelectorAnswer
from jamroom.engine.protocols.chat.orders import order_of
from jamroom.engine.protocols.chat.policy import BLIND
from jamroom.engine.protocols.chat.spec import ChatSpec
from jamroom.engine.questions.answers import ANSWER_REQUEST
from jamroom.engine.questions.opinion import Opinion
from jamroom.engine.questions.state import QuestionState
from jamroom.engine.questions.wording import spoken_line
from jamroom.engine.state import State
from jamroom.engine.text.brief import notes_in
from jamroom.engine.text.code import is_spoken_of, without_code
from jamroom.engine.text.words import UNSPACED
from jamroom.engine.visibility.rules import why_hidden

_IN_A_WORD = rf"[^\W{UNSPACED}]"


class ChatProtocol(Protocol[ChatSpec]):
    spec_type = ChatSpec
    summary = "A message wakes one agent"
    events = (SelectorAnswer, RuleAnswer, MasterResumed, Instruction, PlayerAnswer)
    reads_words = True
    answers_cues = False  # a chat's cues are there to try out its turn order

    def __init__(self, spec: ChatSpec) -> None:
        super().__init__(spec)
        self.chat = Conversation()
        self._last_order: TurnOrder | None = None
        self.stop_word: tuple[str, str] | None = None  # who said it, and the word
        self.talk = FreeTextScorer()
        self.waits_for_people = spec.question is None  # a question gives the room an end of its own

    def copy(self) -> Self:
        twin = super().copy()
        twin.chat, twin._last_order = copy(self.chat), None
        return twin

    def _order(self, state: State) -> TurnOrder:
        policy, order = self.spec.policy, self._last_order
        if order is None or order.policy is not policy or order.state is not state:  # each tick asks several times
            order = self._last_order = order_of(policy)(policy, self.chat, state)
        return order

    def fold(self, event: Event, state: State) -> None:
        self.chat.fold(event, state)
        if type(event) is Message:
            if event.kind == "message" and (self.stop_word or self.spec.policy.stop_on):
                self.stop_word = None if self.chat.from_person else self._stop_word_in(event)
            if event.kind != "note" and state.measured:
                self._update_gauges(event, state)
        elif (
            isinstance(event, Stop)
            and state.question_state
            and (option := self._decision(event, state, state.question_state))
        ):
            state.decide(option)

    def _stop_word_in(self, message: Message) -> tuple[str, str] | None:
        said = [word for word in self.spec.policy.stop_on if word in message.text and _says(message.text, word)]
        return (message.author, said[-1]) if said else None

    def _decision(self, stop: Stop, state: State, question_state: QuestionState) -> str | None:
        if stop.reason == "converged":
            return next((option for option, _ in backers_of(state, question_state).most_common(1)), None)
        is_a_vote = stop.reason == "finished" and self._order(state).ends_in_a_vote()
        return question_state.majority(state.roster.active) if is_a_vote else None

    def _update_gauges(self, message: Message, state: State) -> None:
        question_state = state.question_state
        if question_state and question_state.latest.option and not (self.chat.from_person or message.tool):
            state.back(message, question_state.latest.option)
            self.talk.remember(message)
        else:
            self.talk.read(message, state.roster, state.relations, state.is_simulated(message))

    def opening(self, state: State) -> Iterable[Event]:
        return _update_blind(self._order(state), state.stage.first)

    def prepare(self, state: State, tick: int) -> Steps:
        order = self._order(state)
        if state.veils or order.is_blind():
            yield from _update_blind(order, tick)  # a fork may begin or end a blind round at any tick
        if steps := order.prepare(tick):
            yield from steps
            yield from _update_blind(order, tick)

    def before_answer(self, state: State, tick: int, agent: str) -> Iterable[Event]:
        return _update_blind(self._order(state), tick)

    def choose(self, state: State, tick: int) -> Floor | Rest:
        return self._order(state).choose(tick)

    def follow_up(self, state: State, floor: Floor, reply: str | None) -> Steps:
        order = self._order(state)
        yield from order.follow_up(floor, reply) or ()
        if state.veils:
            yield from _update_blind(order, floor.tick)

    def adapt_turn(self, state: State, turn: Turn, is_live: bool) -> Turn:
        return self._order(state).adapt_turn(turn, is_live)

    def ending(self, state: State) -> Ending | None:
        if self.stop_word:
            return Ending("finished", '{} said the stop word "{}" (stop_on).'.format(*self.stop_word))
        return self._order(state).ending()

    def also_addressed(self, agent: str) -> tuple[str, ...]:
        message = self.chat.unanswered
        if message is None or why_hidden(message, agent):
            return ()
        return tuple(target for target in message.mentions if target != agent)

    def notes(self, state: State, agent: str) -> str | None:
        return self._order(state).notes()

    @staticmethod
    def simulate(turn: Turn) -> str:
        if turn.line is not None:
            return turn.line
        return spoken_line(Opinion(turn), turn.reason != BLIND) if turn.evidence else simulated_line(turn)

    @staticmethod
    def simulate_answer(turn: Turn) -> str | None:
        return Protocol.simulate_answer(turn) if turn.line is None else addressed(turn, turn.line)

    @staticmethod
    def rules(turn: Turn) -> Rules:
        values = {"question": turn.facts.question, "blind": turn.reason == BLIND, "answer_request": ANSWER_REQUEST}
        return Rules(prompts.render(prompts.CHAT_RULES, **values))

    def phases(self, state: State) -> Phases:
        return self._order(state).phases()

    def result(self, state: State, events: Iterable[Event]) -> dict[str, Any]:
        return {"turns": state.stage_turns, **self._order(state).result()}

    def handover(self, state: State) -> Handover:
        if "pitches" in self.spec.gives:
            pitches = tuple(dict.fromkeys(filter(None, self.chat.blind_answers.values())))
            return replace(state.stage.handed, pitches=pitches, ranked=False)
        return super().handover(state)

    def unsaid(self, events: Iterable[Event]) -> dict[str, list[str]]:
        if self.spec.question or self.spec.policy.master:  # there a simulated agent does not speak from its brief
            return {}
        simulated = [agent for agent in self.spec.agents if agent.simulated and agent.brief]
        left = {agent.id: notes_in(agent.brief) for agent in simulated}
        for event in events if left else ():
            if type(event) is Message and left.get(event.author):
                left[event.author] = tuple(note for note in left[event.author] if not note.is_in(event.text))
        return {who: [note.text for note in notes] for who, notes in left.items() if notes}


def _update_blind(order: TurnOrder, tick: int) -> Generator[Event, Any, None]:
    """Hide or reveal the agents' messages, if the order has started or stopped being blind."""
    state, is_blind = order.state, order.is_blind()
    if is_blind and not state.veils:
        yield from blind_begins(state, tick, state.messages, "agents")
    elif state.veils and not is_blind:
        yield from blind_ends(state, tick)


def _says(text: str, word: str) -> bool:
    prose = without_code(text)
    found = re.finditer(rf"(?<!{_IN_A_WORD}){re.escape(word)}(?!{_IN_A_WORD})", prose)
    return any(not is_spoken_of(prose, *said.span()) for said in found)
