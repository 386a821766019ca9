"""What a simulated voice says for its vote: a stand that fits its role, and a reason from its own room."""

from jamroom.engine.core.turn import Turn
from jamroom.engine.protocols.answering import answer, answer_from_facts, as_clause, sayable
from jamroom.engine.protocols.jam.chord import VOTE_WORDS, VoiceNotes
from jamroom.engine.questions.opinion import Opinion
from jamroom.engine.questions.wording import spoken_line
from jamroom.engine.text.brief import NoteKind, notes_in

# By role, then for a vote to reject, abstain and approve.
STANDS = {
    "builder": (
        ("I can't build on that.", "That won't hold together.", "Not in this shape."),
        ("Tools down for a moment.", "I'll wait for a firmer plan.", "My hands are free either way."),
        ("I can build that.", "Let's get it made.", "Hand it to me.", "Good enough to start on."),
    ),
    "explorer": (
        ("There's a better road than this.", "Too tame for me.", "We've been down this path."),
        ("Still wandering.", "I haven't picked a direction.", "Let me look around first."),
        ("Oh, I like where this goes.", "Worth a try.", "Let's push further.", "This opens doors."),
    ),
    "critic": (
        ("I'm against it.", "Not so fast.", "I don't buy it.", "That's a no from me."),
        ("I'll hold my fire.", "No verdict yet.", "Reserving judgement."),
        ("I can't fault it.", "Fine, you've won me over.", "It survives my checks."),
    ),
    "researcher": (
        ("The evidence points the other way.", "My notes say otherwise.", "I can't back it."),
        ("Too little data to call.", "I'm still reading.", "The sources are split."),
        ("The evidence backs it.", "That matches my notes.", "It holds up."),
    ),
    "integrator": (
        ("The pieces don't fit.", "That pulls us apart.", "I can't reconcile this."),
        ("I can see both sides.", "Listening before I lean.", "Let's hear everyone out."),
        ("It all fits.", "We can meet here.", "That ties it together.", "I'll carry this forward."),
    ),
}

# For a voice with no reason of its own, in the same order. None has a subject, so they suit any task.
REASONS = (
    (
        "Too little is settled in {phase}.", "Even in {phase}, “{task}” is still far off.",
        "Too much in {phase} was taken on trust.", "Nobody has answered the hard part of {phase}.",
        "We would be leaving {phase} too early.", "I expected more from {phase}.", "Give {phase} another pass.",
        "That skips a step of {phase}.", "Loose ends from {phase} will catch up with us.",
    ),
    (
        "Ask me again after {phase}.", "In {phase}, “{task}” could go either way.",
        "Both sides have a point in {phase}.", "I want to hear the others before {phase} ends.",
        "So far {phase} is too close to call.", "Let {phase} run a little longer.",
        "Nothing in {phase} has tipped me.", "The rest of you can carry {phase}.", "I have no strong view of {phase}.",
    ),
    (
        "I think {phase} has done its job.", "Each bar of {phase} brings “{task}” closer.",
        "I see nothing in the way of {phase}.", "We know enough from {phase} to go on.",
        "Drawing out {phase} would gain us little.", "That is what {phase} is for.",
        "For {phase}, the direction is right.", "What is left of {phase} can wait.",
        "So far {phase} has gone as I hoped.",
    ),
)  # fmt: skip
# With a question, a vote is on whether the room has heard enough.
MOTIONS = (
    ("Not so fast.", "We aren't done.", "Keep this open.", "Too soon to close."),
    ("I'll sit this vote out.", "No vote from me.", "Undecided about moving on."),
    ("Let's move on.", "I've heard enough.", "Ready to go on.", "On we go."),
)

REASON_KINDS: tuple[NoteKind, ...] = ("doubt", "question", "fact")
LONGEST_QUOTED_TASK = 60
WITH = ("I'm with @{who}.", "Same as @{who}.", "@{who} has it right.", "Following @{who} here.")
AGAINST = ("Sorry, @{who}.", "I read it differently, @{who}.", "No, @{who}.", "Hear me out, @{who}.")


def simulated_line(turn: Turn) -> str | None:
    part: VoiceNotes = turn.facts.notes
    if turn.evidence:
        return _on_the_question(turn, part)
    stand = turn.fresh("stand", STANDS.get(turn.facts.me.role, MOTIONS)[part.vote + 1])
    before = part.answering
    if before and before.value and part.vote and turn.dice.chance("answer", 0.6):
        address = turn.fresh("address", WITH if before.value == part.vote else AGAINST)
        return f"{address.format(who=before.voice)} {stand} {_reason(turn, part)}"
    return f"{stand} {_reason(turn, part)}"


def simulated_answer(turn: Turn) -> str:
    if turn.evidence:
        return answer_from_facts(turn)
    part: VoiceNotes | None = turn.facts.notes
    if part is None:
        return answer(turn, "I have cast no vote yet.")
    vote = f"My vote is to {VOTE_WORDS[part.vote]}"
    if not (notes := sayable(turn, REASON_KINDS[part.vote + 1])):
        return answer(turn, f"{vote}. {_reason(turn, part, from_brief=False)}", part.task)
    because = "until I know this:" if notes[0].kind == "question" else "because"
    return answer(turn, f"{vote}, {because} {as_clause(notes[0], turn)}", part.task)


def _on_the_question(turn: Turn, part: VoiceNotes) -> str | None:
    """A voice that has spoken twice passes until its vote, its answer or its facts give it something to say."""
    position = Opinion(turn)
    has_news = part.changed or position.changed or position.fact or position.asked_by
    if len(turn.own_lines()) >= 2 and not has_news:
        return None
    return f"{turn.fresh('motion', MOTIONS[part.vote + 1])} {spoken_line(position, inviting=False)}"


def _reason(turn: Turn, part: VoiceNotes, from_brief: bool = True) -> str:
    """A fact in its brief is a reason to approve, a doubt one to reject, and a question one to abstain."""
    kind = REASON_KINDS[part.vote + 1]
    said = turn.own_lines()
    sees_the_start = not turn.view or not turn.view[0].seq  # otherwise it cannot tell what it has said
    for note in notes_in(turn.facts.brief) if from_brief and sees_the_start else ():
        if note.kind == kind and not any(map(note.is_in, said)):
            return note.text
    task = part.task.strip().rstrip(".")
    quotable = 0 < len(task) <= LONGEST_QUOTED_TASK and not set(task) & set("@?.\n")
    reasons = [reason for reason in REASONS[part.vote + 1] if quotable or "{task}" not in reason]
    return turn.fresh("reason", reasons).format(phase=f"the {part.phase} phase", task=task)
