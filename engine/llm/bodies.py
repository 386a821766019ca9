"""The bodies of a log's calls, put together again from the pieces that they were saved as."""

from collections.abc import Callable, Sequence

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import CallBodies
from jamroom.engine.llm.packing import check_of, unpack

CACHED_CALLS = 64

Texts = tuple[str, str]  # a request and its response, as JSON


class Bodies:
    """A call is known by its place in `saved`, which may grow. `text_of` gives a message's text by its number."""

    def __init__(self, saved: Sequence[CallBodies], text_of: Callable[[int], str]) -> None:
        self._saved, self._text_of = saved, text_of
        self._cache: dict[int, Texts] = {}

    def keep(self, number: int, texts: Texts) -> None:
        self._cache[number] = texts
        if len(self._cache) > CACHED_CALLS:
            del self._cache[next(iter(self._cache))]

    def of(self, number: int) -> Texts:
        """Each call is saved against an earlier one, so this goes back to one that is cached or stands alone."""
        chain, texts = [number], ("", "")
        while chain[-1] not in self._cache and 0 < self._saved[chain[-1]].back <= chain[-1]:
            chain.append(chain[-1] - self._saved[chain[-1]].back)
        for link in reversed(chain):
            texts = self._cache.get(link) or self._unpacked(self._saved[link], texts)
            self.keep(link, texts)
        return texts

    def _unpacked(self, saved: CallBodies, base: Texts) -> Texts:
        try:
            texts = unpack(saved.request, base[0], self._text_of), unpack(saved.response, base[1], self._text_of)
            if check_of("".join(texts)) == saved.check:
                return texts
        except IndexError:
            pass
        raise BadInput("a line that this call's request is built from was damaged or edited, so it cannot be read.")
