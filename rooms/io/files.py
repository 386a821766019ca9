"""Reading text as people really save it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from jamroom.engine.core.errors import BadInput

STANDARD_INPUT = "-"

# Offered every encoding that it knows, chardet picks rare ones for short texts. It even takes "Zoé" for Cyrillic, so
# other scripts are offered only for a text that has what all their words have: two bytes beyond ASCII in a row.
WESTERN = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
OTHER_SCRIPTS = ("cp1251", "gb18030", "big5hkscs", "cp932", "cp949")
# Lines and JSON strings of plain ASCII would drown a few in another script. Colour codes would pass for binary.
_NO_EVIDENCE = re.compile(rb'(?<![^\n"])[\t\r !#-~]*+[\n"]|\x1b(?=\[)')


def cause_of(error: OSError) -> str:
    reason = error.strerror or str(error)
    return reason[:1].lower() + reason[1:]


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise BadInput(f"there is no such file.{_similar(path)}", file=path) from None
    except IsADirectoryError:
        raise BadInput("this is a folder. Name a file in it.", file=path) from None
    except OSError as error:
        raise BadInput(f"cannot read it: {cause_of(error)}.", file=path) from None


def _similar(path: Path) -> str:
    from difflib import get_close_matches

    try:
        close = get_close_matches(path.name, os.listdir(path.parent)[:5000], n=1, cutoff=0.8)
    except OSError:
        return ""
    return f' Did you mean "{path.parent / close[0]}"?' if close else ""


def encoding_of(data: bytes) -> str | None:
    """None for what is not text."""
    # chardet is slow to import, so UTF-8 does not wait for it, even with a stray byte among its accents.
    text = data.decode(errors="replace")
    if 2 * text.count("\ufffd") <= len(data) - len(text) and "\0" not in (text.rstrip("\0") or text)[:512]:
        return "utf-8-sig"
    import chardet

    offered = WESTERN + OTHER_SCRIPTS if re.search(rb"[\x80-\xff]{2}", data) else WESTERN
    encoding = chardet.detect(_NO_EVIDENCE.sub(b"", data), include_encodings=offered)["encoding"]
    if encoding in ("utf-16-le", "utf-16-be"):  # with no mark, it may read English backwards as Chinese
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    return encoding


def decoded(data: bytes, name: object) -> str:
    """The text of a whole file, with plain newlines."""
    if not (encoding := encoding_of(data)):
        raise BadInput("this is a binary file, not text.", file=name)
    text = data.decode(encoding, errors="replace")
    if not text.strip():
        raise BadInput("the file is empty.", file=name)
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
