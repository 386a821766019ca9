"""The simulated member. It makes the first move that applies, from its notes and its view alone.

`kernel/moves.py` makes the same moves for many rooms at once.
"""

import re
from collections.abc import Mapping

from jamroom.engine.core.events import Message
from jamroom.engine.core.turn import Turn
from jamroom.engine.protocols.answering import answer, answer_from_facts, task_in_view
from jamroom.engine.protocols.hive.outlook import Outlook
from jamroom.engine.protocols.hive.phrases import REASONS, HiveMove, worded
from jamroom.engine.protocols.hive.task import USUAL_WORTH
from jamroom.engine.questions import wording
from jamroom.engine.questions.facts import topic_of
from jamroom.engine.questions.opinion import Opinion
from jamroom.engine.text.markers import TOPIC_NAME
from jamroom.engine.text.wording import counted, in_prose
from jamroom.engine.text.words import caseless

SUPPORTER_WEIGHT = 25
WIDEST_COMPROMISE = 60


def simulated_line(turn: Turn) -> str:
    """An answer to what a person put to nobody in particular comes first, and costs the member no move."""
    asked = turn.unanswered()
    return f"@{asked.author} {_position(asked, Outlook(turn))}\n{_move(turn)}" if asked else _move(turn)


def simulated_answer(turn: Turn) -> str:
    assert turn.asked
    if turn.evidence:
        return answer_from_facts(turn)
    if turn.facts.notes is None:
        return answer(turn, "I have no vote in this stage.")
    outlook = Outlook(turn)
    about = " ".join([*outlook.notes.readings, *outlook.standings, task_in_view(turn)])
    return answer(turn, _position(turn.asked, outlook), about)


def _move(turn: Turn) -> str:
    if turn.dice.chance("prose", turn.facts.notes.prose):
        return worded(HiveMove("muse"), turn)
    outlook = Outlook(turn)
    if not outlook.notes.pool or not outlook.notes.readings:
        return worded(_opinion(outlook, turn.facts.me.role == "critic"), turn)
    written = outlook.written()
    notes = outlook.notes
    line = worded(_pooled(outlook, {**written, outlook.me: (notes.readings, notes.facts)}), turn)
    return line if outlook.me in written else f"{line}\n{notes.evidence}"


def _opinion(outlook: Outlook, critic: bool) -> HiveMove:
    notes, standings = outlook.notes, outlook.standings
    if not standings:
        favourite = max(notes.readings, key=notes.readings.__getitem__, default="")
        return HiveMove("propose" if favourite else "ask", favourite)
    reading = {**dict.fromkeys(standings, USUAL_WORTH), **notes.readings}
    # In the order of the options, which is how `max` and `min` break ties.
    floor, carrying, support, estimate = [], [], {}, {}
    for topic in {**notes.readings, **standings}:
        if standing := standings.get(topic):
            floor.append(topic)
            support[topic] = standing.support
            estimate[topic] = reading[topic] + SUPPORTER_WEIGHT * (standing.support - outlook.backs(topic))
            if standing.carries:
                carrying.append(topic)

    if len(carrying) > 1 and (move := _objection(outlook, min(carrying, key=estimate.__getitem__), "break the tie")):
        return move
    if notes.committing:
        return HiveMove("commit", max(floor, key=support.__getitem__))
    if not outlook.backs(best := max(floor, key=estimate.__getitem__)):
        return HiveMove("support" if reading[best] == max(reading.values()) else "follow", best, standings[best].opened)
    nearly = [topic for topic in floor if support[topic] == notes.quorum - 1 and not outlook.backs(topic)]
    if nearly and estimate[close := max(nearly, key=estimate.__getitem__)] >= estimate[best] - WIDEST_COMPROMISE:
        return HiveMove("compromise", close, standings[close].opened)
    favourite = max(notes.readings or reading, key=reading.__getitem__)
    if favourite not in standings:
        return HiveMove("propose", favourite)
    rivals = [topic for topic in floor if reading[topic] < reading[favourite] and outlook.others_backing(topic)]
    if critic and rivals and (move := _objection(outlook, max(rivals, key=support.__getitem__), "criticise")):
        return move
    return HiveMove("insist", favourite, standings[favourite].opened)


