"""The bodies and the spans of a log's calls, put together again from the pieces that they were saved as."""

from collections.abc import Callable, Container, Sequence
from zlib import crc32

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import CallBodies, Piece
from jamroom.engine.core.lineage import SavedSpan
from jamroom.engine.llm.packing import check_of, unpack

CACHED_CALLS = 64
MOST_SPANS = 2_000_000

Texts = tuple[str, str]  # a request and its response, as JSON


class Bodies:
    """A call is known by its place in `saved`, which may grow. `text_of` gives a message's text by its number."""

    def __init__(self, saved: Sequence[CallBodies], text_of: Callable[[int], str]) -> None:
        self._saved, self._text_of = saved, text_of
        self._cache: dict[int, Texts] = {}
        self._spans: dict[int, list[SavedSpan]] = {}
        self._openings: dict[int, tuple[int, int]] = {}  # the length and CRC of what each request opens with

    def keep(self, number: int, texts: Texts) -> None:
        self._cache[number] = texts
        if len(self._cache) > CACHED_CALLS:
            del self._cache[next(iter(self._cache))]

    def forget(self, number: int) -> None:
        self._cache.pop(number, None)

    def of(self, number: int) -> Texts:
        texts = "", ""
        for link in self._chain(number, self._cache):
            texts = self._cache.get(link) or self._unpacked(link, texts)
            self.keep(link, texts)
        return texts

    def steps_to(self, number: int) -> list[int]:
        """The calls that `of` would have to put together on its way to this one, for a caller that must not wait."""
        return self._chain(number, self._cache)

    def spans(self, number: int) -> list[SavedSpan]:
        spans: list[SavedSpan] = []
        for link in self._chain(number, self._spans):
            if link not in self._spans:
                base, built = spans, self._spans.setdefault(link, [])
                for piece in lineage.spans if (lineage := self._saved[link].lineage) else ():
                    built += [piece] if isinstance(piece, SavedSpan) else base[piece[0] : piece[1]]
                    if len(built) > MOST_SPANS:
                        del self._spans[link]
                        raise BadInput(f"a call's request has over {MOST_SPANS:,} parts, so it cannot be read.")
            spans = self._spans[link]
            if len(self._spans) > CACHED_CALLS:
                del self._spans[next(iter(self._spans))]
        return spans

    def _chain(self, number: int, cached: Container[int]) -> list[int]:
        """Each call is saved against an earlier one. These lead to it from one that is cached or stands alone."""
        chain = [number]
        while chain[-1] not in cached and 0 < self._saved[chain[-1]].back <= chain[-1]:
            chain.append(chain[-1] - self._saved[chain[-1]].back)
        return chain[::-1]

    def check(self, number: int, back: int, request: Sequence[Piece], texts: Texts) -> int:
        """The same as `check_of`, but an opening that is copied from the earlier request is not read again."""
        first = request[0] if request else ""
        copied = first[1] if type(first) is tuple and len(first) == 2 and first[0] == 0 else 0
        done, crc = self._openings.get(number - back, (0, 0)) if back else (0, 0)
        if done > copied:
            done = crc = 0
        crc = crc32(texts[0][done:copied].encode(), crc)
        self._openings[number] = copied, crc
        return check_of(texts[0][copied:], texts[1], crc)

    def _unpacked(self, number: int, base: Texts) -> Texts:
        saved = self._saved[number]
        try:
            texts = unpack(saved.request, base[0], self._text_of), unpack(saved.response, base[1], self._text_of)
            if self.check(number, saved.back, saved.request, texts) == saved.check:
                return texts
        except IndexError:
            pass
        raise BadInput("a line that this call's request is built from was damaged or edited, so it cannot be read.")
