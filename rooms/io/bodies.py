"""Reading an HTTP body, as it passes through the proxy or as a cassette kept it."""

import zlib
from collections.abc import Callable
from typing import Any

from jamroom.engine.core.limits import OverLimit
from jamroom.engine.llm.api import Api
from jamroom.engine.llm.stream import ReplyStream
from jamroom.engine.text.wording import well_formed
from jamroom.rooms.io.jsontext import parse_json

MOST_BYTES = 32 * 1024 * 1024  # a larger body passes unread
ENCODINGS = ("gzip", "deflate", "identity")


class BodyReader:
    """With `streamed_by`, the body is that API's stream of events. If it cannot be read, `unread` says why."""

    def __init__(self, encoding: str, streamed_by: Api | None = None) -> None:
        encoding = encoding.lower() or "identity"
        self.unread = "" if encoding in ENCODINGS else f"it is compressed with {encoding}"
        self.stream = ReplyStream(streamed_by, _parsed) if streamed_by else None
        self._inflater = None if encoding == "identity" else zlib.decompressobj(zlib.MAX_WBITS | 32)
        self._size = 0
        self._chunks: list[bytes] = []

    def feed(self, chunk: bytes) -> None:
        if self.unread:
            return
        try:
            chunk = self._inflater.decompress(chunk, MOST_BYTES + 1 - self._size) if self._inflater else chunk
        except zlib.error:
            self.unread = "its compression is damaged"
            return
        self._size += len(chunk)
        if self._size > MOST_BYTES:
            self.unread = f"it is over {MOST_BYTES // 1024**2} MB"
        elif self.stream:
            self.stream.feed(chunk)
        else:
            self._chunks.append(chunk)

    def value(self, parse: Callable[[bytes], Any] = parse_json) -> Any:
        """What has been read, once no more will come."""
        if self.unread:
            return None
        if self.stream:
            self.stream.close()
            return self.stream.response()
        return _parsed(b"".join(self._chunks), parse)


def _parsed(data: bytes, parse: Callable[[bytes], Any] = parse_json) -> Any:
    """JSON, or else its text."""
    try:
        return parse(data if data.isascii() else data.decode(errors="replace").encode())
    except (ValueError, OverLimit):
        return well_formed(data.decode(errors="replace"))
