"""A pipe, or a file in another encoding, is copied to a temporary file as UTF-8, which can be read by offset."""

import codecs
import os
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput
from jamroom.rooms.io.files import STANDARD_INPUT, cause_of, encoding_of, is_binary, reading

CHUNK_BYTES = 1 << 20
POLL_SECONDS = 0.1


class Spool:
    """Copies from a descriptor, which it then owns. To `tail` is to wait for more at the end of a file."""

    def __init__(self, source: int, name: str, tail: bool = False) -> None:
        try:
            target, path = tempfile.mkstemp(prefix="jamroom-")
        except OSError as error:
            raise BadInput(f"cannot copy it to a temporary file: {cause_of(error)}.", file=name) from None
        self.path = Path(path)
        self.running = True
        self.failure: BadInput | None = None
        weakref.finalize(self, _remove, self.path)
        self._caught_up = threading.Event()
        threading.Thread(target=self._copy, args=(source, target, name, tail), daemon=True).start()

    def wait(self, seconds: float | None = None) -> None:
        """Until all that there is has been copied."""
        self._caught_up.wait(seconds)
        if self.failure:
            raise self.failure

    def _copy(self, source: int, target: int, name: str, tail: bool) -> None:
        try:
            with open(source, "rb", buffering=0) as reader, open(target, "wb") as writer:
                opening = b""
                for chunk in _as_utf8(self._chunks(reader, tail)):
                    writer.write(chunk)
                    writer.flush()
                    opening = opening or chunk.lstrip(codecs.BOM_UTF8 + b" \t\r\n")[:1]
                    # What is not JSON Lines is refused at this size, so an endless pipe need not fill the disk.
                    if opening != b"{" and writer.tell() > limits.DOCUMENT_BYTES:
                        break
        except OSError as error:
            self.failure = BadInput(f"cannot copy it to a temporary file: {cause_of(error)}.", file=name)
        finally:
            self.running = False
            self._caught_up.set()

    def _chunks(self, reader: BinaryIO, tail: bool) -> Iterator[bytes]:
        while (chunk := reader.read(CHUNK_BYTES)) or (tail and self.path.exists()):
            if chunk:
                yield chunk
            else:
                self._caught_up.set()
                time.sleep(POLL_SECONDS)


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    if not (encoding := _foreign_encoding(first)):
        return chunks
    return (text.encode() for text in codecs.iterdecode(chunks, encoding, "replace"))


def spool_for(file: str | PathLike[str], name: str, follow: bool) -> Spool | None:
    """None for a file that can be read where it is."""
    if file == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise BadInput("- reads standard input, but nothing is piped in. Pipe a transcript, or name a file.")
        return Spool(os.dup(sys.stdin.fileno()), name)
    path = Path(file)
    with reading(path) as source:
        if not path.is_file():
            return Spool(os.dup(source.fileno()), name)
        if _foreign_encoding(source.read(CHUNK_BYTES)):
            return Spool(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), name, tail=follow)
    return None


def _foreign_encoding(start: bytes) -> str | None:
    """None for UTF-8, and for what is not text: both are left as they are."""
    encoding = encoding_of(start)
    return None if is_binary(start) or encoding.lower().startswith("utf-8") else encoding


def _remove(path: Path) -> None:
    with suppress(OSError):
        os.unlink(path)
