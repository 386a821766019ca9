"""The SQLite ledger of a protoss crew. Its channels become desks."""

from collections.abc import Iterator

from jamroom.engine.core.events import GENERAL, Kind
from jamroom.rooms.importers.database import has_table, rows_of
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import HUMANS, SYSTEM, UNNAMED, Caption, Entry, Record, SourceStop
from jamroom.rooms.importers.times import time_of

_COLUMNS = ("channel", "parent", "sender", "content", "timestamp")


def _read(sample: Sample) -> Iterator[Entry]:
    desks = set()
    for channel, parent, sender, content, stamp in rows_of(sample, "ledger", _COLUMNS, "ledger.timestamp, rowid"):
        desk, author = (channel or "").lstrip("#") or GENERAL, sender or UNNAMED
        if parent and desk not in desks:
            yield Caption(f"#{desk} branches from {parent}")
        desks.add(desk)
        kind: Kind = "note" if author == SYSTEM else "message"
        yield Record(author, content or "", kind, author in HUMANS, desk, time=time_of(stamp))
    if has_table(sample, "runs", "outcome"):
        for (outcome,) in list(rows_of(sample, "runs", ("outcome",), "rowid"))[-1:]:
            yield from [SourceStop.from_text(outcome)] if outcome else []


# It takes any database that no other importer has, so that the refusal names the table that is missing.
IMPORTER = Importer("protoss", lambda sample: sample.is_database, _read)
