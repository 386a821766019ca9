"""The chat protocol: who speaks next, and when the room is done."""

import re
from collections.abc import Generator, Iterable
from typing import Any

from msgspec.structs import replace

from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import Event, Floor, Handover, Message, Passed, Rest, Stop
from jamroom.engine.core.turn import Ask, Rules, Turn
from jamroom.engine.gauges.free_text import FreeTextScorer
from jamroom.engine.protocols.base import Ending, Phases, Protocol, Steps
from jamroom.engine.protocols.chat import ladder, rule
from jamroom.engine.protocols.chat.agent import simulated_line
from jamroom.engine.protocols.chat.bench_rules import ChatBenchRules
from jamroom.engine.protocols.chat.blind import BlindRound
from jamroom.engine.protocols.chat.deliberation import OPEN_FLOOR, Deliberation, backers_of
from jamroom.engine.protocols.chat.spec import BLIND, ChatSpec
from jamroom.engine.protocols.phases import phase_at, phases_at
from jamroom.engine.questions.opinion import Opinion
from jamroom.engine.questions.state import QuestionState
from jamroom.engine.questions.wording import spoken_line
from jamroom.engine.state import State
from jamroom.engine.text.brief import notes_in
from jamroom.engine.text.code import without_code
from jamroom.engine.text.signals import is_spoken_of
from jamroom.engine.text.wording import counted
from jamroom.engine.text.words import UNSPACED
from jamroom.engine.visibility.rules import why_hidden

_IN_A_WORD = rf"[^\W{UNSPACED}]"


