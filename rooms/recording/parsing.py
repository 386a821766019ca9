"""Parsing only the new part of a request, since most of it repeats the history of an earlier one."""

import re
from collections import deque
from secrets import token_hex
from typing import Any, NamedTuple

import msgspec

from jamroom.rooms.io.jsontext import parse_json

MOST_HISTORIES = 8  # for agents that take turns
UNSETTLED = 3  # programs still change their last few entries, as when they move a cache marker

_COMMA = re.compile(rb"\s*,\s*")


class _History(NamedTuple):
    opening: bytes  # a body up to the end of `entries`
    start: int  # of the first of them
    entries: list[Any]


class RequestParser:
    """For bodies whose history is under `key`. The entries that are not parsed again are the same objects as before."""

    def __init__(self, key: str) -> None:
        self._key, self._mark = key, token_hex(16)
        body = msgspec.defstruct("Body", [("entries", list[msgspec.Raw])], rename={"entries": key})
        self._split: Any = msgspec.json.Decoder(body).decode
        self._histories: deque[_History] = deque(maxlen=MOST_HISTORIES)

    def parse(self, data: bytes) -> Any:
        """The same as `parse_json`."""
        known = next((each for each in self._histories if data.startswith(each.opening)), None)
        if known:
            self._histories.remove(known)
            if body := self._parse_after(known, data):
                return body
        body = parse_json(data)
        if len(texts := self._entry_texts(data)) > UNSETTLED:
            start = data.find(texts[0])
            self._remember(data, start, start + len(texts[0]), texts[1:], body)
        return body

    def _parse_after(self, known: _History, data: bytes) -> Any:
        """A mark stands in for the known entries. Where it turns up proves that they do open this history."""
        mark = msgspec.json.encode(self._mark)
        short = data[: known.start] + mark + data[len(known.opening) :]
        texts = self._entry_texts(short)
        if not texts or bytes(texts[0]) != mark:
            return None
        body = parse_json(short)
        body[self._key][:1] = known.entries
        self._remember(data, known.start, len(known.opening), texts[1:], body)
        return body

    def _entry_texts(self, data: bytes) -> list[Any]:
        """Empty unless it is strict JSON with a list for its history."""
        try:
            return list(self._split(data).entries)
        except (ValueError, RecursionError):
            return []

    def _remember(self, data: bytes, start: int, end: int, later: list[Any], body: Any) -> None:
        """`later` has the texts of all the entries after `end`."""
        for text in later[:-UNSETTLED]:
            if not ((comma := _COMMA.match(data, end)) and data.startswith(text, comma.end())):
                return
            end = comma.end() + len(text)
        entries = body[self._key]
        self._histories.appendleft(_History(data[:end], start, entries[: len(entries) - len(later[-UNSETTLED:])]))
