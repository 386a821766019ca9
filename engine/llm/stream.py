"""Reading a reply that arrives as server-sent events, or as a JSON array of them."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from jamroom.engine.llm.api import END_OF_STREAM, Api, StreamEvent
from jamroom.engine.llm.content import Fields, objects_in

STREAM_CUT = "the stream was cut before the reply ended"

_LINE_END = re.compile(rb"\r\n|\n|\r")
_OTHER_FIELDS = (b"", b"event", b"id", b"retry")
_BEFORE_OBJECT = re.compile(r"[\s\[,]*+(?=\{)")


class ReplyStream:
    """Feed it bytes as they come. `parse` turns an event's data into JSON, or else into its text."""

    def __init__(self, api: Api, parse: Callable[[bytes], Any]) -> None:
        self.has_ended = False  # a client may stop reading here
        self.is_complete = False  # the server said that the reply is over, so the stream was not cut
        self._api, self._parse = api, parse
        self._events: list[StreamEvent] = []
        self._line = bytearray()
        self._data: list[bytes] = []
        self._bare = bytearray()  # JSON outside any event: Gemini's array, or an error that ends its stream
        self._after_return = False

    def feed(self, chunk: bytes) -> list[StreamEvent]:
        """Returns the events that this chunk completes."""
        known = len(self._events)
        first, *rest = _LINE_END.split(chunk.removeprefix(b"\n") if self._after_return else chunk)
        self._after_return = chunk.endswith(b"\r") if chunk else self._after_return
        self._line += first
        for following in rest:
            self._read_line(bytes(self._line).removeprefix(b"\xef\xbb\xbf"))
            self._line = bytearray(following)
        return self._events[known:]

    def close(self) -> list[StreamEvent]:
        """Returns the last events: one with no blank line after it, and any that came as bare JSON."""
        known = len(self._events)
        self.feed(b"\n\n\n")
        text, at, self._bare = self._bare.decode(errors="replace"), 0, bytearray()
        with suppress(ValueError, RecursionError):  # the rest was cut off
            while gap := _BEFORE_OBJECT.match(text, at):
                _, at = json.JSONDecoder().raw_decode(text, gap.end())
                self._add(self._parse(text[gap.end() : at].encode()))
        return self._events[known:]

    def response(self) -> Fields:
        return self._api.assembled(objects_in(self._events))

    def _read_line(self, line: bytes) -> None:
        field, _, value = line.partition(b":")
        if field == b"error":  # from an older llama.cpp
            self._add({"error": self._parse(value.strip())})
        elif field == b"data":
            self._data.append(value.strip())
            # Some servers put no blank line between events, so a line that is a whole event is not kept waiting.
            if len(self._data) == 1 and self._add(self._parse(self._data[0])):
                self._data = []
        elif not line and self._data:
            self._add(self._parse(b"\n".join(self._data)))
            self._data = []
        elif field not in _OTHER_FIELDS:
            self._bare += line

    def _add(self, event: Any) -> bool:
        if type(event) is not dict and event != END_OF_STREAM:
            return False
        if not self.has_ended:
            self._events.append(event)
            self.has_ended = self._api.ends(event)
            self.is_complete = self.is_complete or self._api.finishes(event)
        return True
