"""Between the bytes of a body and what it says, in both directions."""

import re
import zlib
from typing import Any

import msgspec

from jamroom.engine.core.limits import OverLimit
from jamroom.engine.llm.api import END_OF_STREAM, Api, StreamEvent
from jamroom.engine.llm.content import Fields, objects_in
from jamroom.engine.text.wording import well_formed
from jamroom.rooms.io.jsontext import parse_json

MOST_BYTES = 32 * 1024 * 1024  # a larger body passes unread
TOO_LARGE = f"it is over {MOST_BYTES // 1024**2} MB"
ENCODINGS = ("gzip", "deflate", "identity")
EVENT_STREAM = "text/event-stream"

_LINE_END = re.compile(rb"\r\n|\n|\r")


class Body:
    """A copy of a body, taken as it passes. If it cannot be read, `unread` says why."""

    def __init__(self, encoding: str) -> None:
        encoding = encoding.lower() or "identity"
        self.unread = "" if encoding in ENCODINGS else f"it is compressed with {encoding}"
        self._inflater = None if encoding == "identity" else zlib.decompressobj(zlib.MAX_WBITS | 32)
        self._size = 0
        self._data = bytearray()

    def feed(self, chunk: bytes) -> None:
        if self.unread:
            return
        try:
            chunk = self._inflater.decompress(chunk, MOST_BYTES + 1 - self._size) if self._inflater else chunk
        except zlib.error:
            self.unread = "its compression is damaged"
        self._size += len(chunk)
        if self._size > MOST_BYTES:
            self.unread = TOO_LARGE
        if not self.unread:
            self._take(chunk)

    def _take(self, data: bytes) -> None:
        self._data += data

    @property
    def has_ended(self) -> bool:
        """A client may stop reading here, before the body is over."""
        return False

    def value(self) -> Any:
        return _parsed(bytes(self._data))


class Stream(Body):
    """Server-sent events."""

    def __init__(self, encoding: str, api: Api) -> None:
        super().__init__(encoding)
        self._api = api
        self._events: list[StreamEvent] = []
        self._lines: list[bytes] = []
        self._ended = self._after_return = False

    def _take(self, data: bytes) -> None:
        first, *rest = _LINE_END.split(data.removeprefix(b"\n") if self._after_return else data)
        self._after_return = data.endswith(b"\r")
        self._data += first
        for following in rest:
            self._take_line(bytes(self._data))
            self._data = bytearray(following)

    def _take_line(self, line: bytes) -> None:
        if line.startswith(b"data:"):
            self._lines.append(line[5:].strip())
        elif not line and self._lines:
            event, self._lines = _parsed(b"\n".join(self._lines)), []
            if type(event) is dict or event == END_OF_STREAM:
                self._events.append(event)
                self._ended = self._ended or self._api.ends(event)

    @property
    def has_ended(self) -> bool:
        return self._ended

    def value(self) -> Fields:
        self._take(b"\n\n\n")  # some servers end without a blank line
        return self._api.assembled(objects_in(self._events))


def _parsed(data: bytes) -> Any:
    """JSON, or else its text."""
    text = data.decode(errors="replace")
    try:
        return parse_json(text)
    except (ValueError, OverLimit):
        return well_formed(text)


def event_bytes(event: StreamEvent) -> bytes:
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return b"%sdata: %s\n\n" % (name.encode(), msgspec.json.encode(event))
