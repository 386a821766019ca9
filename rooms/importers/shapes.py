"""Finding a framework's messages wherever they lie in a value: bare, listed, or under wrapper keys."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from jamroom.engine.text.content import Fields, as_json, name_of
from jamroom.rooms.importers.importer import PROBED_ITEMS, Importer, LineReader, Sample
from jamroom.rooms.importers.records import UNNAMED, Aside, Chat, Damaged, Ended, Entry, Record

_TITLE_KEYS = ("title", "id", "conversation_id", "session_id", "thread_id", "run_id", "task_id")
LIST_KEYS = ("messages", "history", "chat_history", "trajectory", "conversation", "conversations")


class Found(NamedTuple):
    """The entries of a lone message, or of a list of messages."""

    entries: Sequence[Entry]
    key: str | None = None  # what the list lies under; None for a lone message
    title: str = ""  # what the object that holds the list calls itself


class Shape(Struct, frozen=True):
    """How one framework writes a message as an object."""

    marks: Callable[[Fields], bool]  # whether an object is unmistakably one of its messages
    read: Callable[[Fields], Sequence[Entry] | None]  # None for an object that is no message
    unwrap: Callable[[Any], Any] = lambda value: value  # of a value that is no message, the part to look in
    snapshots: bool = False  # whether a list may repeat messages that the file has already given

    def importer(self, name: str, records_sight: bool = False) -> Importer:
        lines = LineReader(self._holds, self._read_line, self._stand_alone)
        return Importer(name, self._recognises, self._read_document, lines, records_sight)

    def _holds(self, value: Any) -> bool:
        if type(value) is dict:
            return self.marks(value) or ("role" not in value and any(map(self._holds, value.values())))
        return type(value) is list and any(map(self._holds, value[:PROBED_ITEMS]))

    def _recognises(self, sample: Sample) -> bool:
        return sample.holds_values and any(map(self._holds, sample.values))

    def _stand_alone(self, records: list[Fields]) -> bool:
        """Not if a line may repeat earlier ones, nor if there is only one line, which is a whole document."""
        has_lists = any(self.read(record) is None and self._holds(record) for record in records)
        return not (has_lists and (self.snapshots or len(records) == 1))

    def _read_line(self, record: Fields) -> Sequence[Entry]:
        entries = self.read(record)
        if entries is None and not (entries := list(_as_chats(self._finds(record)))):
            raise ValueError("it holds no message")
        return entries

    def _read_document(self, sample: Sample) -> Iterator[Entry]:
        finds = [found for value in sample.values for found in self._finds(value)]
        return once(finds) if self.snapshots else _as_chats(_without_copies(finds))

    def _finds(self, value: Any, key: str = "") -> Iterator[Found]:
        if type(value) in (Aside, Damaged, Ended):
            yield Found([value])
        elif type(value) is dict and (entries := self.read(value)) is not None:
            yield Found(entries)
        elif type(inner := self.unwrap(value)) is list:
            yield from self._finds_in_list(inner, key)
        elif type(inner) is dict:
            title = next(filter(None, (name_of(inner.get(key)) for key in _TITLE_KEYS)), "")
            for name, item in inner.items():
                yield from (found._replace(title=found.title or title) for found in self._finds(item, name))
            if type(stop := inner.get("stop_reason")) is str and stop and self._holds(inner):
                yield Found([Ended.saying(stop)])

    def _finds_in_list(self, items: list[Any], key: str) -> Iterator[Found]:
        read = [self.read(item) if type(item) is dict else None for item in items]
        if all(entries is None for entries in read):
            for item in items:
                yield from self._finds(item, key)
            return
        listed: list[Entry] = []
        for item, entries in zip(items, read, strict=True):
            if entries is not None:
                listed += entries
            elif self._holds(item):
                listed += _entries(self._finds(item))
            else:
                listed.append(Record(UNNAMED, as_json(item), "note", raw=True))
        yield Found(listed, key)


def _entries(finds: Iterable[Found]) -> Iterator[Entry]:
    return (entry for found in finds for entry in found.entries)


def _as_chats(finds: Iterable[Found]) -> Iterator[Entry]:
    for entries, key, title in finds:
        if key is not None and any(type(entry) is Record for entry in entries):
            yield Chat(title if key in ("", *LIST_KEYS) else key)
        yield from entries


def _without_copies(finds: list[Found]) -> list[Found]:
    """A chat saved as {agent: its messages} is there once for each agent. The longest stands for them all."""
    keys = [found.key for found in finds]
    if len(keys) < 2 or not all(keys) or len(set(keys)) < len(keys):
        return finds
    texts = [[entry.text for entry in found.entries if type(entry) is Record] for found in finds]
    longest = max(texts, key=len)
    copies = all(len(own) > 2 and own == longest[: len(own)] for own in texts)
    return [finds[texts.index(longest)]] if copies else finds


def once(finds: Iterable[Found]) -> Iterator[Entry]:
    """Streams end with a result that lists their messages again, and each snapshot of a state repeats the last."""
    seen: set[tuple[str, str]] = set()
    streamed: list[Record] = []
    nested: dict[str, str] = {}  # the id of each text that may be given again under another
    opening: Record | None = None
    for entries, key, title in finds:
        records = [entry for entry in entries if type(entry) is Record]
        if key is not None and _opens_another(records, opening, seen):
            yield Chat(title)
            seen, streamed, opening = set(), [], None
        opening = opening or next((record for record in records if record.person), None)
        if key is None:
            streamed += records
        else:
            before, streamed = streamed[-len(records) :], []
            if records and records == before:  # older versions give their messages no ids
                continue
        for entry in entries:
            if type(entry) is Record and entry.key:
                if (entry.key, entry.text) in seen:
                    continue
                seen.add((entry.key, entry.text))
            if type(entry) is Record and _is_given_again(entry, nested):
                del nested[entry.text]
                continue
            if type(entry) is Record and entry.nested:
                nested[entry.text] = entry.key
            yield entry


def _is_given_again(record: Record, nested: dict[str, str]) -> bool:
    """By the parent graph, or with the id that it did not have at first."""
    return record.text in nested and (not record.nested or bool(record.key and not nested[record.text]))


def _opens_another(records: list[Record], opening: Record | None, seen: set[tuple[str, str]]) -> bool:
    """A list that starts with a task of its own, and has an answer to it, is no snapshot of the chat so far."""
    if opening is None or len(records) < 2 or not records[0].person or records[0] == opening:
        return False
    return not any((record.key, record.text) in seen for record in records) and not records[-1].person
