"""CSV with a column for the speaker and one for the text, as a program or a spreadsheet saves it."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput
from jamroom.engine.llm.content import Fields
from jamroom.rooms.importers.console import stray_output
from jamroom.rooms.importers.formats.messages import TEXT_KEYS, is_message, read_message
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import Damaged, Entry, Record

DELIMITERS = ",;\t|"
TITLE_LINES = 10
LONGEST_HEADER = 10_000

_DESK_KEYS = ("desk", "channel")


class Table(Struct, frozen=True):
    columns: list[str]
    delimiter: str
    header_line: int  # counted from 0

    @classmethod
    def find_header(cls, opening: str) -> Self | None:
        """The table whose header is among the first lines."""
        for number, line in enumerate(re.split("[\r\n]", opening, maxsplit=TITLE_LINES)[:TITLE_LINES]):
            for delimiter in DELIMITERS if len(line) < LONGEST_HEADER else ():
                columns = _column_names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
                if is_message(dict.fromkeys(columns)):
                    return cls(columns, delimiter, number)
        return None

    def entries(self, text: str, read: Callable[[Fields], Sequence[Entry] | None]) -> Iterator[Entry]:
        lines = [f"{line}\n" for line in text.replace("\r", "\n").split("\n")]
        yield from stray_output("".join(line for line in lines[: self.header_line] if not line.startswith("sep=")))
        last = len(self.columns) - 1
        for number, cells in self._rows(lines):
            if cells is None:
                yield Damaged(number, "a quote is not closed")
            elif any(map(str.strip, cells)) and _column_names(cells[: last + 1]) != self.columns:
                if any(cells[last + 1 :]) and self.columns[last] in TEXT_KEYS:  # typed by hand, without quotes
                    cells[last] = self.delimiter.join(cells[last:])
                row = dict(zip(self.columns, cells, strict=False))
                yield from read(row) or [Damaged(number, f"it has {len(cells)} of the {last + 1} columns")]

    def _rows(self, lines: list[str]) -> Iterator[tuple[int, list[str] | None]]:
        """Each row with its line number. A broken row costs only its own line."""
        csv.field_size_limit(limits.DOCUMENT_BYTES)
        spaced = f"{self.delimiter} " in lines[min(self.header_line, len(lines) - 1)]
        at = self.header_line + 1
        while (start := at) < len(lines):
            rest = map(lines.__getitem__, range(start, len(lines)))
            reader = csv.reader(rest, delimiter=self.delimiter, skipinitialspace=spaced, strict=True)
            try:
                for cells in reader:
                    yield at + 1, cells
                    at = start + reader.line_num
            except csv.Error:
                line = lines[at].rstrip("\n")
                yield at + 1, None if line.count('"') % 2 else line.split(self.delimiter)
                at += 1


def _column_names(cells: list[str]) -> list[str]:
    return [re.sub(r"[ -]", "_", cell[:40].strip().lower()) for cell in cells]


def _read_row(row: Fields) -> Sequence[Entry] | None:
    entries = read_message(row)
    desk = next(filter(None, (row.get(key, "").strip().lstrip("#") for key in _DESK_KEYS)), "")
    return [replace(each, desk=desk) if desk and type(each) is Record else each for each in entries or ()]


def _read(sample: Sample) -> Iterator[Entry]:
    if not (table := Table.find_header(sample.opening)):
        raise BadInput("it has no header row that names a speaker column and a text column, such as speaker,text.")
    return table.entries(sample.text, _read_row)


def _recognises(sample: Sample) -> bool:
    return not sample.opening.lstrip().startswith(("{", "[")) and bool(Table.find_header(sample.opening))


IMPORTER = Importer("csv", _recognises, _read)
