"""Making text safe for where it goes: a file that may be shown in a terminal, or a command for the user to paste."""

import re
import shlex
import sys
from collections.abc import Iterable

_RAW = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")
_STARTS = (b"\x7f", b"\xc2", b"\xe2")  # of those that a JSON encoder leaves raw


def escaped(utf8: bytes) -> bytes:
    """Controls and bidi overrides become `\\u202e` and the like, which JSON reads back as the character."""
    return _RAW.sub(lambda raw: b"\\u%04x" % ord(raw[0].decode()), utf8)


def escaped_json(utf8: bytes) -> bytes:
    return escaped(utf8) if any(start in utf8 for start in _STARTS) else utf8


def command_line(words: Iterable[object]) -> str:
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, map(str, words)))


def _for_windows(word: str) -> str:
    """Double quotes are all that cmd knows, and `list2cmdline` leaves `&` and its like outside them."""
    if re.fullmatch(r"[\w.:/\\+=-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|\Z)', lambda found: 2 * found[1] + 2 * found[2], word) + '"'
