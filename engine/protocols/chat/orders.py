"""The turn orders of a chat. To add one, subclass `TurnOrder` and name it in `TURN_ORDERS` at the end of this file."""

import msgspec
from msgspec.structs import replace

from jamroom.engine.core.asking import reply_floor
from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import Floor, Rest
from jamroom.engine.core.turn import CHOOSING, Ask
from jamroom.engine.protocols.base import Ending, Steps
from jamroom.engine.protocols.chat import ladder
from jamroom.engine.protocols.chat.base_order import TurnOrder
from jamroom.engine.protocols.chat.conversation import BY_RULE, RuleAnswer
from jamroom.engine.protocols.chat.master import GameMaster
from jamroom.engine.protocols.chat.policy import BLIND, ChatPolicy
from jamroom.engine.text.wording import counted


class RoundRobin(TurnOrder):
    """Each agent in the order of the room file."""

    is_endless = True

    def choose(self, tick: int) -> Floor:
        return self.next_after(self.chat.last_speaker, tick)

    def next_after(self, previous: str, tick: int) -> Floor:
        roster = self.state.roster
        if previous in roster.active:
            agent = roster.active[(roster.active.index(previous) + 1) % len(roster.active)]
        else:
            later = list(roster.agents)[roster.seats[previous] :] if previous in roster.agents else []
            agent = next((who for who in later if who in roster.active), roster.active[0])
        return Floor(tick, agent, self.policy.speaker, f"next after {previous}" if previous else "first in the order")


class RelayOrder(RoundRobin):
    """Whoever the latest message pings, or else the next agent in order."""

    def choose(self, tick: int) -> Floor:
        last = self.chat.unanswered
        if last and (pinged := ladder.first_pinged(last, self.state.roster)):
            return reply_floor(tick, last, pinged, "mention", f"{last.author} pinged {pinged}")
        return self.next_after(last.author if last and not self.chat.from_person else self.chat.last_speaker, tick)


class RandomOrder(TurnOrder):
    """Any agent but the last speaker, and none that has just passed."""

    is_endless = True

    def choose(self, tick: int) -> Floor:
        passed = self.passed_by_choice()
        waiting = [who for who in self.state.roster.active if who not in passed]
        others = [who for who in waiting if who != self.chat.last_speaker] or waiting
        agent = Dice(self.state.spec.seed, tick=tick).pick("speaker", others)
        return Floor(tick, agent, "random", f"drawn by lot from {counted(len(others), 'agent')}")


class BlindRound(TurnOrder):
    """Each agent answers once, and none can read another's answer until all have answered."""

    def waiting(self) -> list[str]:
        return [who for who in self.state.roster.active if who not in self.chat.blind_answers]

    def choose(self, tick: int) -> Floor | Rest:
        if waiting := self.waiting():
            return Floor(tick, waiting[0], BLIND, "each answers once, unseen by the others")
        return Rest(tick, "everyone has answered")

    def ending(self) -> Ending | None:
        answered = sum(map(bool, self.chat.blind_answers.values()))
        return None if self.waiting() else Ending("finished", f"{counted(answered, 'agent')} answered blind.")

    def is_blind(self) -> bool:
        return bool(self.waiting())

    def ends_in_a_vote(self) -> bool:
        return True

    def status(self) -> str:
        asked = len(self.chat.blind_answers)
        return f"blind: {asked} of {asked + len(self.waiting())}"


class CuesOnly(TurnOrder):
    """No agent is given the floor."""

    def choose(self, tick: int) -> Rest:
        return Rest(tick)

    def idle_ending(self) -> Ending:
        return Ending("idle", "Only cues play (speaker is none), and no cue is left.", quiet=True)


