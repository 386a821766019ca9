"""A JSON Lines file as pages, decoded only when they are read.

A page is first *indexed* (its offset is known, its numbering estimated) and later *parsed*
(its numbering is exact), so that the end of a huge file can be shown long before it is all read.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from jamroom.engine.core import limits
from jamroom.engine.core.events import Event, Message
from jamroom.rooms.importers.records import Damaged
from jamroom.rooms.transcript.page_decoders import DecoderState, PageDecoder
from jamroom.rooms.transcript.storage import Storage

PAGE_BYTES = 32 * 1024
CACHED_PAGES = 64
COMPARED_BYTES = 256
LONGEST_LINE = 8 * limits.MESSAGE_BYTES  # a message at the limit, with every character escaped

_ASCII_WORD = re.compile(rb"[a-z0-9]+")
_FOLDED = bytes(range(128)).lower() + b"\x80" * 128  # to lower case, with one byte for all that are not ASCII
_NOT_ASCII = b"\x80", b"\\u"


class FilePages:
    def __init__(self, storage: Storage, lines: PageDecoder[Any], offset: int = 0, line: int = 0) -> None:
        self.lines = lines
        self.damage: list[Damaged] = []
        self.at_the_end = False  # of the file, as it was when the last page was indexed
        self.first_ticks = Numbering()
        self.first_seqs = Numbering()
        self.messages = _Messages(self)
        self.decoded = lru_cache(maxsize=CACHED_PAGES)(self._decode)
        self.storage = storage
        self.hold, self.release = storage.hold, storage.release
        self._offsets = [offset]  # each page's start, then the end of the last
        self._ending = self._last_bytes()
        self._page_starts = [DecoderState(line=line)]
        self._just_parsed: dict[int, object] = {}  # so that the fold need not parse them again
        self._decoded_early: set[int] = set()  # pages decoded before the pages ahead of them were parsed

    @property
    def last_tick(self) -> int:
        return self.first_ticks.end

    @property
    def parsed_pages(self) -> int:
        return len(self._page_starts) - 1

    @property
    def intact(self) -> bool:
        """False if the last bytes that were indexed have changed since."""
        return self._last_bytes() == self._ending

    def index_next(self, growing: bool) -> bool:
        """Add a page, if the file holds another. While it is `growing`, a line must have its newline."""
        page = self.storage.read(self._offsets[-1], PAGE_BYTES)
        self.at_the_end = len(page) < PAGE_BYTES
        if page and not page.endswith(b"\n"):
            rest = self.storage.read_line(self._offsets[-1] + len(page), LONGEST_LINE)
            if len(rest) == LONGEST_LINE:
                raise limits.OverLimit(f"a line is far over the limit of {limits.MESSAGE_BYTES >> 20} MB a message.")
            page += rest
        if growing:
            page = page[: page.rfind(b"\n") + 1]
        if not page:
            return False
        end = self.lines.estimate(page, DecoderState(self.first_seqs.end, self.last_tick))
        self.first_seqs.add_page(end.seq)
        self.first_ticks.add_page(end.tick)
        self._offsets.append(self._offsets[-1] + len(page))
        self._ending = (self._ending + page[-COMPARED_BYTES:])[-COMPARED_BYTES:]
        return True

    def parse_next(self) -> None:
        number = self.parsed_pages
        parsed, end = self.lines.parse(self._bytes(number), self._page_starts[-1], self.damage)
        self.lines.add_speakers(parsed)
        self._page_starts.append(end)
        self._just_parsed[number] = parsed
        self._just_parsed.pop(number - 2, None)
        as_estimated = [self.first_seqs.settle_next(end.seq), self.first_ticks.settle_next(end.tick)]
        if not all(as_estimated) or number in self._decoded_early:
            self._decoded_early.clear()
            self.decoded.cache_clear()

    def page(self, number: int) -> Sequence[Event]:
        return self.decoded(number)[0]

    def may_say(self, number: int, text: str) -> bool:
        """No JSON encoder escapes ASCII letters or digits, so the raw bytes can rule a page out, fifty times sooner."""
        page = self._bytes(number).lower()
        return all(word in page for word in _ASCII_WORD.findall(text.encode(errors="replace").lower()))

    def texts_that_may_say(self, phrases: Sequence[str]) -> Iterator[tuple[int, str]]:
        """Only the lines that hold a phrase's longest word are decoded, and those that are not plain ASCII."""
        words = (_ASCII_WORD.findall(phrase.encode(errors="replace").lower()) for phrase in phrases)
        clues = {*(max(each, key=len, default=b"") for each in words), *_NOT_ASCII}  # "ß" is traced as "ss"
        for number in range(self.parsed_pages):
            page = self._bytes(number)
            folded = page.translate(_FOLDED)
            if found := [clue for clue in clues if folded.rfind(clue) >= 0]:  # twice as quick as `in` for \u
                lines, folded_lines = page.split(b"\n"), folded.split(b"\n")
                chosen = {at: lines[at] for clue in found for at, line in enumerate(folded_lines) if clue in line}
                texts = None if self.damage else self.lines.texts(chosen, *self._page_starts[number : number + 2])
                yield from ((m.seq, m.text) for m in self.decoded(number)[1]) if texts is None else sorted(texts)

    def _bytes(self, number: int) -> bytes:
        return self._read(self._offsets[number], self._offsets[number + 1])

    def _last_bytes(self) -> bytes:
        return self._read(max(0, self._offsets[-1] - COMPARED_BYTES), self._offsets[-1])

    def _read(self, start: int, end: int) -> bytes:
        return self.storage.read(start, end - start)

    def _decode(self, number: int) -> tuple[list[Event], list[Message]]:
        if number < len(self._page_starts):
            start = self._page_starts[number]
        else:
            start = DecoderState(self.first_seqs[number], self.first_ticks[number])
            self._decoded_early.add(number)
        if (parsed := self._just_parsed.pop(number, None)) is None:
            parsed, _ = self.lines.parse(self._bytes(number), start, [])
        events = self.lines.events(parsed, start)
        return events, [event for event in events if type(event) is Message]


