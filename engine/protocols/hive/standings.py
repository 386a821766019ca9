"""Who backs what, over a window of ballots."""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

from msgspec import Struct

from jamroom.engine.protocols.hive.ballots import Ballot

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
