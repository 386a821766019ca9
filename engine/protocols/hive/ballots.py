"""The votes in a message, and who backs what over many. A marker is a vote only if it opens a line."""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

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


_NUMBER, _SUPPORT = attrgetter("seq"), attrgetter("support")


class Standing(Struct, frozen=True, gc=False):
    topic: str
    opened: int  # the first message that advocated it
    supporters: Mapping[str, int]  # each with its first message for the topic, earliest first
    silenced: tuple[str, ...]
    support: int  # how many supporters
    carries: bool


def standings_of(ballots: Sequence[Ballot], quorum: int) -> list[Standing]:
    """The most supported topic first, and ties in the order that they reached the floor."""
    if not ballots:  # as in every view of a blind round
        return []
    ballots = sorted(ballots, key=_NUMBER)
    advocates: dict[str, dict[str, int]] = {}
    opened: dict[str, int] = {}
    objections = []
    for ballot in ballots:
        for vote in ballot.votes:
            if not vote.advocates:
                if vote.verb == "object" and vote.grounds:
                    objections.append((ballot.author, vote.target))
            elif vote.topic in advocates:
                advocates[vote.topic].setdefault(ballot.author, ballot.seq)
            else:
                advocates[vote.topic], opened[vote.topic] = {ballot.author: ballot.seq}, ballot.seq
    silenced = _silenced(ballots, objections) if objections else {}
    standings = []
    for topic, supporters in advocates.items():
        removed = tuple(filter(silenced[topic].__contains__, supporters)) if topic in silenced else ()
        for who in removed:
            del supporters[who]
        standings.append(
            Standing(topic, opened[topic], supporters, removed, len(supporters), len(supporters) >= quorum)
        )
    standings.sort(key=_SUPPORT, reverse=True)
    return standings


def _silenced(ballots: Iterable[Ballot], objections: Iterable[tuple[str, int | None]]) -> dict[str, set[str]]:
    """By topic, whose message for it someone else has objected to."""
    by_seq: dict[int | None, Ballot] = {ballot.seq: ballot for ballot in ballots}
    silenced: dict[str, set[str]] = {}
    for who, seq in objections:
        if (target := by_seq.get(seq)) and target.author != who:
            for vote in target.votes:
                if vote.advocates:
                    silenced.setdefault(vote.topic, set()).add(target.author)
    return silenced
