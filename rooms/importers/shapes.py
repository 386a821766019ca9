"""Finding a framework's messages wherever they lie in a value: bare, listed, or under wrapper keys."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from rooms.importers.content import Fields, as_json, text_of
from rooms.importers.importer import Importer, LineReader, Sample
from rooms.importers.records import UNNAMED, Aside, Damaged, Ended, Entry, Record

PROBED_ITEMS = 50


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
        if entries is None and not (entries := [entry for found in self._finds(record) for entry in found]):
            raise ValueError("it holds no message")
        return entries

    def _read_document(self, sample: Sample) -> Iterator[Entry]:
        finds = [found for value in sample.values for found in self._finds(value)]
        if self.snapshots:
            return _once(finds)
        several = sum(type(found) is _Listed for found in finds) > 1
        return (entry for found in finds for entry in found[type(found) is _Listed and not several :])

    def _finds(self, value: Any, key: str = "") -> Iterator[Sequence[Entry]]:
        """The entries of each lone message and of each list of messages."""
        if type(value) in (Aside, Damaged):
            yield [value]
        elif type(value) is dict and (entries := self.read(value)) is not None:
            yield entries
        elif type(inner := self.unwrap(value)) is list:
            yield from self._finds_in_list(inner, key)
        elif type(inner) is dict:
            for name, item in inner.items():
                yield from self._finds(item, name)
            if type(stop := inner.get("stop_reason")) is str and stop and self._holds(inner):
                yield [Ended.saying(stop)]

    def _finds_in_list(self, items: list[Any], key: str) -> Iterator[Sequence[Entry]]:
        read = [self.read(item) if type(item) is dict else None for item in items]
        if all(entries is None for entries in read):
            for item in items:
                yield from self._finds(item, key)
            return
        found = _Listed([] if self.snapshots else [Aside(f"a new list of messages{f': {key}' * bool(key)}")])
        for item, entries in zip(items, read, strict=True):
            if entries is None and not self._holds(item):
                entries = [Record(UNNAMED, as_json(item) if type(item) is dict else text_of(item), "note")]
            if entries is None:
                yield found
                yield from self._finds(item, key)
                found = _Listed() if self.snapshots else _Listed([Aside("the list goes on")])
            else:
                found += entries
        yield found


class _Listed(list[Entry]):
    """The entries of a list of messages, as opposed to those of a lone one."""


def _once(finds: Iterable[Sequence[Entry]]) -> Iterator[Entry]:
    """Streams end with a result that lists their messages again, and each snapshot of a state repeats the last."""
    seen: set[tuple[str, str]] = set()
    streamed: list[Entry] = []
    for found in finds:
        if type(found) is _Listed:
            records = [entry for entry in found if type(entry) is Record]
            repeated = streamed[-len(records) :] == records
            streamed = []
            if repeated:
                continue
        else:
            streamed += (entry for entry in found if type(entry) is Record)
        for entry in found:
            if type(entry) is Record and entry.key:
                if (entry.key, entry.text) in seen:
                    continue
                seen.add((entry.key, entry.text))
            yield entry
