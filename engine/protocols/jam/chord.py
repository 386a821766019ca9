"""The votes of one tick, and what a voice is told of them."""

from msgspec import Struct

from jamroom.engine.core.events import Event

VOTE_WORDS = {1: "approve", 0: "abstain", -1: "reject"}


class VoiceVote(Struct, frozen=True, array_like=True, gc=False):
    voice: str
    value: int
    cause: str  # its rule, or "queued", "swayed" or "live"
    breaks_rule: bool = False


class Chord(Event, frozen=True, tag="chord"):
    votes: tuple[VoiceVote, ...]
    mixer: str
    decision: int


class VoiceNotes(Struct, frozen=True):
    """A voice's own part in the latest chord."""

    phase: str
    vote: int
    changed: bool
    answering: VoiceVote | None
    task: str

    def __str__(self) -> str:
        text = f"The phase is {self.phase[0].upper()}{self.phase[1:]}. Your last vote was to {VOTE_WORDS[self.vote]}."
        if self.answering:
            text += f" Before you, @{self.answering.voice} voted to {VOTE_WORDS[self.answering.value]}."
        return text
