"""Simulated riffers. They know the parts and the grades given so far, and never the landscape."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import combinations

from msgspec import Struct

from jamroom.engine.core.turn import Turn
from jamroom.engine.protocols.answering import answer, task_in_view
from jamroom.engine.protocols.riff.pitches import Pitch, PitchParts
from jamroom.engine.protocols.riff.session import Quality

MOVES = {
    "escalate": "Push the last riff further: the same idea, bolder.",
    "invert": "Turn the last riff round: argue its opposite.",
    "provoked": "Take the oddest part of the last riff somewhere new.",
    "pivot": "Drop the last riff and reframe the task completely.",
    "propose": "Propose an idea for the committee.",
    "critique": "Criticise the last idea, and amend its weakest part.",
    "approve": "Approve the best idea so far, and restate it.",
    "refine": "Improve on your own best idea so far.",
}
STANCES = {"escalate": 1, "provoked": 1, "approve": 1, "refine": 1, "invert": -1, "critique": -1}

_LINES = {
    "open": ("Here's my opener: {pitch}.", "Try beating {pitch}.", "I'll start: {pitch}."),
    "escalate": (
        "Bigger! {Pitch}, in every city by spring.",
        "Yes, and go further: {pitch}, with a waiting list a mile long.",
        "Too timid. {Pitch}, and we never advertise.",
        "Turn it up: {pitch}, live on stage each night.",
        "Double down on {kept}: {pitch}.",
        "Love it, so why stop there? {Pitch}, open all hours.",
        "More! {Pitch}, then franchise the lot.",
        "Keep {kept} and raise the stakes: {pitch}.",
    ),
    "invert": (
        "Flip it: {pitch}.",
        "Backwards! {Pitch}.",
        "The opposite: {pitch}.",
        "Wrong way round: {pitch}.",
        "Upside down: {pitch}.",
        "No, reverse it: {pitch}.",
    ),
    "provoked": (
        "Wait, {kept}? That's the weird bit. {Pitch}.",
        "I can't stop thinking about {kept}. Picture {pitch}.",
        "You buried the gem: {kept}. So, {pitch}.",
        "We're circling. Steal {kept} and run: {pitch}.",
    ),
    "pivot": (
        "Scrap all that. {Pitch}.",
        "Wrong question entirely. What about {pitch}?",
        "Clean slate: {pitch}.",
        "New game, new rules: {pitch}.",
    ),
    "propose": ("I propose {pitch}.", "For discussion: {pitch}.", "Might we consider {pitch}?"),
    "critique": ("One concern. Safer would be {pitch}.", "Nearly. I'd amend it to {pitch}."),
    "approve": ("Approved: {pitch}.", "Let the minutes show {pitch}."),
    "refine": ("Next attempt: {pitch}.", "A small change: {pitch}.", "Or perhaps {pitch}."),
}


class RiffNotes(Struct, frozen=True):
    """What a riffer is told before it plays."""

    move: str
    kit: PitchParts
    grades: Mapping[int, Quality]  # of recent riffs, by message

    def __str__(self) -> str:
        graded = [f"[{seq}] {grade.name.lower()}" for seq, grade in list(self.grades.items())[-4:]]
        return f"The latest riffs were judged: {', '.join(graded)}." if graded else ""


def simulated_line(turn: Turn) -> str:
    told: RiffNotes = turn.facts.notes
    riffer = _Riffer(turn, told)
    move = told.move if riffer.heard else "open"
    pitch, kept = _PLAYS[move](riffer)
    sentence = told.kit.to_sentence(pitch)
    fillings = {
        "pitch": sentence,
        "Pitch": sentence[:1].upper() + sentence[1:],
        "kept": f"“{told.kit.slots[kept][pitch[kept]]}”",
    }
    # A riffer has no new words for an old idea, so a rut reads as one and is measured as one.
    own = turn.own_lines()
    said_before = (text for line in _LINES[move] if (text := line.format(**fillings)) in own)
    return next(said_before, None) or turn.fresh(move, _LINES[move]).format(**fillings)


def simulated_answer(turn: Turn) -> str:
    told: RiffNotes | None = turn.facts.notes
    if told is None:
        return answer(turn, "I have no riff in this stage.")
    graded = [message for message in turn.view if message.seq in told.grades]
    if not graded:
        return answer(turn, "No riff has been judged yet, so I back none.")
    best = max(graded, key=lambda message: (told.grades[message.seq], message.author == turn.agent, message.seq))
    whose = "my own" if best.author == turn.agent else f"{best.author}'s"
    idea, grade = told.kit.idea_in(best.text).replace("@", ""), told.grades[best.seq].name.lower()
    position = f"I back {whose} riff at tick {best.tick}, “{idea}”. It was judged {grade}, and none has beaten it."
    return answer(turn, position, " ".join(["riff winning", idea, task_in_view(turn)]))


Play = tuple[Pitch, int]  # and the slot that the riffer makes a point of keeping


class _Riffer:
    def __init__(self, turn: Turn, told: RiffNotes) -> None:
        self._dice, self._grades = turn.dice, told.grades
        self._sizes = [len(parts) for parts in told.kit.slots]
        self._slots = range(len(self._sizes))
        people = set(turn.facts.people)  # an answer to a person may quote a pitch, and is no riff
        riffs = [m for m in turn.view if m.seq in told.grades or people.isdisjoint(m.mentions)]
        self.heard = {message.seq: pitch for message in riffs if (pitch := told.kit.read(message.text))}
        self._knows_the_rut = len(set(own := [m.text for m in riffs if m.author == turn.agent])) < len(own)
        self._used = Counter(part for pitch in self.heard.values() for part in enumerate(pitch))

    @property
    def _last(self) -> Pitch:
        return self.heard[max(self.heard)]

    @property
    def _best(self) -> Pitch:
        return self.heard[max(self.heard, key=lambda seq: (self._grades.get(seq, Quality.OK), seq))]

    def _changed(self, pitch: Pitch, slots: Iterable[int]) -> Pitch:
        """Those slots take one of the parts that have been heard least."""
        changed = list(pitch)
        for slot in slots:
            others = [part for part in range(self._sizes[slot]) if part != pitch[slot]] or [pitch[slot]]
            least = min(self._used[slot, part] for part in others)
            changed[slot] = self._dice.pick(f"part {slot}", [p for p in others if self._used[slot, p] == least])
        return tuple(changed)

    def _nudged(self, pitch: Pitch) -> Play:
        slot = self._dice.pick("slot", self._slots)
        return self._changed(pitch, [slot]), slot - 1  # -1 is the last slot

    def open(self) -> Play:
        return tuple(self._dice.below(f"part {slot}", size) for slot, size in enumerate(self._sizes)), 0

    def escalate(self) -> Play:
        """Replace the part that has been used most."""
        wear = [self._used[slot, part] for slot, part in enumerate(self._last)]
        slot = self._dice.pick("slot", [slot for slot in self._slots if wear[slot] == max(wear)])
        return self._changed(self._last, [slot]), wear.index(min(wear)) if min(wear) < max(wear) else slot - 1

    def amend(self) -> Play:
        return self._nudged(self._last)

    def invert(self) -> Play:
        """Parts become their opposites. Rivals who flip the same ones fall into a rut, once, and learn from it."""
        few = self._slots[:6]
        every_other = self._slots[1::2] or self._slots
        choices = [every_other, *combinations(few, 2), *combinations(few, 3)]
        flips = [
            tuple(
                min(part ^ 1, self._sizes[slot] - 1) if slot in chosen else part for slot, part in enumerate(self._last)
            )
            for chosen in choices
        ]
        unheard = [pitch for pitch in flips if pitch not in self.heard.values()]
        return self._dice.pick("flip", unheard) if self._knows_the_rut and unheard else flips[0], 0

    def provoked(self) -> Play:
        last = self._last
        oddest = min(self._slots, key=lambda slot: self._used[slot, last[slot]])
        return self._changed(last, (slot for slot in self._slots if slot != oddest)), oddest

    def pivot(self) -> Play:
        return self._changed(self._last, self._slots), 0

    def refine(self) -> Play:
        return self._nudged(self._best)

    def approve(self) -> Play:
        return self._best, 0


_PLAYS: dict[str, Callable[[_Riffer], Play]] = {
    "open": _Riffer.open,
    "escalate": _Riffer.escalate,
    "invert": _Riffer.invert,
    "provoked": _Riffer.provoked,
    "pivot": _Riffer.pivot,
    "propose": _Riffer.refine,
    "critique": _Riffer.amend,
    "approve": _Riffer.approve,
    "refine": _Riffer.refine,
}