class ChatProtocol(Protocol[ChatSpec]):
    spec_type = ChatSpec
    summary = "A message wakes one agent"
    events = (ladder.SelectorAnswer, rule.RuleAnswer)
    bench_rules = ChatBenchRules()
    reads_words = True
    renews_stances = True

    def __init__(self, spec: ChatSpec) -> None:
        super().__init__(spec)
        self.unanswered: Message | None = None
        self.from_person = False
        self.pick: str | None = None
        self.hops = 0
        self.last_in_order = ""
        self.passed: frozenset[str] = frozenset()
        self.stop_word: tuple[str, str] | None = None
        self.talk = FreeTextScorer()
        self.deliberation = Deliberation()
        self.blind = BlindRound()
        self.ruled: rule.RuleAnswer | None = None
        self.rested_at = -1
        self.waits_for_people = spec.question is None  # a question gives the room an end of its own

    def fold(self, event: Event, state: State) -> None:
        if type(event) is Floor:
            if event.reason != "cue":
                self.last_in_order = event.agent
            if event.reason == "hop":
                self.hops += 1
            elif event.reason in (OPEN_FLOOR, rule.BY_RULE):
                self.hops = 0
            elif event.reason == BLIND:
                self.blind = self.blind.after(event)
        elif type(event) is Message:
            if event.kind == "message":
                self._hear(event, state)
            if event.kind != "note":
                self._relate(event, state)
        elif type(event) is Passed:
            self.unanswered = None
            if state.inquiry:
                self.deliberation = self.deliberation.after_turn(event.agent)
            # A failed call is not having nothing to say: in a fixed order the seat is asked again.
            failed = event.agent in state.usage and state.usage[event.agent].failures_in_a_row
            if not failed or self.spec.policy.speaker == "ladder":
                self.passed |= {event.agent}
        elif type(event) is ladder.SelectorAnswer:
            self.pick = event.answer
        elif type(event) is rule.RuleAnswer:
            self.ruled = event
        elif type(event) is Rest:
            self.rested_at = event.tick
        elif isinstance(event, Stop) and state.inquiry and (option := self._decision(event, state, state.inquiry)):
            state.decide(option)

    def _decision(self, stop: Stop, state: State, inquiry: QuestionState) -> str | None:
        """A blind round, and a talk that the user's rule ends, are a vote."""
        if stop.reason == "converged":
            return next((option for option, _ in backers_of(state, inquiry).most_common(1)), None)
        is_a_vote = self.spec.policy.speaker == BLIND or (self.ruled and self.ruled.end)
        return inquiry.majority(state.roster.active) if stop.reason == "finished" and is_a_vote else None

    def _hear(self, message: Message, state: State) -> None:
        self.unanswered, self.pick, self.stop_word = message, None, None
        self.from_person = message.author not in state.roster.agents
        if self.passed:
            self.passed = frozenset()
        if self.from_person:
            self.hops = 0
            return
        if state.veils and state.floor and state.floor.reason == BLIND:
            self.blind = self.blind.after(message)
        for word in self.spec.policy.stop_on:
            if word in message.text and _says(message.text, word):
                self.stop_word = message.author, word

    def _relate(self, message: Message, state: State) -> None:
        if inquiry := state.inquiry:
            self.deliberation = self.deliberation.after(message, state, inquiry)
        if not state.measured:
            return
        if inquiry and inquiry.latest.option and not self.from_person:
            state.back(message, inquiry.latest.option)
            self.talk.remember(message)
        else:
            self.talk.read(message, state.roster, state.relations)

    def opening(self, state: State) -> Iterable[Event]:
        return self._veiling(state, state.stage.first) or ()

    def _veiling(self, state: State, tick: int) -> Generator[Event, Any, None] | None:
        is_blind = self.spec.policy.speaker == BLIND
        return self.blind.veiling(state, tick, is_blind) if is_blind or state.veils else None

    def prepare(self, state: State, tick: int) -> Steps | None:
        policy = self.spec.policy
        if state.veils or policy.speaker == BLIND or policy.rule:
            return self._prepare_in_full(state, tick)
        return self._selecting(state, tick) if self.from_person and policy.speaker == "ladder" else None

    def _prepare_in_full(self, state: State, tick: int) -> Steps:
        yield from self._veiling(state, tick) or ()
        if self.spec.policy.rule:
            yield from rule.ask(self.spec.policy.rule, tick)
        if self.from_person and self._is_the_ladders(tick) and (selecting := self._selecting(state, tick)):
            yield from selecting

    def _is_the_ladders(self, tick: int) -> bool:
        ruled = self._ruling(tick)
        return not (ruled.agent or ruled.end) if ruled else self.spec.policy.speaker == "ladder"

    def _ruling(self, tick: int) -> rule.RuleAnswer | None:
        return self.ruled if self.ruled and self.ruled.tick == tick and self.spec.policy.rule else None

    def _selecting(self, state: State, tick: int) -> Steps | None:
        message, floor = self.unanswered, self._by_ladder(state, tick)
        if message and floor and floor.reason == "desk" and ladder.selects(message, self.spec):
            return _ask_selector(message, state, tick)
        return None

    def choose(self, state: State, tick: int) -> Floor | Rest:
        order, active = self.spec.policy.speaker, state.roster.active
        if order == "ladder":
            return self._ladder_floor(state, tick) or Rest(tick)
        if self.spec.policy.rule:
            return self._by_rule(state, tick, order)
        if order == BLIND:
            return self.blind.floor(state, tick)
        if order == "random":
            waiting = [who for who in active if who not in self.passed]
            others = [who for who in waiting if who != self.last_in_order] or waiting
            agent = Dice(self.spec.seed, tick=tick).pick("speaker", others)
            return Floor(tick, agent, order, f"drawn by lot from {counted(len(others), 'agent')}")
        if order == "relay" and (last := self.unanswered):
            if pinged := ladder.first_pinged(last, state.roster):
                return ladder.reply_floor(tick, last, pinged, "mention", f"{last.author} pinged {pinged}")
            if not self.from_person:
                return Floor(tick, _next_after(last.author, state), order, f"next after {last.author}")
        previous = self.last_in_order
        detail = f"next after {previous}" if previous else "first in the order"
        return Floor(tick, _next_after(previous, state), order, detail)

    def _by_rule(self, state: State, tick: int, name: str) -> Floor | Rest:
        ruled = self._ruling(tick)
        if ruled is None or ruled.end:
            return Rest(tick, f"{name} ends the talk" if ruled else f"the call to {name} failed")
        if ruled.agent:
            return rule.floor_for(ruled, name, self.unanswered, state.roster)
        if floor := self._ladder_floor(state, tick):
            return replace(floor, detail=f"{name} left it to the ladder: {floor.detail}")
        return Rest(tick, f"{name} left it to the ladder, which wakes nobody")

    def _ladder_floor(self, state: State, tick: int) -> Floor | None:
        floor = self._by_ladder(state, tick)
        if floor is None and state.inquiry:
            return self.deliberation.open_floor(state, tick, self.last_in_order)
        return floor

    def follow_up(self, state: State, floor: Floor, reply: str | None) -> Steps | None:
        return self._veiling(state, floor.tick) if state.veils else None

    def _by_ladder(self, state: State, tick: int) -> Floor | None:
        message, most = self.unanswered, self.spec.policy.max_hops
        if message is None:
            return None
        if self.from_person:
            return ladder.climb(tick, message, state.roster, self.spec, self.pick)
        if self.hops >= most or not (agent := ladder.first_pinged(message, state.roster)):
            return None
        detail = f"{message.author} pinged {agent} at tick {message.tick}; hop {self.hops + 1} of {most}"
        return ladder.reply_floor(tick, message, agent, "hop", detail)

    def ending(self, state: State) -> Ending | None:
        if self.stop_word:
            return Ending("finished", '{} said the stop word "{}" (stop_on).'.format(*self.stop_word))
        order, active = self.spec.policy.speaker, state.roster.active
        if order == BLIND:
            return self.blind.ending(state)
        if self.ruled and (ruled := self._ruling(state.tick)):
            if ruled.end:
                return Ending("finished", f"{ruled.reason} ({order})" if ruled.reason else f"{order} ended it.")
            if self.rested_at == state.tick:  # it left the tick to the ladder, which woke nobody
                order = "ladder"
        if state.inquiry and active:
            by_rule = order == self.spec.policy.rule
            woken = by_rule or (order == "ladder" and self._by_ladder(state, state.tick + 1) is not None)
            ending = self.deliberation.ending(state, state.inquiry, woken)
            if ending or order == "ladder":
                return ending
        if order == "none":
            return Ending("idle", "Only cues play (speaker is none), and no cue is left.", quiet=True)
        if not active:
            return Ending("idle", "No agent is left in the room.", quiet=True)
        if order == "ladder":
            return None if self._by_ladder(state, state.tick + 1) else self._why_nobody_answers(state)
        if self.passed and self.passed.issuperset(active):
            return Ending("idle", f"All the agents passed, {len(active)} in a row.", quiet=True)
        return None

    def _why_nobody_answers(self, state: State) -> Ending:
        message = self.unanswered
        if message is None:
            cause = "The last agent to have the floor passed" if self.passed else "There is no task to answer"
        elif self.from_person:
            cause = f"No agent can answer {message.author}'s message at tick {message.tick}"
        elif agent := ladder.first_pinged(message, state.roster):
            limit = counted(self.spec.policy.max_hops, "hop")
            detail = f"{message.author} pinged {agent}, but the limit of {limit} (max_hops) cut the chain."
            return Ending("exhausted", detail, quiet=True)
        else:
            cause = f"{message.author}'s message at tick {message.tick} wakes no agent"
        return Ending("idle", f"{cause}, and no cue is left.", quiet=True)

    def also_addressed(self, agent: str) -> tuple[str, ...]:
        message = self.unanswered
        if message is None or why_hidden(message, agent):
            return ()
        return tuple(target for target in message.mentions if target != agent)

    def notes(self, state: State, agent: str) -> str | None:
        policy = self.spec.policy
        return f"The phase is {phase_at(policy, state.stage_tick)}." if policy.has_own_phases else None

    @staticmethod
    def simulate(turn: Turn) -> str:
        return spoken_line(Opinion(turn), turn.reason != BLIND) if turn.evidence else simulated_line(turn)

    @staticmethod
    def rules(turn: Turn) -> Rules:
        handing_over = "To hand over to a teammate, mention their @handle."
        if turn.reason == BLIND:
            handing_over = "Nobody sees another's answer until all have answered."
        if turn.facts.dossier:
            asked = "In one to three sentences, name the one option that you back, and say what you know."
            return Rules(f"{asked} {handing_over}")
        return Rules(f"Reply to the latest message in one to three sentences. {handing_over}")

    def phases(self, state: State) -> Phases:
        policy = self.spec.policy
        note = counted(state.stage_turns, "turn")
        if policy.speaker == "ladder":
            note = f"hop {self.hops} of {policy.max_hops}"
        elif policy.speaker == BLIND:
            note = f"blind: {len(self.blind.answers)} of {len(self.blind.answers) + len(self.blind.waiting(state))}"
        return phases_at(policy, state, note) if policy.has_own_phases else Phases(note=note)

    def result(self, state: State, events: Iterable[Event]) -> dict[str, Any]:
        return {"turns": state.stage_turns}

    def handover(self, state: State) -> Handover:
        if "pitches" in self.spec.gives:
            return replace(state.stage.handed, pitches=self.blind.pitches, ranked=False)
        return super().handover(state)

    def unsaid(self, events: Iterable[Event]) -> dict[str, list[str]]:
        simulated = [agent for agent in self.spec.agents if agent.simulated and agent.brief and not self.spec.question]
        left = {agent.id: notes_in(agent.brief) for agent in simulated}
        for event in events if left else ():
            if type(event) is Message and left.get(event.author):
                left[event.author] = tuple(note for note in left[event.author] if not note.is_in(event.text))
        return {who: [note.text for note in notes] for who, notes in left.items() if notes}


def _ask_selector(message: Message, state: State, tick: int) -> Steps:
    members = [state.roster.agents[who] for who in ladder.candidates(message, state.roster)]
    choices = "\n".join(f"- {member.id}: {member.role or 'a member'}" for member in members)
    question = f"{message.author} wrote:\n{message.text}\n\nWho should answer?\n{choices}\nReply with one id only."
    answer = yield Ask(f"#{message.desk}", "select", question)
    yield ladder.SelectorAnswer(tick, ladder.best_match(message.text, members) if answer is None else answer)


def _next_after(agent: str, state: State) -> str:
    active = state.roster.active
    if agent in active:
        return active[(active.index(agent) + 1) % len(active)]
    seats = list(state.roster.agents)
    later = seats[seats.index(agent) :] if agent in seats else []
    return next((who for who in later if who in active), active[0])


def _says(text: str, word: str) -> bool:
    prose = without_code(text)
    found = re.finditer(rf"(?<!{_IN_A_WORD}){re.escape(word)}(?!{_IN_A_WORD})", prose)
    return any(not is_spoken_of(prose, *said.span()) for said in found)
