"""Parsing only the new part of a request, since most of it repeats the history of an earlier one.

The entries that are not parsed again are the same objects as before, so later steps know them at once.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

import msgspec

MOST_HISTORIES = 8  # for agents that take turns
UNSETTLED = 3  # programs still change their last few entries, as when they move a cache marker
REACH = 128 * 1024  # bytes from the end of a body, in which a history that has moved is looked for

_COMMA = re.compile(rb"\s*,\s*")
_MARK = b'"jamroom: the entries that are known"'


class _Stretch(NamedTuple):
    """Entries that follow one another in a body."""

    data: bytes
    starts: list[int]
    end: int
    entries: list[Any]

    def text_from(self, start: int) -> memoryview:
        return memoryview(self.data)[start : self.end]


class RequestParser:
    """Gives the same as `parse_whole`, for bodies whose history is under the keys of `path`."""

    def __init__(self, path: Sequence[str], parse_whole: Callable[[bytes], Any]) -> None:
        self._path, self._parse_whole = path, parse_whole
        shape: Any = list[msgspec.Raw]
        for key in reversed(path):
            shape = msgspec.defstruct("Body", [("inner", shape)], rename={"inner": key})
        self._split = msgspec.json.Decoder(shape).decode
        self._histories: tuple[_Stretch, ...] = ()

    def parse(self, data: bytes) -> Any:
        """A mark stands in for the known entries. Where it turns up proves that they are in this history."""
        if known := self._known_in(data):
            short = data[: known.starts[0]] + _MARK + data[known.end :]
            if short.count(_MARK) == 1 and _MARK in (texts := self._entry_texts(short)):
                body, at = self._parse_whole(short), texts.index(_MARK)
                entries = reduce(getitem, self._path, body)
                entries[at : at + 1] = known.entries
                self._remember(short, texts, known._replace(entries=entries))
                return body
        body = self._parse_whole(data)
        if texts := self._entry_texts(data):
            self._remember(data, texts, _Stretch(data, [], 0, reduce(getitem, self._path, body)))
        return body

    def _known_in(self, data: bytes) -> _Stretch | None:
        """A history stays in place while it grows. It moves if it is trimmed, or if what comes before it changes."""
        for old in self._histories:
            if data.startswith(old.text_from(old.starts[0]), old.starts[0]):
                return old._replace(data=data)
        for old in self._histories:
            if (last := data.rfind(old.text_from(old.starts[-1]), -REACH)) >= 0:
                return _moved(old, data, last - old.starts[-1])
        return None

    def _entry_texts(self, data: bytes) -> list[bytes]:
        """Empty unless it is strict JSON with a list for its history."""
        try:
            return list(map(bytes, reduce(lambda outer, _: outer.inner, self._path, self._split(data))))
        except (ValueError, RecursionError):
            return []

    def _remember(self, short: bytes, texts: list[bytes], known: _Stretch) -> None:
        """`texts` are the entries of `short`. `known` has the places of those behind the mark, and all the entries."""
        starts: list[int] = []
        end = hidden = 0
        for text in texts[: max(len(texts) - UNSETTLED, texts.index(_MARK) + 1 if known.starts else 0)]:
            comma = _COMMA.match(short, end)
            start = short.find(text) if not starts else comma.end() if comma else -1
            if start < 0 or not short.startswith(text, start):
                return
            end = start + len(text)
            if known.starts and text == _MARK:
                starts += known.starts
                hidden = len(known.data) - len(short)
            else:
                starts.append(start + hidden)
        if starts:
            settled = _Stretch(known.data, starts, end + hidden, known.entries[: len(starts)])
            self._histories = settled, *self._histories[: MOST_HISTORIES - 1]


def _moved(old: _Stretch, data: bytes, shift: int) -> _Stretch:
    """As many of its last entries as `data` has, that much further on."""

    def is_there(start: int) -> bool:
        return start + shift >= 0 and data.startswith(old.text_from(start), start + shift)

    first = bisect_left(old.starts, True, key=is_there)
    return _Stretch(data, [start + shift for start in old.starts[first:]], old.end + shift, old.entries[first:])
