"""Export to CSV: a row for each tick, with what was said and the gauges."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from jamroom.engine.gauges.totals import FIELDS, Harmony
from jamroom.engine.log.log import Log
from jamroom.engine.log.readings import Reading, readings
from jamroom.rooms.io.escaping import escaped
from jamroom.rooms.io.outputs import replacing

GAUGES = (*FIELDS.values(), "strain", "score")
COLUMNS = ("tick", "speaker", "desk", "kind", "text", *GAUGES, *(f"recent_{name}" for name in GAUGES), "repetition")
FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
DIGITS = 4


def export(log: Log) -> Iterator[tuple[int, str]]:
    yield 0, ",".join(COLUMNS) + "\r\n"
    for reading in readings(log, log.states(0, log.ticks)):
        row = io.StringIO()
        csv.writer(row).writerow(_cells(reading))
        yield reading.tick, row.getvalue()


def _cells(reading: Reading) -> list[object]:
    # Speech comes first on a tick; what its tools printed follows it in the same cell.
    said = ["", "", "", ""]
    if reading.messages:
        first = reading.messages[0]
        said = [first.author, first.desk, first.kind, "\n\n".join(message.text for message in reading.messages)]
    repeats = round(reading.measures["repetition"], DIGITS) if "repetition" in reading.measures else ""
    return [reading.tick, *map(_defused, said), *_figures(reading.run), *_figures(reading.recent), repeats]


def _figures(harmony: Harmony) -> list[object]:
    """Novelty needs only turns. The rest need someone to have taken a side."""
    measured = {name: harmony.turns > 0 if name == "novelty" else harmony.signal for name in GAUGES}
    return [round(getattr(harmony, name), DIGITS) if measured[name] else "" for name in GAUGES]


def _defused(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_SIGNS) or cell.startswith(("\t", "\r")) else cell


def write_csv(path: Path, force: bool, columns: Iterable[str], rows: Iterable[Mapping[str, object]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(columns))
    writer.writeheader()
    writer.writerows({key: _defused(cell) if type(cell) is str else cell for key, cell in row.items()} for row in rows)
    with replacing(path, force) as file:
        file.write(escaped(text.getvalue().encode(errors="replace")))
