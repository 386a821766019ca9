"""Reading a table of an SQLite file without changing the file or its folder."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.importers.importer import Sample

_WRITE_AHEAD = b"\2\2"  # the format versions, at byte 18 of the file


def columns_of(sample: Sample, table: str) -> set[str]:
    """Empty if there is no such table. A view does not count, since reading one runs an untrusted query."""
    query = (
        "SELECT c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table' AND t.name = ?"
    )
    return {name.lower() for (name,) in _rows(sample, query, table)}


def has_table(sample: Sample, table: str, *columns: str) -> bool:
    return sample.is_database and columns_of(sample, table) >= set(columns)


def rows_of(
    sample: Sample, table: str, columns: Sequence[str], order: str, binary: str = ""
) -> Iterator[tuple[Any, ...]]:
    """Each cell is text or None, but in the column `binary` it is bytes."""
    present = columns_of(sample, table)
    if not present:
        raise BadInput(f'the database has no table "{table}".')
    if missing := [column for column in columns if column not in present]:
        raise BadInput(f'its table "{table}" has no column "{missing[0]}".')
    texts = ", ".join(f"CAST({column} AS {'BLOB' if column == binary else 'TEXT'})" for column in columns)
    return _rows(sample, f"SELECT {texts} FROM {table} ORDER BY {order}")


def _rows(sample: Sample, query: str, *parameters: str) -> Iterator[tuple[Any, ...]]:
    import sqlite3  # slow to import, and few transcripts need it

    path = sample.path.resolve()
    # Even a reader makes side files for a write-ahead database, unless it is told that nobody is writing.
    is_idle = sample.head[18:20] == _WRITE_AHEAD and not Path(f"{path}-wal").exists()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={is_idle:d}", uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            yield from database.execute(query, parameters)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise BadInput(f"it cannot be read as an SQLite database: {error}.") from None
