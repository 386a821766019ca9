"""`Importer`, the `Sample` that it reads, and helpers that build importers for JSON."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput
from jamroom.engine.llm.content import COLOUR, Fields, objects_in
from jamroom.rooms.importers.records import Caption, Damaged, Entry, Notice
from jamroom.rooms.importers.values import opens_with_values, values_in
from jamroom.rooms.io.files import decoded, reading
from jamroom.rooms.io.jsontext import as_list

HEAD_BYTES = 256 * 1024
PROBED_ITEMS = 50

Transcripts = dict[Path, list[Path]]  # each transcript's files, by the path that names it

# Copied out of a notebook or a web page, a colour code loses its escape character.
_PASTED_COLOUR = re.compile(r"(?:[\u241b\ufffd]|\\u001b)?\[\d\d?(?:;\d++)*+m")


class Sample:
    """A file of unknown format. Each form of its content is computed on first use."""

    def __init__(self, path: Path, name: str, more: Sequence[Path] = ()) -> None:
        """`more` are the other files of a transcript that is kept in several."""
        self.path = path
        self.name = name
        self._more = [Sample(part, str(part)) for part in more]
        self.over_limit: limits.OverLimit | None = None  # why it could not be read as values
        with reading(path) as file:
            self.head = file.read(HEAD_BYTES)

    def with_text(self, text: str) -> "Sample":
        """A sample of text that is embedded in this file, such as a notebook cell's output."""
        inner = Sample(self.path, self.name)
        inner.text = _without_colour(text)
        inner.opening = inner.text[:HEAD_BYTES]
        inner.head = inner.opening.encode()
        return inner

    @property
    def parts(self) -> list["Sample"]:
        return [self, *self._more]

    @property
    def is_database(self) -> bool:
        return self.head.startswith(b"SQLite format 3\0")

    @cached_property
    def opening(self) -> str:
        """The start of the text. Enough to recognise a format by, at any size of file."""
        return "" if self.is_database else _without_colour(decoded(self.head, self.name))

    def check_size(self) -> None:
        """For a file that must be read whole."""
        if self.path.stat().st_size > limits.DOCUMENT_BYTES:
            most = limits.DOCUMENT_BYTES // limits.MEGABYTE
            raise limits.OverLimit(f"it is over the limit of {most} MB for one document. JSON Lines has no limit.")

    @cached_property
    def text(self) -> str:
        self.check_size()
        with reading(self.path) as file:
            return _without_colour(decoded(file.read(), self.name)).rstrip("\0")

    @cached_property
    def values(self) -> list[Any]:
        """The file as JSON or as printed Python values."""
        return list(values_in(self.text))

    @property
    def objects(self) -> Iterator[Fields]:
        """The top-level objects, whether in an array or one after another."""
        return (each for value in self.values for each in objects_in(as_list(value)))

    @property
    def damage(self) -> list[Damaged]:
        return [value for value in self.values if type(value) is Damaged]

    @cached_property
    def holds_values(self) -> bool:
        """False for a text that only quotes a value or two."""
        if not opens_with_values(self.opening):
            return False
        try:
            captions = [len(value.text) for value in self.values if type(value) is Caption]
        except limits.OverLimit as error:
            self.over_limit = error  # it may be a chat with a line of brackets in it
            return False
        return 4 * sum(captions) < len(self.text)


def _without_colour(text: str) -> str:
    if "\x1b" in text:
        return COLOUR.sub("", text)
    return _PASTED_COLOUR.sub("", text) if "[0m (to " in text or " Message [0m=" in text else text


class LineReader(Struct, frozen=True):
    """For a format that also comes as JSON Lines, which is read a page at a time."""

    recognises: Callable[[list[Fields]], bool]  # given the first records and the last
    read: Callable[[Fields], Iterable[Entry]]  # raises ValueError for a record that is not its own
    pages_are_independent: Callable[[list[Fields]], bool]  # whether each page of such lines can be read by itself


class Importer(Struct, frozen=True):
    name: str  # for --format
    recognises: Callable[[Sample], bool]
    read: Callable[[Sample], Iterable[Entry]]
    lines: LineReader | None = None
    records_sight: bool = False  # whether the format says who could see each message
    is_a_channel: bool = False
    matches: Callable[[Fields], bool] | None = None  # recognises one line of a JSON Lines file that is read whole
    generic: bool = False  # it accepts files of unknown origin, so its result is checked
    is_added: bool = False  # by another package; it is tried before ours
    in_folder: Callable[[Path], Transcripts | None] | None = None  # None for a folder that is not of this format


def skipped_notice(objects: Iterable[Fields], matches: Callable[[Fields], bool]) -> list[Notice]:
    others = sum(not matches(each) for each in objects)
    return [Notice(f"{others:,} of its records could not be read as this format, and were left out.")] if others else []


def json_importer(
    name: str, matches: Callable[[Fields], bool], read: Callable[[Sample], Iterable[Entry]], mixed: bool = False
) -> Importer:
    """An importer for JSON in which an early object `matches`. Unless `mixed`, other objects get a notice."""

    def recognises(sample: Sample) -> bool:
        return sample.holds_values and any(map(matches, islice(sample.objects, PROBED_ITEMS)))

    def read_all(sample: Sample) -> Iterator[Entry]:
        for part in sample.parts:
            yield from part.damage
            yield from () if mixed else skipped_notice(part.objects, matches)
        yield from read(sample)

    return Importer(name, recognises, read_all, matches=matches)


def combine_importers(name: str, *forms: Importer) -> Importer:
    """One format that is saved in several forms. The last is tried on a file that none recognises."""

    def read(sample: Sample) -> Iterable[Entry]:
        return next((form for form in forms if form.recognises(sample)), forms[-1]).read(sample)

    matches = [form.matches for form in forms if form.matches]
    return Importer(
        name,
        lambda sample: any(form.recognises(sample) for form in forms),
        read,
        next((form.lines for form in forms if form.lines), None),
        matches=lambda record: any(mark(record) for mark in matches),
    )


def read_side_file(path: Path) -> list[Fields]:
    """The objects in a file that goes with a transcript. There are none if it is missing or cannot be read."""
    try:
        return list(Sample(path, str(path)).objects) if path.is_file() else []
    except BadInput:
        return []
