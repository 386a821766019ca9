"""Plain text: `Name: text`. A line that starts with no name goes on with the message before it."""

import re
from collections import Counter
from collections.abc import Iterator

from jamroom.engine.core.events import Kind
from jamroom.engine.text.code import fenced_blocks
from jamroom.rooms.importers.console import sections, stray_output, trimmed
from jamroom.rooms.importers.formats.irc import TIME
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import HUMANS, SYSTEM, Entry, Record
from jamroom.rooms.importers.times import time_of

TITLE_LINES = 3

_WORD = r"""[^\s:：*"`=<>{}\[\],;!?/\\|]{1,40}+"""
_HEADER = re.compile(
    rf"^(?P<time>{TIME})?(?:\*\*)?(?![-#+(]|\d++[.):])(?P<name>{_WORD}(?: {_WORD}){{0,3}})(?:\*\*)? ?"
    r"(?::(?:\*\*)?(?:[ \t]++|$)|：)(?=(?P<text>.?))",
    re.MULTILINE,
)
# These start a line within a message far more often than they are somebody's name.
_LABEL = re.compile(
    r"(?:note|step|(?:for )?example|warning|error|todo|ps|summary|output|result|reason|option|tool calls"
    r"|title|url|link|description|abstract)s?(?: \d+)?",
    re.IGNORECASE,
)


def _is_name(name: str, times: int) -> bool:
    """`Ada Park` and `ada park` are names. `Final answer` is one if it recurs, and `Here is the plan` never."""
    first, *rest = name.split()
    if _LABEL.fullmatch(name):
        return False
    return not (rest and rest[-1].islower()) or (len(rest) == 1 and (first.islower() or times > 1))


def _headers(text: str) -> list[re.Match[str]]:
    found = list(_outside_code(text))
    # `Plan:` alone on a line is a heading, unless this file gives every name a line of its own.
    alone = bool(found) and not found[0]["text"]
    counts = Counter(header["name"] for header in found if header["text"] or alone)
    counts.update(header["name"] for header in found[:1] if not text[: header.start()].strip())
    names = {name for name, times in counts.items() if _is_name(name, times)}
    return [header for header in found if header["name"] in names]


def _outside_code(text: str) -> Iterator[re.Match[str]]:
    at = 0
    for start, end in fenced_blocks(text):
        # A fence that never closes was cut short, and must not swallow the speakers after it.
        if text[start:end].rstrip().endswith(("```", "~~~")):
            yield from _HEADER.finditer(text, at, start)
            at = end
    yield from _HEADER.finditer(text, at)


def _recognises(sample: Sample) -> bool:
    headers = _headers(sample.opening)
    if not headers or _count_lines(sample.opening[: headers[0].start()]) > TITLE_LINES:
        return False
    speakers = {header["name"] for header in headers}
    opens_it = not sample.opening[: headers[0].start()].strip()
    converses = len(speakers) > 1 and (opens_it or len(headers) > len(speakers))
    return converses or 2 * len(headers) > _count_lines(sample.opening)


def _count_lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))


def _read(sample: Sample) -> Iterator[Entry]:
    for header, text in sections(sample.text, _headers(sample.text)):
        if header is None:
            yield from stray_output(text)
        else:
            name = header["name"]
            kind: Kind = "note" if name.lower() == SYSTEM else "message"
            yield Record(name, trimmed(text), kind, name in HUMANS, time=time_of(header["time"]))


IMPORTER = Importer("text", _recognises, _read, generic=True)
