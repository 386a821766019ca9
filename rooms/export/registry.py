"""Writes a log in the format that the ending of the file's name asks for."""

from collections.abc import Callable, Iterator
from pathlib import Path

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.registry import Registry
from jamroom.engine.log.log import Log
from jamroom.rooms.export.redaction import without_keys
from jamroom.rooms.io.escaping import escaped
from jamroom.rooms.io.outputs import replacing
from jamroom.rooms.transcript.codec import encode_events, encode_header

# Yields the text in pieces, each with the tick that it has reached.
Exporter = Callable[[Log], Iterator[tuple[int, str]]]

EXPORTERS: Registry[Exporter] = Registry(
    "ending",
    "jamroom.rooms.export",
    {
        ".html": "page:export",
        ".md": "markdown:export",
        ".csv": "table:export",
        ".svg": "plot:export",
        ".jsonl": "registry:export_transcript",
    },
)
_OTHER_SPELLINGS = {".htm": ".html", ".markdown": ".md", ".ndjson": ".jsonl"}


def export_transcript(log: Log) -> Iterator[tuple[int, str]]:
    yield 0, encode_header(log.header).decode()
    for number, tick in enumerate(log.pages.first_ticks):
        yield tick, encode_events(log.pages.page(number)).decode()


def exporter_for(path: Path) -> Exporter:
    ending = path.suffix.lower()
    ending = _OTHER_SPELLINGS.get(ending, ending)
    if ending not in EXPORTERS:
        raise BadInput(f"the format is chosen by the ending, so use one of {', '.join(EXPORTERS)}.", file=path)
    return EXPORTERS[ending]


def export(log: Log, path: Path, force: bool = False, report: Callable[[float], None] = lambda done: None) -> None:
    exporter = exporter_for(path)
    with replacing(path, force, private=log.header.has_prompts) as file:
        for tick, piece in exporter(without_keys(log)):
            file.write(escaped(piece.encode()))
            report(tick / max(1, log.ticks))
