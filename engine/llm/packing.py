"""Storing a body as the pieces that it shares with an earlier body and with messages, so that nothing is said twice."""

from collections.abc import Callable, Sequence
from zlib import crc32

import msgspec

from jamroom.engine.core.events import Piece

PROBES = (160, 20)  # the lengths tried in the earlier body; a long one seldom matches in the wrong place
SHORTEST_QUOTE = 8
FIRST_STRIDE = 4

Source = tuple[int, str, int, int]  # a message's number and text, and the stretch of it that a body may hold


def escaped(text: str) -> str:
    """A text as it stands inside a JSON string."""
    return msgspec.json.encode(text).decode()[1:-1]


def check_of(text: str) -> int:
    return crc32(text.encode()) % 65536


def pack(text: str, base: str, sources: Sequence[Source]) -> tuple[Piece, ...]:
    """`sources` are in the order that the text has them."""
    backwards: list[Piece] = []
    end = len(text)
    for seq, whole, first, last in reversed(sources):
        quote = escaped(whole[first:last])
        if len(quote) >= SHORTEST_QUOTE and (at := text.rfind(quote, 0, end)) >= 0:
            backwards += reversed(_against(text[at + len(quote) : end], base))
            backwards.append(seq if last - first == len(whole) else (seq, first, last))
            end = at
    return (*_against(text[:end], base), *reversed(backwards))


def unpack(pieces: Sequence[Piece], base: str, text_of: Callable[[int], str]) -> str:
    def spelt(piece: Piece) -> str:
        if isinstance(piece, str):
            return piece
        if isinstance(piece, int):
            return escaped(text_of(piece))
        return base[piece[0] : piece[1]] if len(piece) == 2 else escaped(text_of(piece[0])[piece[1] : piece[2]])

    return "".join(map(spelt, pieces))


def shared_length(one: str, at: int, other: str, other_at: int = 0) -> int:
    """How far two texts agree from these places on."""
    length, step = 0, 64
    while step:
        ahead = other[other_at + length : other_at + length + step]
        if len(ahead) == step and one.startswith(ahead, at + length):
            length, step = length + step, step * 2
        else:
            step //= 2
    return length


def _against(text: str, base: str) -> list[Piece]:
    """Each miss lengthens the stride, so new text of any size costs only a few searches."""
    pieces: list[Piece] = []
    done = at = 0
    stride = FIRST_STRIDE
    while at + PROBES[-1] <= len(text):
        found = next((found for size in PROBES if (found := base.find(text[at : at + size])) >= 0), None)
        if found is None:
            at, stride = at + stride, stride + stride // 4
            continue
        while at > done and found and text[at - 1] == base[found - 1]:
            at, found = at - 1, found - 1
        length = shared_length(text, at, base, found)
        pieces += [text[done:at], (found, found + length)]
        done = at = at + length
        stride = FIRST_STRIDE
    return [piece for piece in (*pieces, text[done:]) if piece]
