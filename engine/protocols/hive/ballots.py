"""Reading the votes in a message. A marker is a vote only if it opens a line."""

from msgspec import Struct

from jamroom.engine.core.events import Message
from jamroom.engine.questions.facts import BACKING_MARKERS, topic_of
from jamroom.engine.text.cache import cache_short_texts
from jamroom.engine.text.markers import CITATION, TOPIC, markers_in
from jamroom.engine.text.words import caseless

VERBS = ("propose", "support", "object", "evidence", "question", "commit")


class Vote(Struct, frozen=True, gc=False):
    verb: str
    topic: str
    grounds: tuple[int, ...]
    target: int | None
    rest: str  # the line after the verb
    advocates: bool = False  # it proposes its topic, or supports it with grounds


class Ballot(Struct, frozen=True, gc=False):
    """A member's message, as far as it votes."""

    seq: int
    author: str
    votes: tuple[Vote, ...]


def ballot_of(message: Message, option: str = "") -> Ballot:
    """`option` is the one that the message names, in a room with a question. There prose votes too."""
    votes, named = votes_in(message.text, message.seq), option and topic_of(option)
    if named and all(vote.verb in BACKING_MARKERS and vote.topic != named for vote in votes):
        votes = (Vote("propose", named, (), None, "", advocates=True), Vote("commit", named, (), None, ""))
    return Ballot(message.seq, message.author, votes)


@cache_short_texts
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
        advocates = bool(topic and (marker.name == "propose" or (marker.name == "support" and grounds)))
        votes.append(Vote(marker.name, caseless(topic[1]) if topic else "", grounds, target, marker.line, advocates))
    return tuple(votes)
