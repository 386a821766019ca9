"""The bodies of a log's calls, put together again from their pieces."""

from collections.abc import Callable, Sequence

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import CallBodies
from jamroom.engine.llm.packing import check_of, unpack

KEPT_CALLS = 64

Texts = tuple[str, str]  # a request and its response, as JSON


class Bodies:
    """`wires` may grow. A call is known by its place there."""

    def __init__(self, wires: Sequence[CallBodies], text_of: Callable[[int], str]) -> None:
        self._wires, self._text_of = wires, text_of
        self._kept: dict[int, Texts] = {}

    def keep(self, number: int, texts: Texts) -> None:
        self._kept[number] = texts
        if len(self._kept) > KEPT_CALLS:
            del self._kept[next(iter(self._kept))]

    def of(self, number: int) -> Texts:
        chain, texts = [number], ("", "")
        while chain[-1] not in self._kept and 0 < self._wires[chain[-1]].back <= chain[-1]:
            chain.append(chain[-1] - self._wires[chain[-1]].back)
        for link in reversed(chain):
            texts = self._kept.get(link) or self._unpacked(self._wires[link], texts)
            self.keep(link, texts)
        return texts

    def _unpacked(self, wire: CallBodies, base: Texts) -> Texts:
        try:
            texts = unpack(wire.request, base[0], self._text_of), unpack(wire.response, base[1], self._text_of)
            if check_of("".join(texts)) == wire.check:
                return texts
        except IndexError:
            pass
        raise BadInput("a line that this call's request is built from was damaged or edited, so it cannot be read.")
