"""Reading text as people really save it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from chardetng_py import EncodingDetector  # type: ignore[import-untyped]

from jamroom.engine.core.errors import BadInput

STANDARD_INPUT = "-"

# The detector gives the names that browsers use. These are Python's names for the same Windows code pages.
_CODECS = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "GBK": "gb18030", "Big5": "cp950", "windows-874": "cp874"}


def cause_of(error: OSError) -> str:
    reason = error.strerror or str(error)
    return reason[:1].lower() + reason[1:]


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise BadInput(f"there is no such file.{_did_you_mean(path)}", file=path) from None
    except IsADirectoryError:
        raise BadInput("this is a folder. Name a file in it.", file=path) from None
    except OSError as error:
        raise BadInput(f"cannot read it: {cause_of(error)}.", file=path) from None


def _did_you_mean(path: Path) -> str:
    from difflib import get_close_matches

    try:
        close = get_close_matches(path.name, os.listdir(path.parent)[:5000], n=1, cutoff=0.8)
    except OSError:
        return ""
    return f' Did you mean "{path.parent / close[0]}"?' if close else ""


def encoding_of(data: bytes) -> str:
    """`data` may be only the start of a file. A few damaged bytes do not stop it from being Unicode."""
    unicode = json.detect_encoding(data)
    text = data.decode(unicode, errors="replace")
    if 2 * text.count("\ufffd") <= len(data) - len(text):
        return unicode
    detector = EncodingDetector()
    detector.feed(data, last=False)
    code_page = detector.guess(tld=None, allow_utf8=True)
    return _CODECS.get(code_page, code_page)


def is_binary(data: bytes) -> bool:
    """Zero bytes at the very end do not count: a crash can leave them after a text."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    start = (text.rstrip("\0") or text)[:512]
    is_wide = b"\0" in data[:4]  # which is UTF-16 or UTF-32 only if it decodes as text
    return "\0" in start or (is_wide and 4 * sum(char < "\t" or char == "\ufffd" for char in start) > len(start))


def decoded(data: bytes, name: object) -> str:
    """The text of a whole file, with plain newlines."""
    if is_binary(data[:4096]):
        raise BadInput("this is a binary file, not text.", file=name)
    text = data.decode(encoding_of(data), errors="replace")
    if not text.strip():
        raise BadInput("the file is empty.", file=name)
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
