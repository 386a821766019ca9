"""Reading the votes in a message. Prose is never a vote."""

import re
from functools import lru_cache

from msgspec import Struct

from jamroom.engine.events import Message
from jamroom.engine.text.code import without_code
from jamroom.engine.text.words import fold

TOPIC = r"\w+(?:[-.]\w+)*"
REMEMBERED_LENGTH = 1000

_LINE = re.compile(r"^[ \t]*!(propose|support|object|evidence|question|commit)(?![\w-])(.*)", re.MULTILINE)
_TOPIC = re.compile(rf"(?<!\w)#({TOPIC})")
_GROUNDS = re.compile(r"(?<!\w)\^([0-9]{1,9})\b")
_TARGET = re.compile(r"(?<![\w-])>([0-9]{1,9})\b")


class Marker(Struct, frozen=True, gc=False):
    verb: str
    topic: str
    grounds: tuple[int, ...]
    target: int | None
    rest: str  # the line after the verb

    @property
    def advocates(self) -> bool:
        return bool(self.topic) and (self.verb == "propose" or (self.verb == "support" and bool(self.grounds)))


class Ballot(Struct, frozen=True, gc=False):
    """A member's message, as far as it votes."""

    seq: int
    author: str
    markers: tuple[Marker, ...]


def ballot_of(message: Message) -> Ballot:
    read = _remembered if len(message.text) < REMEMBERED_LENGTH else markers_in
    return Ballot(message.seq, message.author, read(message.text, message.seq))


def markers_in(text: str, seq: int) -> tuple[Marker, ...]:
    """The markers of message `seq`. Only an earlier message can be cited or targeted."""
    markers = []
    for verb, rest in _LINE.findall(without_code(text)):
        topic, target = _TOPIC.search(rest), _TARGET.search(rest)
        grounds = tuple(cited for cited in map(int, _GROUNDS.findall(rest)) if cited < seq)
        aimed = int(target[1]) if target and int(target[1]) < seq else None
        markers.append(Marker(verb, fold(topic[1]) if topic else "", grounds, aimed, rest))
    return tuple(markers)


_remembered = lru_cache(maxsize=1024)(markers_in)
