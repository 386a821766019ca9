"""Who backs what, over a window of ballots."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from jamroom.engine.protocols.hive.ballots import Ballot


class Standing(Struct, frozen=True):
    topic: str
    opened: int  # the first message that advocated it
    supporters: Mapping[str, int]  # each with its first message for the topic, earliest first
    silenced: tuple[str, ...]
    carries: bool


def standings_of(ballots: Iterable[Ballot], quorum: int) -> list[Standing]:
    """The most supported topic first, and ties in the order that they reached the floor."""
    by_seq = {ballot.seq: ballot for ballot in sorted(ballots, key=lambda ballot: ballot.seq)}
    advocates: dict[str, dict[str, int]] = {}
    objected: set[int] = set()
    for ballot in by_seq.values():
        for vote in ballot.votes:
            if vote.advocates:
                advocates.setdefault(vote.topic, {}).setdefault(ballot.author, ballot.seq)
            elif vote.verb == "object" and vote.grounds and vote.target in by_seq:
                target = by_seq[vote.target]
                if target.author != ballot.author:
                    objected.add(target.seq)
    silenced = {(vote.topic, by_seq[seq].author) for seq in objected for vote in by_seq[seq].votes if vote.advocates}
    standings = []
    for topic, firsts in advocates.items():
        supporters = {who: seq for who, seq in firsts.items() if (topic, who) not in silenced}
        removed = tuple(who for who in firsts if who not in supporters)
        standings.append(Standing(topic, min(firsts.values()), supporters, removed, len(supporters) >= quorum))
    return sorted(standings, key=lambda standing: -len(standing.supporters))
