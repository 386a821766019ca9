"""Characters that could drive a terminal or reorder a line, written out in any file that we make."""

import re

_RAW = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")
_STARTS = (b"\x7f", b"\xc2", b"\xe2")  # of those that a JSON encoder leaves raw


def escaped(utf8: bytes) -> bytes:
    """Controls and bidi overrides become `\\u202e` and the like, which JSON reads back as the character."""
    return _RAW.sub(lambda raw: b"\\u%04x" % ord(raw[0].decode()), utf8)


def escaped_json(utf8: bytes) -> bytes:
    return escaped(utf8) if any(start in utf8 for start in _STARTS) else utf8
