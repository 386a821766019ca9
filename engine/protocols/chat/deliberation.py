"""A chat with a question: who has something to add when nobody is woken, and when the talk is over."""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct

from jamroom.engine.core.dice import Dice
from jamroom.engine.core.events import Floor, Message
from jamroom.engine.protocols.base import Ending
from jamroom.engine.questions.state import QuestionState
from jamroom.engine.state import State
from jamroom.engine.text.wording import counted, in_prose
from jamroom.engine.visibility.rules import why_hidden

TURNS_EACH = 2
OPEN_FLOOR = "open floor"


class Deliberation(Struct, frozen=True):
    """How often each agent has spoken, and who has more to say. Immutable, so checkpoints can share it."""

    turns: Mapping[str, int] = {}
    eager: Mapping[str, str] = {}  # who wants the floor and why, the longest waiting first

    def after(self, message: Message, state: State, question: QuestionState) -> "Deliberation":
        who, agents = message.author, state.roster.agents
        readers = [agent for agent in agents if agent != who and not why_hidden(message, agent)]
        if who not in agents:  # whoever can read a person is heard once more before the room may close
            turns = {**self.turns, **{agent: min(self.turns.get(agent, 0), TURNS_EACH - 1) for agent in readers}}
            return Deliberation(turns, self.eager)
        spoken = self.after_turn(who)
        eager = dict(spoken.eager)
        if question.news:
            for reader in readers:
                eager.setdefault(reader, "has heard something new since it spoke")
            if question.latest.facts and any(fact.id not in question.said for fact in question.held_by(who)):
                eager[who] = "brought a fact last time, and holds more"
        return Deliberation(spoken.turns, eager)

    def after_turn(self, who: str) -> "Deliberation":
        eager = {other: why for other, why in self.eager.items() if other != who}
        return Deliberation({**self.turns, who: self.turns.get(who, 0) + 1}, eager)

    def open_floor(self, state: State, tick: int, last_speaker: str) -> Floor | None:
        """Pick whoever has spoken least until all have spoken twice, and then whoever has waited longest."""
        active = state.roster.active
        fewest = min(self.turns.get(who, 0) for who in active)
        if fewest < TURNS_EACH:
            due = [who for who in active if self.turns.get(who, 0) == fewest]
            who = Dice(state.spec.seed, tick=tick).pick("floor", [who for who in due if who != last_speaker] or due)
            why = "had spoken only once" if fewest else "had not spoken yet"
        else:
            scripted = {who: "has lines left in its script" for who in active if _has_lines_left(who, state)}
            waiting = {who: why for who, why in {**scripted, **self.eager}.items() if who not in state.roster.away}
            if not waiting:
                return None
            who, why = next(iter(waiting.items()))
        return Floor(tick, who, OPEN_FLOOR, f"nobody was woken, and {who} {why}")

    def ending(self, state: State, question: QuestionState, somebody_woken: bool) -> Ending | None:
        active = state.roster.active
        if any(self.turns.get(who, 0) < TURNS_EACH for who in active):
            return None
        backers = backers_of(state, question)
        unanimous = len(backers) == 1 and backers.total() == len(active)
        if not unanimous and (somebody_woken or self.open_floor(state, state.tick + 1, "")):
            return None
        if len(backers) == 1:
            who = f"All {len(active)}" if unanimous else f"The {counted(backers.total(), 'agent')} who took a side"
            return Ending("converged", f'{who} back "{next(iter(backers))}", and each has had two turns.', quiet=True)
        if not backers:
            return Ending("idle", "Nobody has named an option, and nobody has more to say.", quiet=True)
        camps = in_prose([f'{count} for "{option}"' for option, count in backers.most_common()])
        return Ending("deadlocked", f"It stands at {camps}, and nobody has more to say.", quiet=True)


def backers_of(state: State, question: QuestionState) -> Counter[str]:
    return Counter(question.named[who] for who in state.roster.active if who in question.named)


def _has_lines_left(who: str, state: State) -> bool:
    agent = state.roster.agents[who]
    return agent.script is not None and state.lines_used.get(who, 0) < len(agent.script)
