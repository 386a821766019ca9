"""What a member is told in private, what it can work out from that and its view, and a live seat's rules."""

import re
from collections.abc import Mapping

from msgspec import Struct

from jamroom.engine.core.turn import Rules, Turn
from jamroom.engine.protocols.hive.ballots import Ballot, ballot_of, standings_of
from jamroom.engine.text.markers import TOPIC_NAME
from jamroom.engine.text.wording import counted, excerpt
from jamroom.engine.text.words import caseless

_READINGS = re.compile(r"readings:(.*?)(?:only I know:(.*))?$", re.IGNORECASE)
_FIGURE = re.compile(rf"#({TOPIC_NAME}) (-?[0-9]{{1,9}})")


class PrivateNotes(Struct, frozen=True):
    readings: Mapping[str, int]
    facts: Mapping[str, int]  # what this member alone knows; its readings already allow for it
    members: tuple[str, ...]
    quorum: int
    quorum_window: int
    pool: bool
    blind: bool
    committing: bool
    topics: tuple[str, ...]  # the options that it has been told of
    since: int = 0  # the first message of this stage; earlier ones hold no vote
    prose: float = 0  # the chance that a simulated member writes no marker

    def __str__(self) -> str:
        if not self.readings:
            return ""
        told = [f"Your rough scores (higher is better): {_figures(self.readings)}."]
        told += [
            f"The common brief oversells #{topic}. You hold one fact against it, worth {-weight} points."
            for topic, weight in self.facts.items()
        ]
        return " ".join(told)

    @property
    def evidence(self) -> str:
        """The line in which a member pools what it knows."""
        facts = f". Only I know: {_figures(self.facts)}" if self.facts else ""
        return f"!evidence My readings: {_figures(self.readings)}{facts}"


class Outlook:
    """The vote as one member sees it."""

    def __init__(self, turn: Turn) -> None:
        notes: PrivateNotes = turn.facts.notes
        self.me, self.notes = turn.agent, notes
        self.ballots: list[Ballot] = []
        for message in turn.view[-notes.quorum_window :]:
            is_counted = message.author in notes.members and message.desk == turn.facts.desk and not message.to
            if is_counted and message.seq >= notes.since:
                self.ballots.append(ballot_of(message, turn.named.get(message.seq, "")))
        self.standings = {standing.topic: standing for standing in standings_of(self.ballots, notes.quorum)}

    @property
    def carrying(self) -> list[str]:
        return [topic for topic, standing in self.standings.items() if standing.carries]

    def backs(self, topic: str) -> bool:
        return topic in self.standings and self.me in self.standings[topic].supporters

    def others_backing(self, topic: str) -> dict[str, int]:
        """Each with its first message for the topic, earliest first."""
        return {who: seq for who, seq in self.standings[topic].supporters.items() if who != self.me}

    def written(self) -> dict[str, tuple[Mapping[str, int], Mapping[str, int]]]:
        """The readings and facts that members have pooled, by author."""
        return {ballot.author: found for ballot in self.ballots if (found := pooled_in(ballot))}


def pooled_in(ballot: Ballot) -> tuple[dict[str, int], dict[str, int]] | None:
    for vote in ballot.votes:
        if vote.verb == "evidence" and (found := _READINGS.search(vote.rest)):
            readings, facts = ({caseless(t): int(n) for t, n in _FIGURE.findall(part or "")} for part in found.groups())
            return readings, facts
    return None


def _figures(by_topic: Mapping[str, int]) -> str:
    return ", ".join(f"#{topic} {figure}" for topic, figure in by_topic.items())


MOST_OBJECTIONS = 3


def rules_for(turn: Turn) -> Rules:
    """The options as they stand, and only the moves that count now."""
    outlook = Outlook(turn)
    notes = outlook.notes
    told = [f"The room must choose one option. An option wins with {counted(notes.quorum, 'supporter')}."]
    if notes.blind:
        told.append("This round is blind: you cannot see your teammates' messages yet.")
    if options := [_described(topic, outlook) for topic in dict.fromkeys((*outlook.standings, *notes.topics))]:
        told += ["The options, by their exact names:", *options]
    if said := turn.own_lines():
        told.append(f"Your last line was: {excerpt(said[-1], 200)}\nDo not repeat it.")
    told.append("Reply with one of these lines, copied exactly with its signs, then one short sentence of reason:")
    moves = _moves(outlook)
    told += [f"{move} ({note})" if note else move for move, note in moves.items()]
    offered = list(moves)
    if notes.pool and notes.readings and outlook.me not in outlook.written():
        told.append(f"On a second line, share what you know:\n{notes.evidence}")
        offered.append(notes.evidence)
    if turn.facts.question:
        told.append("To share something that you know, add a line that starts with !evidence.")
    return Rules("\n".join(told), tuple(offered))


def _described(topic: str, outlook: Outlook) -> str:
    standing = outlook.standings.get(topic)
    if standing is None:
        return f"- #{topic}: not proposed yet"
    backers = f" ({', '.join(standing.supporters)})" if standing.supporters else ""
    winning = ", winning" if standing.carries else ""
    return f"- #{topic}: {counted(standing.support, 'supporter')}{backers}{winning}"


def _moves(outlook: Outlook) -> dict[str, str]:
    """Each line that counts now, with a note on it if it needs one."""
    notes, standings = outlook.notes, outlook.standings
    moves = {}
    if notes.committing and len(outlook.carrying) == 1:
        moves[f"!commit #{outlook.carrying[0]}"] = ""
    else:
        for topic, standing in standings.items():
            if not outlook.backs(topic) and outlook.me not in standing.silenced:
                moves[f"!support #{topic} ^{standing.opened}"] = ""
        moves |= {f"!propose #{topic}": "" for topic in notes.topics if topic not in standings}
        if not notes.topics:
            moves["!propose #name"] = "one word of your own, only for an option that is not listed"
    contested = [topic for topic in (outlook.carrying or standings) if outlook.others_backing(topic)]
    for topic in contested[:MOST_OBJECTIONS]:
        who, seq = next(iter(outlook.others_backing(topic).items()))
        moves[f"!object >{seq} ^{seq}"] = f"removes {who}'s vote for #{topic}"
    return moves or {"!evidence": ""}
