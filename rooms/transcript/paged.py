"""A JSON Lines file as pages, decoded only when they are read.

A page is first *indexed* (its offset is known, its numbering estimated) and later *surveyed*
(its numbering is exact), so that the end of a huge file can be shown long before it is all read.
"""

import weakref
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, BinaryIO

from engine import limits
from engine.events import Event, Message
from rooms.importers.records import Damaged
from rooms.transcript.lines import Lines, Position

PAGE_BYTES = 48 * 1024
CACHED_PAGES = 48
LONGEST_LINE = 8 * limits.MESSAGE_BYTES  # a message at the limit, with every character escaped


class FilePages:
    def __init__(self, file: BinaryIO, lines: Lines, offset: int = 0, line: int = 0) -> None:
        self.lines = lines
        self.damage: list[Damaged] = []
        self.first_ticks: list[int] = []
        self.offsets = [offset]
        self.last_tick = 0
        self.messages = _Messages(self)
        self.first_seqs = [0]  # like `offsets`, it ends with the end of the last page
        self._file = file
        weakref.finalize(self, file.close)
        self._surveyed = [Position(line=line)]
        self.decoded = lru_cache(maxsize=CACHED_PAGES)(self._decode)

    @property
    def surveyed_pages(self) -> int:
        return len(self._surveyed) - 1

    def index_next(self, growing: bool) -> bool:
        """Add a page, if the file holds another. While it is `growing`, a line must have its newline."""
        self._file.seek(self.offsets[-1])
        page = self._file.read(PAGE_BYTES)
        if page and not page.endswith(b"\n"):
            rest = self._file.readline(LONGEST_LINE)
            if len(rest) == LONGEST_LINE:
                raise limits.OverLimit(f"a line is far over the limit of {limits.MESSAGE_BYTES >> 20} MB a message.")
            page += rest
        if growing:
            page = page[: page.rfind(b"\n") + 1]
        if not page:
            return False
        end = self.lines.estimate(page, Position(self.first_seqs[-1], self.last_tick))
        self.first_ticks.append(self.last_tick)
        self.first_seqs.append(end.seq)
        self.offsets.append(self.offsets[-1] + len(page))
        self.last_tick = end.tick
        return True

    def survey_next(self) -> None:
        number = self.surveyed_pages
        end = self.lines.survey(self._bytes(number), self._surveyed[-1], self.damage)
        self._surveyed.append(end)
        later = number + 1
        guessed_tick = self.first_ticks[later] if later < len(self.first_ticks) else self.last_tick
        if (end.seq, end.tick) != (self.first_seqs[later], guessed_tick):
            seqs, ticks = end.seq - self.first_seqs[later], end.tick - guessed_tick
            self.first_seqs[later:] = [seq + seqs for seq in self.first_seqs[later:]]
            self.first_ticks[later:] = [tick + ticks for tick in self.first_ticks[later:]]
            self.last_tick += ticks
            self.decoded.cache_clear()

    def page(self, number: int) -> Sequence[Event]:
        return self.decoded(number)[0]

    def _bytes(self, number: int) -> bytes:
        self._file.seek(self.offsets[number])
        return self._file.read(self.offsets[number + 1] - self.offsets[number])

    def _decode(self, number: int) -> tuple[list[Event], list[Message]]:
        guess = Position(self.first_seqs[number], self.first_ticks[number])
        start = self._surveyed[number] if number < len(self._surveyed) else guess
        events = self.lines.events(self._bytes(number), start)
        return events, [event for event in events if type(event) is Message]


class _Messages(Sequence[Message]):
    def __init__(self, pages: FilePages) -> None:
        self._pages = pages

    def __len__(self) -> int:
        return self._pages.first_seqs[-1]

    def __iter__(self) -> Iterator[Message]:
        for number in range(len(self._pages.first_ticks)):
            yield from self._pages.decoded(number)[1]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __getitem__(self, index: Any) -> Any:
        seq = range(len(self))[index]
        if isinstance(seq, range):
            return [self[each] for each in seq]
        number = bisect_right(self._pages.first_seqs, seq) - 1
        messages = self._pages.decoded(number)[1]
        place = seq - self._pages.first_seqs[number]
        if place < len(messages):
            return messages[place]
        # The estimate counted a line that turns out to be damaged, or the file was cut short since.
        return Message(self._pages.first_ticks[number], seq, "", "(unreadable)", kind="note")
