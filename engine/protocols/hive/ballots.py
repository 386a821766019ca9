"""Reading the votes in a message. A marker is a vote only if it opens a line."""

from functools import lru_cache

from msgspec import Struct

from jamroom.engine.events import Message
from jamroom.engine.scenario.reading import BACKING_MARKERS
from jamroom.engine.text.markers import CITATION, TOPIC, markers_in
from jamroom.engine.text.words import caseless

VERBS = ("propose", "support", "object", "evidence", "question", "commit")
REMEMBERED_LENGTH = 1000


class Vote(Struct, frozen=True, gc=False):
    verb: str
    topic: str
    grounds: tuple[int, ...]
    target: int | None
    rest: str  # the line after the verb

    @property
    def advocates(self) -> bool:
        return bool(self.topic) and (self.verb == "propose" or (self.verb == "support" and bool(self.grounds)))


class Ballot(Struct, frozen=True, gc=False):
    """A member's message, as far as it votes."""

    seq: int
    author: str
    votes: tuple[Vote, ...]


def ballot_of(message: Message, named: str = "") -> Ballot:
    """`named` is the topic of the option that the message names, in a room with a question. There prose votes too."""
    read = _remembered if len(message.text) < REMEMBERED_LENGTH else votes_in
    votes = read(message.text, message.seq)
    if named and all(vote.verb in BACKING_MARKERS and vote.topic != named for vote in votes):
        votes = (Vote("propose", named, (), None, ""), Vote("commit", named, (), None, ""))
    return Ballot(message.seq, message.author, votes)


def votes_in(text: str, seq: int) -> tuple[Vote, ...]:
    """The votes of message `seq`. Only an earlier message can be cited or targeted."""
    votes = []
    for marker in markers_in(text):
        if marker.line is None or marker.name not in VERBS:
            continue
        topic = TOPIC.search(marker.line)
        cited = [(sign, int(number)) for sign, number in CITATION.findall(marker.line) if int(number) < seq]
        grounds = tuple(number for sign, number in cited if sign == "^")
        target = next((number for sign, number in cited if sign == ">"), None)
        votes.append(Vote(marker.name, caseless(topic[1]) if topic else "", grounds, target, marker.line))
    return tuple(votes)


_remembered = lru_cache(maxsize=8192)(votes_in)
