"""The simulated member of a hive with a question. It votes as its facts add up, and `!evidence` carries a fact."""

from jamroom.engine.core.turn import Turn
from jamroom.engine.protocols.hive.outlook import Outlook
from jamroom.engine.questions import wording
from jamroom.engine.questions.facts import topic_of
from jamroom.engine.questions.opinion import Opinion

REASONS = {
    "propose": (
        "That is where my facts point.", "It fits what I know.", "On what I have, this leads.",
        "My best reading.", "Nothing I know does better.", "This is how it adds up for me.",
    ),
    "support": ("It adds up that way for me too.", "I make it the same.", "Seconded.", "That fits what I have."),
    "hold": ("I stay where I was.", "Nothing so far has moved me.", "My answer stands.", "No change from me."),
    "commit": ("It has the votes, and mine.", "Let's record it.", "Enough of us are behind it.", "That closes it."),
    "object": ("That vote leaves too much out, {who}.", "I can't let that one stand, {who}.", "Look again, {who}."),
}  # fmt: skip


def weighed_line(turn: Turn) -> str:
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
