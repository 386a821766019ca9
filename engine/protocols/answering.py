"""What a simulated agent says when a person asks it something. Each protocol supplies where the agent stands."""

import re

from jamroom.engine.core.turn import Turn
from jamroom.engine.questions import wording
from jamroom.engine.questions.facts import favours, helps, quoted
from jamroom.engine.questions.opinion import Opinion
from jamroom.engine.text.brief import Note, NoteKind, notes_in
from jamroom.engine.text.words import stems

DO_NOT_KNOW = "I don't know about that."

_DOUBTS = stems(
    "afraid against blocker catch concern doubt downside fear objection problem risk risky worry worries wrong"
)
# The words of a question that asks only how things stand, or what the agent makes of them.
_GENERAL = _DOUBTS | stems(
    """abstain add agree answer anything approve back backing best biggest change choice choose decide decision disagree
    doing done else everyone explain far favorite favourite feel going good happy hello hey hi idea know lean look main
    mind most news next now ok okay opinion option pick pitch please position prefer progress ready really reason reject
    right say see stand status still support sure tell thanks thing think thought update view vote voted voting want
    work working worst alone actually anyone currently exactly honest honestly only others room share team today yet"""
)
_ADDRESS = re.compile(r"@[\w#-]+")
_ASKS = re.compile(r"[?？]|^\W*(?:please )?(?:what|why|how|who|when|where|which|tell|explain|show)\b", re.IGNORECASE)
_ASKS_WHO = re.compile(r"\bwho are you\b|\byour (?:role|job)\b|\bwhat do you do\W*$", re.IGNORECASE)
# A line of a brief that tells the agent how to behave, or that it is to keep to itself.
_NOT_TO_SAY = re.compile(
    r"^(?:act|always|answer|argue|ask|avoid|be|do|don't|if|keep|never|play|reply|say|speak|try|use|write)\b"
    r"|^I(?: am|'m| must| should)\b|\b(?:you|your|secret|secretly|confidential|between us)\b",
    re.IGNORECASE,
)


class _Asked:
    """What a person's message wants to know."""

    def __init__(self, turn: Turn) -> None:
        assert turn.asked
        self.text = turn.asked.text[:2000]
        unaddressed = _ADDRESS.sub("", self.text)
        self.subject = stems(unaddressed) - _GENERAL
        self.is_a_question = bool(_ASKS.search(unaddressed))
        self.wants_doubts = not _DOUBTS.isdisjoint(stems(self.text))

    def is_beyond(self, known: str) -> bool:
        return bool(self.subject) and self.subject.isdisjoint(stems(known))


def answer(turn: Turn, position: str = "", about: str = "") -> str:
    """What its brief has on the subject, or else where it stands. `about` has the words that `position` answers."""
    asked = _Asked(turn)
    if _ASKS_WHO.search(asked.text) and turn.facts.me.role:
        return addressed(turn, f"My role is {turn.facts.me.role}.", position)
    if note := _note_on(turn, asked.subject, asked.wants_doubts):
        opening = "What worries me is that" if note.kind == "doubt" else "What I know is that"
        return addressed(turn, f"{opening} {as_clause(note, turn)}")
    if not asked.is_a_question:
        return addressed(turn, "Noted.", position)
    if asked.is_beyond(about):
        return addressed(turn, DO_NOT_KNOW, position)
    if asked.wants_doubts:
        return addressed(turn, "I have no particular worry.", position)
    return addressed(turn, position or _main_point(turn))


def answer_from_facts(turn: Turn) -> str:
    """In a room with a question: the fact that was asked for, the option that it backs, and why."""
    opinion, asked = Opinion(turn), _Asked(turn)
    stand = wording.change_of_mind(opinion) if opinion.changed else f"I back {quoted(opinion.option)}."
    if opinion.requested_fact:
        return addressed(turn, wording.sentence(opinion.requested_fact.text), stand)
    if not asked.is_a_question:
        return addressed(turn, "Noted.", stand)
    if asked.wants_doubts and not asked.subject:
        return addressed(turn, stand, _strongest_doubt(opinion))
    unknown = DO_NOT_KNOW if asked.is_beyond(" ".join([*opinion.options, task_in_view(turn)])) else ""
    return addressed(turn, unknown, stand, wording.told(opinion) or _strongest_reason(opinion))


def task_in_view(turn: Turn) -> str:
    return " ".join(message.text[:2000] for message in turn.view if message.tick == turn.opened)


def addressed(turn: Turn, *sentences: str) -> str:
    assert turn.asked
    return " ".join(filter(None, [f"@{turn.asked.author}", *sentences]))


def sayable(turn: Turn, *kinds: NoteKind) -> list[Note]:
    """The lines of its brief that it may draw on, with those that it has said most lately first."""
    said = "\n".join(line[:2000] for line in turn.own_lines()[-60:])
    notes = [note for note in notes_in(turn.facts.brief) if note.kind in kinds and not _NOT_TO_SAY.search(note.text)]
    return sorted(notes, key=lambda note: -said.rfind(note.text[1:]))


def as_clause(note: Note, turn: Turn) -> str:
    """A note as the end of a sentence. It pings nobody, and keeps its capital only if it opens with a name."""
    text = wording.sentence(note.text.replace("@", "") or "?")
    first = text.split()[0]
    is_a_name = first.lower() in [mate.id for mate in turn.facts.teammates] or re.search(
        rf"[a-z,] {re.escape(first)}\b", turn.facts.brief
    )
    keeps_capital = is_a_name or first == "I" or first.startswith("I'") or first[1:] != first[1:].lower()
    return text if keeps_capital else text[0].lower() + text[1:]


def _note_on(turn: Turn, subject: frozenset[str], doubts: bool) -> Note | None:
    notes = sayable(turn, "doubt") + sayable(turn, "fact") if doubts else sayable(turn, "fact", "doubt")
    best = max(notes, key=lambda note: len(note.topic & subject), default=None)
    if best and best.topic & subject:
        return best
    return best if best and doubts and not subject and best.kind == "doubt" else None


def _main_point(turn: Turn) -> str:
    notes = sayable(turn, "fact", "doubt")
    return f"My main point is that {as_clause(notes[0], turn)}" if notes else "I don't know. I have nothing to go on."


def _strongest_doubt(opinion: Opinion) -> str:
    against = {
        fact.text: max(favours(fact, rival, opinion.option) for rival in opinion.options)
        for fact in opinion.known.values()
    }
    worst = max(against, key=against.__getitem__, default="")
    return f"Against it: {wording.sentence(worst)}" if against.get(worst) else "I know of nothing against it."


def _strongest_reason(opinion: Opinion) -> str:
    option, options = opinion.option, opinion.options
    helping = [fact for fact in opinion.known.values() if helps(fact, option, options)]
    best = max(helping, key=lambda fact: sum(favours(fact, option, rival) for rival in options), default=None)
    return f"My main reason: {wording.sentence(best.text)}" if best else "No fact of mine settles it."
