"""Reading a file of cases: JSON Lines, a JSON list, or CSV as a spreadsheet saves it."""

import csv
import json
from collections.abc import Iterator
from functools import lru_cache
from io import StringIO
from pathlib import Path
from typing import Any

from msgspec import Struct

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput
from jamroom.engine.text.wording import counted
from jamroom.engine.text.words import column_key
from jamroom.rooms.io.files import decoded, reading

MOST_BYTES = 64 * limits.MEGABYTE
DELIMITERS = ",;\t|"
TITLE_LINES = 10  # that may stand above a header
LONGEST_HEADER = 10_000

Row = dict[str, Any]


class Case(Struct, frozen=True):
    number: int  # counted from 0
    row: Row
    source: str  # the file and the line, for errors


def read_cases(path: Path, expected: frozenset[str]) -> tuple[Case, ...]:
    """`expected` holds the keys of the columns that the room uses. They tell a CSV's header from a title."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise BadInput("this is a spreadsheet's own format. Save it as CSV.", file=path)
    with reading(path) as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise BadInput(f"a file of cases is over the limit of {MOST_BYTES // limits.MEGABYTE} MB.", file=path)
    return _parsed(data, path, expected)


@lru_cache(maxsize=1)  # each arm of a bench asks for the same file
def _parsed(data: bytes, path: Path, expected: frozenset[str]) -> tuple[Case, ...]:
    text = decoded(data, path)
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith(("{", "[{"))
    rows = _json_rows(text, path) if is_json else _csv_rows(text, path, expected)
    if cases := tuple(Case(number, row, f"{path}, {where}") for number, (where, row) in enumerate(rows)):
        return cases
    raise BadInput("it holds no cases. Give it a row for each.", file=path)


def _json_rows(text: str, path: Path) -> Iterator[tuple[str, Row]]:
    values: list[tuple[str, object]]
    if text.lstrip().startswith("["):
        values = [(f"item {number}", value) for number, value in enumerate(_json(text, path, 1), 1)]
    else:
        lines = ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())
        values = [(f"line {number}", _json(line, path, number)) for number, line in lines]
    for where, value in values:
        if not isinstance(value, dict):
            raise BadInput('a case must be an object, such as {"question": "…"}.', file=f"{path}, {where}")
        yield where, value


def _json(text: str, path: Path, line: int) -> Any:
    try:
        value = json.loads(text, parse_constant=lambda name: None)  # pandas writes NaN for an empty cell
        json.dumps(value, ensure_ascii=False).encode()  # half a surrogate pair could not be saved in a transcript
    except json.JSONDecodeError as error:
        where = f"{path}, line {line + error.lineno - 1}, column {error.colno}"
        raise BadInput(f"not valid JSON: {error.msg.lower()}. Write one whole object a line.", file=where) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"its JSON cannot be used: {error}.", file=f"{path}, line {line}") from None
    return value


def _csv_rows(text: str, path: Path, expected: frozenset[str]) -> Iterator[tuple[str, Row]]:
    csv.field_size_limit(limits.DOCUMENT_BYTES)
    lines = StringIO(text, newline="").readlines()
    start, delimiter, columns = _header(lines, expected)
    names = [column_key(name) for name in columns if name]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise BadInput(f'two columns are called "{twice}". Rename one.', file=f"{path}, line {start + 1}")
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=len(columns) > 1, strict=True)
    where = f"line {start + 2}"
    try:
        for cells in reader:
            cells = [cell.strip() for cell in (cells if len(columns) > 1 else [delimiter.join(cells)])]
            if any(cells[len(columns) :]):
                cause = f"it has {len(cells)} cells, and the header has {counted(len(columns), 'column')}."
                raise BadInput(f"{cause} Put quotes around text that holds {delimiter!r}.", file=f"{path}, {where}")
            if any(cells) and cells != columns:  # files that were joined repeat their header
                yield where, {name: cell for name, cell in zip(columns, cells, strict=False) if name}
            where = f"line {start + 2 + reader.line_num}"
    except csv.Error:
        cause = 'a quote is not closed, or text follows it. Inside quotes, write a quote as "".'
        raise BadInput(cause, file=f"{path}, {where}") from None


def _header(lines: list[str], expected: frozenset[str]) -> tuple[int, str, list[str]]:
    """The line and delimiter that give the most expected columns. Failing that, the first line of several cells."""

    def rank(candidate: tuple[int, str, list[str]]) -> tuple[int, bool, bool, int, int]:
        number, _, cells = candidate
        found, filled = len(expected.intersection(map(column_key, cells))), sum(map(bool, cells))
        return found, not found and filled > 1, filled > 0, -number, filled

    def cells_of(line: str, delimiter: str) -> list[str]:
        line = "" if line.startswith("sep=") else line[:LONGEST_HEADER]
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]

    opening = enumerate(lines[:TITLE_LINES])
    return max(((number, each, cells_of(line, each)) for number, line in opening for each in DELIMITERS), key=rank)
