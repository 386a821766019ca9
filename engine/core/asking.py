"""Who owes a person an answer. It is given on a tick of its own, outside the protocol's turns."""

from msgspec import Struct

from jamroom.engine.core.events import Floor, FloorCandidate, Message
from jamroom.engine.core.roster import Roster
from jamroom.engine.text.mentions import EVERYONE

ANSWER = "answer"  # the reason for that tick's floor
ASKED = "asked"  # the reason for the floor of an agent that a game master has asked
OUT_OF_TURN = ("cue", ANSWER)
BY_HAND = "a line added by hand"  # the detail of the floor of a line that is not in the room file


class OwedAnswer(Struct, frozen=True):
    agent: str
    question: Message

    def floor(self, tick: int) -> Floor:
        detail = f"{self.question.author} asked {self.agent} at tick {self.question.tick}"
        return reply_floor(tick, self.question, self.agent, ANSWER, detail)


def answers_owed(message: Message, roster: Roster) -> tuple[OwedAnswer, ...]:
    """One from each agent that it mentions and that can read it, or else from each that it is private to."""
    named: list[str] = []
    for span in message.spans:
        if span.target == EVERYONE:
            named += roster.agents_at(message.desk)
        else:
            named += roster.agents_at(span.target[1:]) if span.target.startswith("#") else [span.target]
    readers = roster.agents.keys() if message.audience is None else roster.agents.keys() & message.audience
    asked = [who for who in named if who in readers] or [who for who in message.to if who in readers]
    return tuple(OwedAnswer(who, message) for who in dict.fromkeys(asked))


def reply_floor(
    tick: int, message: Message, agent: str, reason: str, detail: str, rungs: tuple[FloorCandidate, ...] = ()
) -> Floor:
    """A reply goes to the same desk, and a private one stays among the same participants."""
    among = tuple(who for who in dict.fromkeys((message.author, *message.to)) if who != agent) if message.to else ()
    return Floor(tick, agent, reason, detail, message.desk, among, rungs)
