"""What an importer is, and the file that it is shown."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from engine import limits
from rooms.files import decoded, encoding_of, reading
from rooms.importers.records import Entry
from rooms.jsontext import parse_json

HEAD_BYTES = 256 * 1024


class Sample:
    """A file of unknown format. Each way of reading it is worked out on first use."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name
        with reading(path) as file:
            self.head = file.read(HEAD_BYTES)

    @cached_property
    def opening(self) -> str:
        """The start of the text. Enough to recognise a format by, at any size of file."""
        return self.head.decode(encoding_of(self.head, self.name), errors="replace").replace("\r", "")

    @cached_property
    def text(self) -> str:
        if self.path.stat().st_size > limits.DOCUMENT_BYTES:
            most = limits.DOCUMENT_BYTES // limits.MEGABYTE
            raise limits.OverLimit(f"it is over the limit of {most} MB for one document. JSON Lines has no limit.")
        with reading(self.path) as file:
            return decoded(file.read(), self.name)

    @cached_property
    def json(self) -> Any:
        """The file as one JSON document, or None if it is not one."""
        if not self.opening.lstrip().startswith(("{", "[")):
            return None
        try:
            return parse_json(self.text)
        except limits.OverLimit:
            raise
        except ValueError:
            return None


class LineReader(Struct, frozen=True):
    """For a format that also comes as JSON Lines, which is read a page at a time."""

    recognises: Callable[[dict[str, Any]], bool]
    read: Callable[[dict[str, Any]], Iterable[Entry]]  # raises ValueError for a record that is not its own


class Importer(Struct, frozen=True):
    name: str  # for --format
    about: str
    recognises: Callable[[Sample], bool]
    read: Callable[[Sample], Iterable[Entry]]
    lines: LineReader | None = None
    records_sight: bool = False  # whether the format says who could see each message