class _Messages(Sequence[Message]):
    def __init__(self, pages: FilePages) -> None:
        self._pages = pages
        self._latest = 0  # neighbours are mostly asked for together

    def __len__(self) -> int:
        return self._pages.first_seqs.end

    def __iter__(self) -> Iterator[Message]:
        for number in range(len(self._pages.first_seqs)):
            yield from self._pages.decoded(number)[1]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __getitem__(self, index: Any) -> Any:
        seq = range(len(self))[index]
        if isinstance(seq, range):
            return [self[each] for each in seq]
        messages = self._pages.decoded(self._latest)[1]
        if not (messages and messages[0].seq <= seq <= messages[-1].seq):
            self._latest = bisect_right(self._pages.first_seqs, seq) - 1
            messages = self._pages.decoded(self._latest)[1]
        if messages and 0 <= seq - messages[0].seq < len(messages):
            return messages[seq - messages[0].seq]
        # The estimate counted a line that turns out to be damaged, or the file was cut short since.
        return Message(self._pages.first_ticks[self._latest], seq, "", "(unreadable)", kind="note")


class Numbering(Sequence[int]):
    """The number at which each page starts: exact up to some page, and estimated beyond it."""

    def __init__(self) -> None:
        self._bounds = [0]  # each page's start, then the end of the last
        self._settled = 0
        self._drift = 0

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, page: Any) -> Any:
        return self._bound(range(len(self))[page])

    @property
    def end(self) -> int:
        return self._bound(len(self))

    def _bound(self, place: int) -> int:
        return self._bounds[place] + (self._drift if place > self._settled else 0)

    def add_page(self, estimated_end: int) -> None:
        self._bounds.append(estimated_end - self._drift)

    def settle_next(self, end: int) -> bool:
        """Give the first unsettled page its real end. False if the estimate was wrong."""
        self._settled += 1
        before, self._drift = self._drift, end - self._bounds[self._settled]
        self._bounds[self._settled] = end
        return before == self._drift
