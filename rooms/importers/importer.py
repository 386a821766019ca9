"""What an importer is, and the file that it is shown."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from jamroom.engine import limits
from jamroom.rooms.files import decoded, reading
from jamroom.rooms.importers.records import Aside, Entry
from jamroom.rooms.importers.values import opens_with_values, values_in

HEAD_BYTES = 256 * 1024

_COLOUR = re.compile(r"\x1b\[[\d;?]*+[A-Za-z]")
# Copied out of a notebook or a web page, a colour code loses its escape character.
_PASTED_COLOUR = re.compile(r"[\u241b\ufffd]?\[\d\d?(?:;\d++)*+m")


class Sample:
    """A file of unknown format. Each way of reading it is worked out on first use."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name
        with reading(path) as file:
            self.head = file.read(HEAD_BYTES)

    @property
    def is_database(self) -> bool:
        return self.head.startswith(b"SQLite format 3\0")

    @cached_property
    def opening(self) -> str:
        """The start of the text. Enough to recognise a format by, at any size of file."""
        return _colourless(decoded(self.head, self.name))

    @cached_property
    def text(self) -> str:
        if self.path.stat().st_size > limits.DOCUMENT_BYTES:
            most = limits.DOCUMENT_BYTES // limits.MEGABYTE
            raise limits.OverLimit(f"it is over the limit of {most} MB for one document. JSON Lines has no limit.")
        with reading(self.path) as file:
            return _colourless(decoded(file.read(), self.name)).rstrip("\0")

    @cached_property
    def values(self) -> list[Any]:
        """The file as JSON or as printed Python values."""
        return list(values_in(self.text))

    @cached_property
    def holds_values(self) -> bool:
        """False for a text that only quotes a value or two."""
        if not opens_with_values(self.opening):
            return False
        asides = [len(value.text) for value in self.values if type(value) is Aside]
        return 4 * sum(asides) < len(self.text)


def _colourless(text: str) -> str:
    if "\x1b" in text:
        return _COLOUR.sub("", text)
    return _PASTED_COLOUR.sub("", text) if "[0m (to " in text or " Message [0m=" in text else text


class LineReader(Struct, frozen=True):
    """For a format that also comes as JSON Lines, which is read a page at a time."""

    recognises: Callable[[list[dict[str, Any]]], bool]  # given the first records and the last
    read: Callable[[dict[str, Any]], Iterable[Entry]]  # raises ValueError for a record that is not its own
    stand_alone: Callable[[list[dict[str, Any]]], bool]  # whether each page of such lines can be read by itself


class Importer(Struct, frozen=True):
    name: str  # for --format
    recognises: Callable[[Sample], bool]
    read: Callable[[Sample], Iterable[Entry]]
    lines: LineReader | None = None
    records_sight: bool = False  # whether the format says who could see each message
