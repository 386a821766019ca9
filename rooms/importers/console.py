"""What console logs have in common: headers that divide them, and stray output between the messages."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from jamroom.rooms.importers.records import Caption, SourceStop

_WORDS = re.compile(r"\w")
TRACEBACK = "Traceback (most recent call last)"
EXCEPTION = re.compile(r"^[\w.]++(?<=Error|ption|rrupt|eeded)(?::.*)?$", re.MULTILINE)
_BLANK_LINES = re.compile(r"(?:[ \t]*+\n)*+")


def sections(text: str, headers: Iterable[re.Match[str]]) -> Iterator[tuple[re.Match[str] | None, str]]:
    """Each header with the text up to the next one. What comes before the first has None for a header."""
    for header, following in pairwise(chain([None], headers, [None])):
        yield header, text[header.end() if header else 0 : following.start() if following else None]


def trimmed(text: str) -> str:
    """Without the blank lines around it, but with the indent of its first line."""
    blank = _BLANK_LINES.match(text)
    return text[blank.end() if blank else 0 :].rstrip()


def stray_output(text: str) -> Iterator[Caption | SourceStop]:
    """Output that belongs to no message. A traceback in it is the end of the run."""
    yield from (Caption(line.strip()) for line in text.split("\n") if _WORDS.search(line))
    if TRACEBACK in text and (raised := EXCEPTION.findall(text)):
        yield SourceStop.from_exception(raised[-1])


def before_traceback(text: str, header: re.Pattern[str]) -> tuple[str, str]:
    """A console log, and the crash that was printed straight after its last message."""
    last = max((found.end() for found in header.finditer(text)), default=0)
    crash = text.find(f"\n{TRACEBACK}", last)
    quoted = crash < 0 or text[last:crash].count("```") % 2 or not text[last:crash].strip()
    return (text, "") if quoted else (text[:crash], text[crash:])
