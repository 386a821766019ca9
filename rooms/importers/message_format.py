"""Finds a framework's messages anywhere in a JSON value: alone, in lists, or under wrapper keys."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from jamroom.engine.llm.content import Fields, as_json, name_of
from jamroom.rooms.importers.importer import PROBED_ITEMS, Importer, LineReader, Sample
from jamroom.rooms.importers.records import UNNAMED, Caption, ChatStart, Damaged, Entry, Record, SourceStop
from jamroom.rooms.importers.snapshots import MessageList, deduplicate

_TITLE_KEYS = ("title", "id", "conversation_id", "session_id", "thread_id", "run_id", "task_id")
LIST_KEYS = ("messages", "history", "chat_history", "trajectory", "conversation", "conversations")


class MessageFormat(Struct, frozen=True):
    """How one framework writes a message as an object."""

    matches: Callable[[Fields], bool]  # whether an object is unmistakably one of its messages
    read: Callable[[Fields], Sequence[Entry] | None]  # None for an object that is no message
    unwrap: Callable[[Any], Any] = lambda value: value  # the part of a wrapper to search
    snapshots: bool = False  # whether a list may repeat messages that the file has already given

    def importer(self, name: str, records_sight: bool = False) -> Importer:
        lines = LineReader(self._contains_message, self._read_line, self._pages_are_independent)
        return Importer(name, self._recognises, self._read_document, lines, records_sight)

    def _contains_message(self, value: Any) -> bool:
        if type(value) is dict:
            return self.matches(value) or ("role" not in value and any(map(self._contains_message, value.values())))
        return type(value) is list and any(map(self._contains_message, value[:PROBED_ITEMS]))

    def _recognises(self, sample: Sample) -> bool:
        return sample.holds_values and any(map(self._contains_message, sample.values))

    def _pages_are_independent(self, records: list[Fields]) -> bool:
        """Not if lines may repeat earlier ones or belong to different chats, nor if one line is a whole document."""
        has_lists = any(self.read(record) is None and self._contains_message(record) for record in records)
        threads = {entry.thread for record in records for entry in self.read(record) or () if type(entry) is Record}
        return len(threads) < 2 and not (has_lists and (self.snapshots or len(records) == 1))

    def _read_line(self, record: Fields) -> Sequence[Entry]:
        entries = self.read(record)
        if entries is None and not (entries := list(_as_chats(self._search(record)))):
            raise ValueError("it holds no message")
        return entries

    def _read_document(self, sample: Sample) -> Iterator[Entry]:
        lists = [found for value in sample.values for found in self._search(value)]
        return deduplicate(lists) if self.snapshots else _as_chats(_without_copies(lists))

    def _search(self, value: Any, key: str = "") -> Iterator[MessageList]:
        if type(value) in (Caption, Damaged, SourceStop):
            yield MessageList([value])
        elif type(value) is dict and (entries := self.read(value)) is not None:
            yield MessageList(entries)
        elif type(inner := self.unwrap(value)) is list:
            yield from self._search_list(inner, key)
        elif type(inner) is dict:
            title = next(filter(None, (name_of(inner.get(key)) for key in _TITLE_KEYS)), "")
            for name, item in inner.items():
                yield from (found._replace(title=found.title or title) for found in self._search(item, name))
            if type(stop := inner.get("stop_reason")) is str and stop and self._contains_message(inner):
                yield MessageList([SourceStop.from_text(stop)])

    def _search_list(self, items: list[Any], key: str) -> Iterator[MessageList]:
        read = [self.read(item) if type(item) is dict else None for item in items]
        if all(entries is None for entries in read):
            for item in items:
                yield from self._search(item, key)
            return
        listed: list[Entry] = []
        for item, entries in zip(items, read, strict=True):
            if entries is not None:
                listed += entries
            elif self._contains_message(item):
                listed += _entries(self._search(item))
            else:
                listed.append(Record(UNNAMED, as_json(item), "note", raw=True))
        yield MessageList(listed, key)


def _entries(lists: Iterable[MessageList]) -> Iterator[Entry]:
    return (entry for found in lists for entry in found.entries)


def _as_chats(lists: Iterable[MessageList]) -> Iterator[Entry]:
    for entries, key, title in lists:
        if key is not None and any(type(entry) is Record for entry in entries):
            yield ChatStart(title if key in ("", *LIST_KEYS) else key)
        yield from entries


def _without_copies(lists: list[MessageList]) -> list[MessageList]:
    """A chat saved as {agent: its messages} has a copy for each agent. Keep the longest."""
    keys = [found.key for found in lists]
    if len(keys) < 2 or not all(keys) or len(set(keys)) < len(keys):
        return lists
    texts = [[entry.text for entry in found.entries if type(entry) is Record] for found in lists]
    longest = max(texts, key=len)
    copies = all(len(own) > 2 and own == longest[: len(own)] for own in texts)
    return [lists[texts.index(longest)]] if copies else lists
