"""Reading each entry of a history once, however many requests repeat it."""

from operator import is_
from typing import Any

import msgspec

from jamroom.engine.llm.api import Api
from jamroom.engine.llm.content import Item

MOST_CACHED_BYTES = 16 * 1024 * 1024


class ReadEntry(msgspec.Struct, frozen=True, gc=False):
    items: tuple[Item, ...]
    json: str


class EntryCache:
    """An entry must not be changed once it has been read.

    A recording's requests share the objects of their entries, which are found at once. Others are found by their JSON.
    """

    def __init__(self, api: Api) -> None:
        self._api = api
        self._forget()

    def _forget(self) -> None:
        self._by_id: dict[int, tuple[Any, ReadEntry]] = {}  # holds the entry, so that no other gets its id
        self._by_json: dict[bytes, ReadEntry] = {}
        self._size = 0
        self._latest: tuple[list[Any], list[ReadEntry]] = [], []  # which the next history often extends

    def read(self, entries: list[Any]) -> list[ReadEntry]:
        if self._size > MOST_CACHED_BYTES:
            self._forget()
        latest, read = self._latest
        read = read[: len(entries)] if all(map(is_, entries, latest)) else []
        read += [seen[1] if (seen := self._by_id.get(id(each))) else self._read(each) for each in entries[len(read) :]]
        self._latest = entries.copy(), read
        return read

    def _read(self, entry: Any) -> ReadEntry:
        json = msgspec.json.encode(entry)
        if (read := self._by_json.get(json)) is None:
            items = tuple(self._api.items(entry)) if type(entry) is dict else ()
            read = self._by_json[json] = ReadEntry(items, json.decode())
        self._by_id[id(entry)] = entry, read
        self._size += len(json)
        return read
