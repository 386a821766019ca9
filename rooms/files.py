"""Reading text as people really save it, and making files without losing any."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from jamroom.engine.errors import BadInput

STANDARD_INPUT = "-"
SNIFFED_BYTES = 4096

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


class SaveFailed(OSError):
    """A write failed after the work had begun."""


def cause_of(error: OSError) -> str:
    reason = error.strerror or str(error)
    return reason[:1].lower() + reason[1:]


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise BadInput(f"{path}: there is no such file.{_similar(path)}") from None
    except IsADirectoryError:
        raise BadInput(f"{path}: this is a folder. Name a file in it.") from None
    except OSError as error:
        raise BadInput(f"{path}: cannot read it: {cause_of(error)}.") from None


def _similar(path: Path) -> str:
    from difflib import get_close_matches

    try:
        close = get_close_matches(path.name, os.listdir(path.parent)[:5000], n=1, cutoff=0.8)
    except OSError:
        return ""
    return f' Did you mean "{path.parent / close[0]}"?' if close else ""


def encoding_of(head: bytes, name: object) -> str:
    """The encoding of a file that starts with `head`. Refuses one that is not text."""
    head = head[:SNIFFED_BYTES]
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 50:
        return "utf-16-le" if odd > even else "utf-16-be"
    # A crash can leave NULs at the end of a good file, so only the start is judged.
    if b"\0" in head.rstrip(b"\0")[:512] or head.startswith(b"\0"):
        raise BadInput(f"{name}: this is a binary file, not text.")
    return "utf-8"


def decoded(data: bytes, name: object) -> str:
    """The text of a whole file, with plain newlines. A file that is not Unicode is read as Windows-1252."""
    encoding = encoding_of(data, name)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode(encoding, errors="replace")
        if encoding == "utf-8" and text.replace("\ufffd", "").isascii():
            text = data.decode("cp1252", errors="replace")
    if not text.strip():
        raise BadInput(f"{name}: the file is empty.")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def well_formed(text: str) -> str:
    """The text without lone surrogates, which arguments and programs can hold but UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def already_exists(path: Path) -> BadInput:
    return BadInput(f"{path}: it already exists. Choose another name, or give --force.")


def refuse_to_overwrite(path: Path | None, force: bool) -> None:
    """For a check before long work. Creating the file checks again."""
    if path and not force and os.path.isfile(path):
        raise already_exists(path)


def create(path: Path, force: bool = False) -> BinaryIO:
    """Open a new, unbuffered file. An existing one is refused unless `force` is given."""
    special = os.path.exists(path) and not os.path.isfile(path)  # such as /dev/stdout
    try:
        return path.open("wb" if force or special else "xb", buffering=0)
    except FileExistsError:
        raise already_exists(path) from None
    except FileNotFoundError:
        raise BadInput(f"{path}: cannot write it: the folder {path.parent} does not exist.") from None
    except OSError as error:
        raise BadInput(f"{path}: cannot write it: {cause_of(error)}.") from None


@contextmanager
def replacing(path: Path, force: bool = False) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all. What it replaces stays readable until then, so it can be the source."""
    existed = os.path.isfile(path)
    refuse_to_overwrite(path, force)
    if not existed:
        create(path).close()  # claims the name, or says why it cannot be had
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".jamroom-{os.getpid()}.part") if target.is_file() else None
    try:
        with (draft or path).open("wb") as file:
            yield file
        if draft:
            draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except BaseException as error:
        if draft:
            with suppress(OSError):
                draft.unlink(missing_ok=True)
                if not existed:
                    target.unlink()
        if isinstance(error, OSError):
            raise SaveFailed(f"{path}: cannot write it: {cause_of(error)}.") from None
        raise


def write_all(file: BinaryIO, data: bytes) -> None:
    try:
        written = file.write(data)
        while written < len(data):
            written += file.write(data[written:])
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SaveFailed(f"{file.name}: cannot write it: {cause_of(error)}.") from None
