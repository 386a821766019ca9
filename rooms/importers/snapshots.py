"""Drops repeated messages from a stream in which states and results list earlier messages again."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from jamroom.rooms.importers.records import ChatStart, Entry, Record

MessageKey = tuple[str, str, int]  # a message's id and text, and how many times its list has had it before


class MessageList(NamedTuple):
    """The entries of a lone message, or of a list of messages."""

    entries: Sequence[Entry]
    key: str | None = None  # the key that holds the list; None for a lone message
    title: str = ""  # the title or id of the object that holds the list


def deduplicate(lists: Iterable[MessageList]) -> Iterator[Entry]:
    chat = _Chat()
    for found in lists:
        records = [entry for entry in found.entries if type(entry) is Record]
        if found.key is not None and chat.is_over(records, found.key):
            yield from chat.entries()
            yield ChatStart(found.title)
            chat = _Chat()
        chat.add(found, records)
    yield from chat.entries()


class _Chat:
    def __init__(self) -> None:
        self._places: list[list[Entry]] = []
        self._seen: dict[MessageKey, int] = {}  # the place of each
        self._streamed: list[Record] = []  # since the last list
        self._nested: dict[str, str] = {}  # text to id, for messages that may come again with another id
        self._nested_from: int | None = None  # where the messages of the subgraph that is running begin
        self._opening: Record | None = None
        self._has_states = False  # some lists hold the whole chat so far

    def entries(self) -> Iterator[Entry]:
        return (entry for place in self._places for entry in place)

    def is_over(self, records: list[Record], key: str) -> bool:
        """Whether this list starts another chat: it opens with a new task and repeats no earlier message."""
        if not (self._opening and records and records[0].person) or records[0] == self._opening:
            return False
        is_whole = (self._has_states and key == "messages") or not records[-1].person
        return is_whole and not any((record.key, record.text, 0) in self._seen for record in records)

    def add(self, found: MessageList, records: list[Record]) -> None:
        self._has_states |= found.key == "messages" and len(records) > 1 and records[0] == self._opening
        self._opening = self._opening or next((record for record in records if record.person), None)
        if found.key is None:
            self._streamed += records
        else:
            before, self._streamed = self._streamed[-len(records) :], []
            if records and records == before:  # older versions give their messages no ids
                return
        times: Counter[tuple[str, str]] = Counter()
        asked: list[Entry] = []  # a person's words, which a subgraph may have answered before its parent listed them
        for entry in found.entries:
            if type(entry) is not Record:
                self._places.append([*asked, entry])
                asked = []
                continue
            mark = entry.key, entry.text, times[entry.key, entry.text]
            times[entry.key, entry.text] += 1
            if entry.key and mark in self._seen:
                asked = self._insert_before_subgraph(self._seen[mark], asked)
                if not entry.nested:
                    self._nested.pop(entry.text, None)
                continue
            self._seen[mark] = len(self._places)
            if self._is_repeat(entry):
                asked = self._insert_before_subgraph(len(self._places) - 1, asked)
            elif entry.person:
                asked.append(entry)
            else:
                if entry.nested and self._nested_from is None:
                    self._nested_from = len(self._places)
                self._places.append([*asked, entry])
                asked = []
        self._places.append(asked)
        if any(not record.nested for record in records):
            self._nested_from = None

    def _insert_before_subgraph(self, place: int, asked: list[Entry]) -> list[Entry]:
        """Returns the entries that could not be inserted."""
        if self._nested_from is None or place < self._nested_from:
            return asked
        self._places[self._nested_from][:0] = asked
        return []

    def _is_repeat(self, record: Record) -> bool:
        """A parent graph repeats its subgraph's messages, and a later state repeats a message with a new id."""
        known = self._nested.pop(record.text, None)
        is_again = known is not None and (not record.nested or bool(record.key) != bool(known))
        if record.nested and not (is_again and record.key):
            self._nested[record.text] = record.key
        return is_again