class Ladder(TurnOrder):
    """A person's message wakes one agent, by the rungs in `ladder.py`. An agent's wakes only one that it pings."""

    def prepare(self, tick: int) -> Steps | None:
        message, roster = self.chat.unanswered, self.state.roster
        if message and self.chat.from_person and ladder.has_selector(message, roster):
            floor = self.woken(tick)
            return ladder.ask_selector(tick, message, roster) if floor and floor.reason == "desk" else None
        return None

    def choose(self, tick: int) -> Floor | Rest:
        floor = self.woken(tick)
        if floor is None and self.state.question_state:
            floor = self.chat.deliberation.open_floor(self.state, tick, self.chat.last_speaker)
        return floor or Rest(tick)

    def woken(self, tick: int) -> Floor | None:
        """The turn of the agent that the latest message wakes, if it wakes one."""
        chat, roster, most = self.chat, self.state.roster, self.policy.max_hops
        message = chat.unanswered
        if message is None:
            return None
        if chat.from_person:
            return ladder.climb(tick, message, roster, self.policy.orchestrator, chat.selector_pick)
        if chat.hops >= most or not (agent := ladder.first_pinged(message, roster)):
            return None
        detail = f"{message.author} pinged {agent} at tick {message.tick}; hop {chat.hops + 1} of {most}"
        return reply_floor(tick, message, agent, "hop", detail)

    def ending(self) -> Ending | None:
        if not self.state.roster.active:
            return self.idle_ending()
        someone_is_due = self.woken(self.state.tick + 1) is not None
        if self.state.question_state:
            return self.question_ending(someone_is_due)
        return None if someone_is_due else self._why_nobody_answers()

    def _why_nobody_answers(self) -> Ending:
        message = self.chat.unanswered
        if message is None:
            cause = "The last agent to have the floor passed" if self.chat.passed else "There is no task to answer"
        elif self.chat.from_person:
            cause = f"No agent can answer {message.author}'s message at tick {message.tick}"
        elif agent := ladder.first_pinged(message, self.state.roster):
            limit = counted(self.policy.max_hops, "hop")
            detail = f"{message.author} pinged {agent}, but the limit of {limit} (max_hops) cut the chain."
            return Ending("exhausted", detail, quiet=True)
        else:
            cause = f"{message.author}'s message at tick {message.tick} wakes no agent"
        return Ending("idle", f"{cause}, and no cue is left.", quiet=True)

    def status(self) -> str:
        hops, most = self.chat.hops, self.policy.max_hops
        return f"{hops} of at most {most} mentions in a row" if hops and 2 * hops >= most else ""


class UserRule(TurnOrder):
    """The user's function is asked on every tick. It names a speaker, ends the chat, or leaves it to the ladder."""

    def prepare(self, tick: int) -> Steps:
        if reply := (yield Ask(self.policy.rule, CHOOSING, "Who speaks next?")):  # a failed call logs no answer
            answer = msgspec.json.decode(reply, type=RuleAnswer)
            yield answer
            if not (answer.agent or answer.end):
                yield from self._ladder().prepare(tick) or ()

    def choose(self, tick: int) -> Floor | Rest:
        name, answer, last = self.policy.rule, self._answer_at(tick), self.chat.unanswered
        if answer is None or answer.end:
            return Rest(tick, f"{name} ends the talk" if answer else f"the call to {name} failed")
        if answer.agent:
            detail = f"{answer.reason} ({name})" if answer.reason else f"{name} named {answer.agent}"
            if last and ladder.can_answer(last, self.state.roster, answer.agent):
                return reply_floor(tick, last, answer.agent, BY_RULE, detail)
            return Floor(tick, answer.agent, BY_RULE, detail)
        if isinstance(floor := self._ladder().choose(tick), Floor):
            return replace(floor, detail=f"{name} left it to the ladder: {floor.detail}")
        return Rest(tick, f"{name} left it to the ladder, which wakes nobody")

    def ending(self) -> Ending | None:
        name, answer = self.policy.rule, self._answer_at(self.state.tick)
        if answer and answer.end:
            return Ending("finished", f"{answer.reason} ({name})" if answer.reason else f"{name} ended it.")
        if answer and self.chat.last_rest == self.state.tick:  # the ladder had this tick, and woke nobody
            return self._ladder().ending()
        return self.question_ending(someone_is_due=True) or self.idle_ending()

    def ends_in_a_vote(self) -> bool:
        return self.chat.rule_answer is not None and self.chat.rule_answer.end

    def _answer_at(self, tick: int) -> RuleAnswer | None:
        answer = self.chat.rule_answer
        return answer if answer and answer.tick == tick else None

    def _ladder(self) -> Ladder:
        return Ladder(self.policy, self.chat, self.state)


# The values of `policy.speaker`.
TURN_ORDERS: dict[str, type[TurnOrder]] = {
    "ladder": Ladder,
    "round_robin": RoundRobin,
    "random": RandomOrder,
    "relay": RelayOrder,
    BLIND: BlindRound,
    "none": CuesOnly,
}


def order_of(policy: ChatPolicy) -> type[TurnOrder]:
    return GameMaster if policy.master else TURN_ORDERS.get(policy.speaker, UserRule)
