"""Export to our own format, which keeps everything."""

from collections.abc import Iterator

from jamroom.engine.log.log import Log
from jamroom.rooms.transcript.codec import encode_events, encode_header


def export(log: Log) -> Iterator[tuple[int, str]]:
    yield 0, encode_header(log.header).decode()
    for number, tick in enumerate(log.pages.first_ticks):
        yield tick, encode_events(log.pages.page(number)).decode()