def _pooled(outlook: Outlook, written: Mapping[str, tuple[Mapping[str, int], Mapping[str, int]]]) -> HiveMove:
    # A reading allows only for its author's fact, so each fact is laid on everyone else's reading too.
    others = len(written) - 1
    totals = {
        topic: sum(readings.get(topic, 0) + others * facts.get(topic, 0) for readings, facts in written.values())
        for topic in outlook.notes.readings
    }
    best = max(totals, key=totals.__getitem__)
    standings, carrying = outlook.standings, outlook.carrying
    for topic in {**totals, **standings}:
        if topic != best and topic in carrying and (move := _objection(outlook, topic, "outweigh", best)):
            return move
    if best not in standings:
        return HiveMove("propose" if len(written) == 1 else "discover", best)
    if best in carrying and outlook.notes.committing:
        return HiveMove("commit", best)
    if not outlook.backs(best):
        return HiveMove("add up", best, standings[best].opened)
    return HiveMove("commit", best) if outlook.notes.committing else HiveMove("insist", best, standings[best].opened)


def _objection(outlook: Outlook, topic: str, kind: str, instead: str = "") -> HiveMove | None:
    """Against the first other member who still backs the topic, on the grounds of what that member wrote."""
    for who, seq in outlook.others_backing(topic).items():
        return HiveMove(kind, topic, seq, who, instead)
    return None


def _position(message: Message, outlook: Outlook) -> str:
    readings = outlook.notes.readings
    spoken = re.findall(TOPIC_NAME, caseless(message.text[:2000]))
    ranked = sorted(readings, key=readings.__getitem__, reverse=True)
    topic = next((word for word in spoken if word in readings or word in outlook.standings), None)
    backed = [f"#{each}" for each in outlook.standings if outlook.backs(each)]
    parts = [f"I back {in_prose(backed)}." if backed else "I back nothing yet."]
    parts.append(_reading(topic or ranked[0], ranked, outlook) if ranked else "")
    leader = max(outlook.standings.values(), key=lambda standing: standing.support, default=None)
    if outlook.notes.blind:
        parts.append("I can't see the others' votes yet.")
    elif about := topic or (leader and leader.topic):
        backers = outlook.standings[about].support if about in outlook.standings else 0
        parts.append(f"I count {counted(backers, 'backer')} for #{about}, and it takes {outlook.notes.quorum}.")
    else:
        parts.append("Nothing is proposed yet.")
    return " ".join(filter(None, parts))


def _reading(topic: str, ranked: list[str], outlook: Outlook) -> str:
    readings = outlook.notes.readings
    if topic not in readings:
        return f"I have no reading of #{topic}."
    rival = next((other for other in ranked if other != topic), topic)
    lead = readings[topic] - readings[rival]
    where = "ahead of" if lead > 0 else "behind" if lead < 0 else "level with"
    return f"I score #{topic} at {readings[topic]}, {where} #{rival} at {readings[rival]}."


def weighed_line(turn: Turn) -> str:
    """With a question, it votes as its facts add up, and `!evidence` carries a fact."""
    position, outlook = Opinion(turn), Outlook(turn)
    topic = topic_of(position.option)
    lines = [_vote(topic, position, outlook)]
    # Two topics that both carry are a deadlock, so a member who backs another takes a vote from the one that does.
    for rival in [carrying for carrying in outlook.carrying if carrying != topic][:1]:
        backers = outlook.others_backing(rival)
        unmoved = [who for who in backers if topic_of(position.peers.get(who, "")) == rival]
        for who in unmoved[:1] or list(backers)[:1]:
            reason = turn.fresh("object", REASONS["object"]).format(who=" ".join(who.split()))
            lines.append(f"!object >{backers[who]} ^{backers[who]} {reason}")
    asker = f"@{position.asked_by.author} " if position.asked_by else ""
    if position.fact:
        lines.append(f"!evidence {asker}{wording.told(position, plainly=True)}")
    elif asker:
        lines.append(wording.answer(position))
    return "\n".join(lines)


def _vote(topic: str, position: Opinion, outlook: Outlook) -> str:
    standing = outlook.standings.get(topic)
    if standing is None:
        move, marker = "propose", f"!propose #{topic}"
    elif outlook.notes.committing and outlook.carrying == [topic]:
        move, marker = "commit", f"!commit #{topic}"
    else:
        move, marker = "hold" if position.before else "support", f"!support #{topic} ^{standing.opened}"
    if position.changed:
        return f"{marker} {wording.change_of_mind(position)}"
    reasons = REASONS[move]
    if outlook.notes.blind:  # members cannot hear each other, and would all pick the same least-used line
        return f"{marker} {reasons[position.turn.tick % len(reasons)]}"
    return f"{marker} {position.turn.fresh(move, reasons)}"
