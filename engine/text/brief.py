"""How a simulated agent reads its brief: as things it knows, doubts and wants to ask."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from jamroom.engine.text.words import stems

NoteKind = Literal["fact", "doubt", "question"]
MOST_NOTES = 100

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_DOUBT = re.compile(r"(?:doubt|worry|concern)\s*:\s*", re.IGNORECASE)
_FIRST_PERSON = {"you are": "I am", "you're": "I'm", "you were": "I was", "your": "my", "you": "I"}
_SECOND_PERSON = re.compile(rf"\b(?:{'|'.join(_FIRST_PERSON)})\b", re.IGNORECASE)


class Note(Struct, frozen=True):
    kind: NoteKind
    text: str
    topic: frozenset[str]

    def is_in(self, line: str) -> bool:
        return self.text[1:] in line  # its first letter may have been lowered


@lru_cache(maxsize=512)
def notes_in(brief: str) -> tuple[Note, ...]:
    """One note a line; in a brief of a single line, one a sentence."""
    lines = brief.strip().splitlines()
    pieces = _SENTENCE_END.split(lines[0]) if len(lines) == 1 else lines
    return tuple(_note(piece.strip().removeprefix("- ")) for piece in pieces[:MOST_NOTES] if piece.strip())


def _note(text: str) -> Note:
    if doubt := _DOUBT.match(text):
        text = text[doubt.end() :]
        return Note("doubt", text[:1].upper() + text[1:], stems(text))
    if text.endswith(("?", "？")):
        return Note("question", text, stems(text))
    if text.lower().startswith("you"):
        text = _SECOND_PERSON.sub(lambda found: _FIRST_PERSON.get(found[0].lower(), found[0]), text)
        text = text[0].upper() + text[1:]
    return Note("fact", text, stems(text))
