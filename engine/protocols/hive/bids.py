"""What each member would give for the floor."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from msgspec import Struct

from jamroom.engine.protocols.hive.ballots import Ballot
from jamroom.engine.protocols.hive.spec import HivePolicy, Member
from jamroom.engine.protocols.hive.standings import Standing

BONUS = {"addressed": 2000, "dissent": 1500, "quiet": 1000, "salience": 0}
DOMINANCE_PENALTY = 3000
SPEAKING_COST = 500
WAITING_CREDIT = 250
IMPORTANCE = {"commit": 1000, "propose": 900, "object": 800, "evidence": 600, "support": 500, "question": 300}
USUAL_RELEVANCE = 500
HALF_LIFE = 20

# 2 ** (-age / 20) in billionths. Integers keep a transcript the same on every machine.
_DECAY = list(accumulate(range(1, HALF_LIFE), lambda left, _: left * 965_936_329 // 10**9, initial=10**9))


class Bid(Struct, frozen=True):
    member: str
    reason: str
    salience: int
    dominant: bool
    threshold: int

    @property
    def amount(self) -> int:
        """Below 0 is no bid."""
        return self.salience + BONUS[self.reason] - DOMINANCE_PENALTY * self.dominant - self.threshold

    def described(self, usual_salience: int) -> str:
        """The amount, and whatever sets it apart from the salience that it is compared with."""
        terms = {
            "affinity": self.salience - usual_salience,
            self.reason: BONUS[self.reason],
            "dominant": -DOMINANCE_PENALTY * self.dominant,
            "has spoken" if self.threshold > 0 else "waited": -self.threshold,
        }
        listed = ", ".join(f"{name} {points:+,}" for name, points in terms.items() if points)
        return f"{f'{self.amount:,}' if self.amount >= 0 else 'no bid'}  {listed}".rstrip()


def bids_of(
    members: Sequence[Member],
    ballots: Sequence[Ballot],
    standings: Sequence[Standing],
    thresholds: Mapping[str, int],
    policy: HivePolicy,
    newest: int,
) -> list[Bid]:
    """In desk order. `newest` is the number of the latest message."""
    addressed = _addressed(ballots)
    shares = _shares(members, ballots, standings)
    total = sum(shares.values())
    dominant = {who for who, share in shares.items() if share * 100 > policy.dominance_cap * total}
    quietest = min(shares, key=shares.__getitem__) if dominant else None
    most = len(standings[0].supporters) if standings else 0
    tied = [standing for standing in standings if most and len(standing.supporters) == most]
    weight, topics = _scored(ballots, standings, policy.repetition_cap, newest)

    bids, usual_relevance = [], USUAL_RELEVANCE * sum(topics.values())
    for member in members:
        who = member.id
        if who in addressed:
            reason = "addressed"
        elif len(tied) > 1 and not any(who in standing.supporters for standing in tied):
            reason = "dissent"
        else:
            reason = "quiet" if who == quietest else "salience"
        relevance = usual_relevance
        for topic, affinity in member.affinity.items():
            relevance += (affinity - USUAL_RELEVANCE) * topics.get(topic, 0)
        bids.append(Bid(who, reason, weight + 2 * relevance, who in dominant, thresholds.get(who, 0)))
    return bids


def recency(age: int) -> int:
    """In thousandths."""
    return (_DECAY[age % HALF_LIFE] >> age // HALF_LIFE) // 10**6


def _addressed(ballots: Sequence[Ballot]) -> set[str]:
    authors = {ballot.seq: ballot.author for ballot in ballots}
    return {
        authors[seq]
        for ballot in ballots
        for vote in ballot.votes
        for seq in (*vote.grounds, vote.target)
        if seq in authors and authors[seq] != ballot.author
    }


def _shares(members: Sequence[Member], ballots: Sequence[Ballot], standings: Sequence[Standing]) -> dict[str, int]:
    supporting = {who for standing in standings for who in standing.supporters}
    shares = {member.id: 0 for member in members}
    for ballot in ballots:
        if ballot.author in supporting:
            shares[ballot.author] += sum(bool(vote.grounds) for vote in ballot.votes)
    return shares


def _scored(
    ballots: Sequence[Ballot], standings: Sequence[Standing], repetition_cap: int, newest: int
) -> tuple[int, dict[str, int]]:
    """The part of salience that is the same for everyone, and how many markers score on each topic."""
    crowded = {standing.topic for standing in standings if len(standing.supporters) >= repetition_cap}
    weight = 0
    topics: dict[str, int] = {}
    for ballot in ballots:
        for vote in ballot.votes:
            if vote.verb != "support" or vote.topic not in crowded:
                weight += recency(newest - ballot.seq) // 2 + 3 * IMPORTANCE[vote.verb]
                topics[vote.topic] = topics.get(vote.topic, 0) + 1
    return weight, topics
