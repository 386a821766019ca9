"""A simulated member's moves, in words."""

import re

from msgspec import Struct

from jamroom.engine.core.turn import Turn

# Members of a blind round cannot hear each other, so each tick draws from its own share of a move's lines.
BLIND_SHARES = 8


class HiveMove(Struct, frozen=True):
    kind: str
    topic: str = ""
    cited: int = 0
    opponent: str = ""
    instead: str = ""


_SUPPORT, _OBJECT = "!support #{topic} ^{cited}", "!object >{cited} ^{cited}"
_LINES = {
    "muse": ("", (
        "Give me a moment, I'm still going through my notes.",
        "Harder than it looked. None of these is perfect.",
        "I keep changing my mind, so I'll listen for now.",
        "Whatever we pick, let's write down the reasons.",
        "Can we live with this choice? That's my test.",
        "No strong feeling yet. Come back to me.",
        "There is no need to rush this.",
        "Thinking aloud: the gaps between them seem small.",
    )),
    "ask": ("!question", (
        "What are the options? Someone put one on the table.",
        "Does anyone have a concrete proposal?",
        "Where should we start?",
    )),
    "propose": ("!propose #{topic}", (
        "It came out on top in my notes.",
        "Fewest surprises, as far as I can tell.",
        "Not flashy, but it fits what we need.",
        "I looked for a reason to rule it out and found none.",
        "Best on balance, by my reckoning.",
        "This is the one I'd be happy to defend.",
        "Strong where it matters most to us.",
        "The others each had a flaw that worried me.",
        "My first instinct, and the details held up.",
        "I keep returning to it.",
        "Least likely to prove wrong.",
        "I scored them all, and this one led.",
        "The case for it is the simplest.",
        "It has the most going for it.",
        "After a second pass it still looks strongest.",
        "The trade-offs are ones I can live with.",
    )),
    "support": (_SUPPORT, (
        "That matches my own reading.",
        "Agreed, it was my first choice as well.",
        "I reached the same place on my own.",
        "Yes. Nothing else came close for me.",
        "Seconded, for the reasons given there.",
    )),
    "follow": (_SUPPORT, (
        "Not my first pick, but the case is fair.",
        "I leaned elsewhere; you may have seen something I missed.",
        "Happy to go along, given who is behind it.",
        "Of what's on the table, this looks best.",
        "I had doubts, though that argument answers some.",
        "Fine by me. Momentum counts for something.",
    )),
    "compromise": (_SUPPORT, (
        "One more voice settles it, and I can live with this.",
        "Close enough to my pick. Let's get a decision.",
        "I'd rather agree on second best than stall.",
        "A small gap isn't worth holding up the room.",
    )),
    "add up": (_SUPPORT, (
        "Add up everyone's readings and it leads.",
        "Our figures together point here.",
        "Summed across the table, this wins.",
        "The pooled numbers beat my own guess.",
    )),
    "discover": ("!propose #{topic}", (
        "Nobody's favourite, yet it has the best total.",
        "Put our evidence side by side and this one rises.",
    )),
    "insist": ("!evidence ^{cited}", (
        "I rechecked #{topic} and it still holds up.",
        "For the record, #{topic} is ahead on what I measured.",
        "Nothing said so far dents the case for #{topic}.",
        "Look again at #{topic}: its weak points are the cheap ones.",
        "I tried the awkward cases against #{topic}. It passed.",
        "My notes keep bringing me back to #{topic}.",
    )),
    "break the tie": (_OBJECT, (
        "We can't have both, {opponent}, and #{topic} is the weaker.",
        "Two winners is no decision. I'd drop #{topic}.",
        "Something has to give, and {opponent}'s case for #{topic} is thinnest.",
    )),
    "criticise": (_OBJECT, (
        "I don't buy it, {opponent}: #{topic} scored poorly for me.",
        "That skips the downsides of #{topic}.",
        "{opponent} is too kind to #{topic}. Where is the proof?",
        "Popular isn't the same as right, and #{topic} has real gaps.",
    )),
    "outweigh": (_OBJECT, (
        "#{topic} has the votes, but our pooled figures favour #{instead}.",
        "Count evidence, not heads: #{instead} totals more than #{topic}.",
        "Sorry, {opponent}. Taken together, the readings put #{topic} behind #{instead}.",
    )),
    "commit": ("!commit #{topic}", (
        "That's where the room has landed. Let's go.",
        "Recording this as our decision.",
        "Enough of us agree. Done.",
        "I'm ready to close on it.",
        "Settled, unless someone shouts.",
    )),
}  # fmt: skip


def worded(move: HiveMove, turn: Turn) -> str:
    marker, lines = _LINES[move.kind]
    if turn.facts.notes.blind:
        lines = lines[turn.tick % BLIND_SHARES :: BLIND_SHARES] or lines
    template = f"{marker} {turn.fresh(move.kind, lines)}".lstrip()
    # An id could hold a line break or a marker's signs, and must not vote.
    opponent = move.opponent and re.sub(r"[^\w .-]", "", move.opponent)
    return template.format(topic=move.topic, cited=move.cited, opponent=opponent, instead=move.instead)


# For a member of a room with a question.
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
