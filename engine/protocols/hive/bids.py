"""Each member's bid to speak next."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from msgspec import Struct

from jamroom.engine.protocols.hive.ballots import Ballot, Standing
from jamroom.engine.protocols.hive.spec import HiveSpec

BONUS = {"addressed": 2000, "dissent": 1500, "quiet": 1000, "salience": 0}
DOMINANCE_PENALTY = 3000
SPEAKING_COST = 500
WAITING_CREDIT = 250
IMPORTANCE = {"commit": 1000, "propose": 900, "object": 800, "evidence": 600, "support": 500, "question": 300}
USUAL_RELEVANCE = 500
HALF_LIFE = 20

# 2 ** (-age / 20) in billionths. Integers keep a transcript the same on every machine.
_DECAY = list(accumulate(range(1, HALF_LIFE), lambda left, _: left * 965_936_329 // 10**9, initial=10**9))


class Bid(Struct, frozen=True, gc=False):
    member: str
    reason: str
    salience: int
    dominant: bool
    threshold: int
    amount: int  # below 0 is no bid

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
    members: Sequence[str],
    ballots: Sequence[Ballot],
    standings: Sequence[Standing],
    thresholds: Mapping[str, int],
    spec: HiveSpec,
    newest: int,
) -> list[Bid]:
    """In desk order. `newest` is the number of the latest message."""
    addressed, shares = _citations(members, ballots, standings)
    total = sum(shares.values())
    most = spec.policy.dominance_cap * total
    quietest = min(shares, key=shares.__getitem__) if total and max(shares.values()) * 100 > most else None
    sided = _backing_a_tied_lead(standings)
    weight, topics = _scored(ballots, standings, spec.policy.repetition_cap, newest)

    saliences = dict.fromkeys(members, weight + 2 * USUAL_RELEVANCE * sum(topics.values()))
    for agent in spec.agents:
        if agent.affinity and agent.id in saliences:
            for topic, affinity in agent.affinity.items():
                saliences[agent.id] += 2 * (affinity - USUAL_RELEVANCE) * topics.get(topic, 0)

    bids = []
    for who, salience in saliences.items():
        if who in addressed:
            reason = "addressed"
        elif sided and who not in sided:
            reason = "dissent"
        else:
            reason = "quiet" if who == quietest else "salience"
        dominant, threshold = shares[who] * 100 > most, thresholds.get(who, 0)
        amount = salience + BONUS[reason] - (DOMINANCE_PENALTY if dominant else 0) - threshold
        bids.append(Bid(who, reason, salience, dominant, threshold, amount))
    return bids


def recency(age: int) -> int:
    """In thousandths."""
    return (_DECAY[age % HALF_LIFE] >> age // HALF_LIFE) // 10**6


def _backing_a_tied_lead(standings: Sequence[Standing]) -> set[str]:
    if len(standings) < 2 or standings[1].support < (most := standings[0].support):
        return set()
    return {who for standing in standings if standing.support == most for who in standing.supporters}


def _citations(
    members: Sequence[str], ballots: Sequence[Ballot], standings: Sequence[Standing]
) -> tuple[set[str], dict[str, int]]:
    """Whom someone else has cited or aimed at; and how many grounded votes each has, if it supports anything."""
    supporting = {who for standing in standings for who in standing.supporters}
    authors: dict[int | None, str] = {}
    addressed, shares = set(), dict.fromkeys(members, 0)
    for ballot in ballots:
        who = authors[ballot.seq] = ballot.author
        for vote in ballot.votes:
            if vote.grounds or vote.target is not None:
                for seq in (*vote.grounds, vote.target):
                    if authors.get(seq, who) != who:
                        addressed.add(authors[seq])
                if vote.grounds and who in supporting:
                    shares[who] += 1
    return addressed, shares


def _scored(
    ballots: Sequence[Ballot], standings: Sequence[Standing], repetition_cap: int, newest: int
) -> tuple[int, dict[str, int]]:
    """The part of salience that is the same for everyone, and how many markers score on each topic."""
    crowded = {standing.topic for standing in standings if standing.support >= repetition_cap}
    weight = 0
    topics: dict[str, int] = {}
    for ballot in ballots:
        for vote in ballot.votes:
            if vote.verb != "support" or vote.topic not in crowded:
                weight += recency(newest - ballot.seq) // 2 + 3 * IMPORTANCE[vote.verb]
                topics[vote.topic] = topics.get(vote.topic, 0) + 1
    return weight, topics
