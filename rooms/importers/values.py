"""Parses a file of JSON or printed Python into its values, and recovers what it can after damage."""

import re
from collections.abc import Iterator
from json import JSONDecodeError
from typing import Any

from jamroom.rooms.importers.console import EXCEPTION, TRACEBACK
from jamroom.rooms.importers.records import Caption, Damaged, SourceStop
from jamroom.rooms.importers.reprs import decode_repr
from jamroom.rooms.io.jsontext import decode_json

MAX_ERRORS = 200  # finding the line of each takes a pass over the text
PREAMBLE_LINES = 12

_JSON = re.compile(r'[\[\s]*+(?:\{\s*+(?:["}]|\Z)|["\]]|null|\Z)')
_OBJECT = r"""\{\s*+["']|\b[A-Z]\w*+\(\w++=|defaultdict\(<|(?<![^\n])[a-z_]++=(?:["'\[]|None)"""
_START = rf"""[\[(]\s*+(?:[\[({{\]]|null|None|[A-Z]\w*+\(|["'][^\n]*?["'],|\Z)|{_OBJECT}"""
_STARTS = re.compile(_START)
_OPENING = re.compile(rf"\s*+(?:.*+\s++){{0,{PREAMBLE_LINES}}}?(?:{_START})")
_NEXT_OBJECT = re.compile(_OBJECT)
_LINE_OPENING = re.compile(r'[ \t]*+[\[{]*+"')
_GAP = re.compile(r"[\s,\0\ufeff]*+")
_WORDS = re.compile(r"\w")


def opens_with_values(opening: str) -> bool:
    return bool(_OPENING.match(opening))


def values_in(text: str) -> Iterator[Any]:
    """Each value, with `Damaged` where one breaks off, `SourceStop` for a traceback and `Caption` for other lines."""
    text = text.rstrip()
    at = faults = reported = 0
    salvaging = False
    while (gap := _GAP.match(text, at)) and (at := gap.end()) < len(text):
        if salvaging or _STARTS.match(text, at):
            try:
                value, at = (decode_json if _JSON.match(text, at) else decode_repr)(text, at)
                yield value
            except JSONDecodeError as error:
                faults += 1
                line = _error_line(text, at, error)
                if faults > MAX_ERRORS:
                    yield Caption(f"too many errors: the file was not read beyond line {line}")
                    return
                if line > reported:
                    expected = "valid JSON" if _JSON.match(text, at) else "a Python value"
                    yield Damaged(reported := line, f"it is not {expected}")
                salvaging, at = True, at + 1
            if salvaging:
                following = _NEXT_OBJECT.search(text, at)
                at = following.start() if following else len(text)
        elif text.startswith(TRACEBACK, at):
            raised = EXCEPTION.search(text, at)
            yield SourceStop.from_exception(raised[0] if raised else TRACEBACK)
            at = raised.end() if raised else len(text)
        else:
            newline = text.find("\n", at)
            end = newline if newline >= 0 else len(text)
            if _WORDS.search(text, at, end):
                yield Caption(text[at:end])
            at = end


def _error_line(text: str, start: int, error: JSONDecodeError) -> int:
    """A line that was cut short only shows as a fault where the next one opens."""
    line_start = error.pos - error.colno + 1
    opening = _LINE_OPENING.match(text, line_start)
    if not opening or error.pos > opening.end() or line_start <= start:
        return error.lineno
    return text.count("\n", 0, start + len(text[start:line_start].rstrip())) + 1
