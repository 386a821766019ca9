"""Saving a body as pieces: stretches of an earlier body, stretches of messages, and the text that is new.

No piece ends inside a word, so `grep` finds in the file every word that a body holds.
"""

from collections.abc import Callable, Sequence
from zlib import crc32

import msgspec

from jamroom.engine.core.events import Piece

SHORT_PROBE, LONG_PROBE = 20, 160  # the lengths tried in the earlier body; a long one seldom matches in a wrong place
SHORTEST_COPY = 8
FIRST_STRIDE = 4
LONGEST_STEP = 16_384  # characters compared at once; more would not stay in the processor's cache
REACH = 8000  # characters; what follows a new message is looked for only about as far from the earlier body's end
CONTEXT = 32  # characters of its line that are saved on each side of a change, to keep a phrase whole too

Source = tuple[int, str, int, int]  # a message's number and text, and the stretch of it that a body may hold

_LINE_BREAKS = ('"', "\\n")  # as they are in JSON
_WORD_BREAKS = (*_LINE_BREAKS, " ", "\N{IDEOGRAPHIC FULL STOP}", "\N{FULLWIDTH COMMA}")


def escaped(text: str) -> str:
    """A text as it stands inside a JSON string."""
    return msgspec.json.encode(text).decode()[1:-1]


def check_of(text: str, more: str = "", before: int = 0) -> int:
    """Of the two texts joined. `before` is the CRC of any text that comes before them."""
    return crc32(more.encode(), crc32(text.encode(), before)) % 65536


def pack(text: str, base: str, sources: Sequence[Source]) -> tuple[Piece, ...]:
    """`sources` are in the order that the text has them."""
    backwards: list[Piece] = []
    end = len(text)
    for seq, whole, first, last in reversed(sources):
        quote = escaped(whole[first:last])
        if len(quote) < SHORTEST_COPY or (start := text.rfind(quote, 0, end)) < 0:
            continue
        stop = start + len(quote)
        if not text.endswith(_WORD_BREAKS, 0, start):
            word = _leading_word(whole[first:last])
            first, start = first + len(word), start + len(escaped(word))
        if not text.startswith(_WORD_BREAKS, stop):
            word = _leading_word(whole[first:last][::-1])
            last, stop = last - len(word), stop - len(escaped(word))
        if stop - start >= SHORTEST_COPY:
            backwards += reversed(_against(text[stop:end], base, len(base) - 2 * (len(text) - stop) - REACH))
            backwards.append(seq if last - first == len(whole) else (seq, first, last))
            end = start
    return (*_against(text[:end], base), *reversed(backwards))


def _leading_word(text: str) -> str:
    return text.split(maxsplit=1)[0] if text[:1].strip() else ""


def unpack(pieces: Sequence[Piece], base: str, text_of: Callable[[int], str]) -> str:
    def text(piece: Piece) -> str:
        if isinstance(piece, str):
            return piece
        if isinstance(piece, int):
            return escaped(text_of(piece))
        return base[piece[0] : piece[1]] if len(piece) == 2 else escaped(text_of(piece[0])[piece[1] : piece[2]])

    return "".join(map(text, pieces))


def shared_length(one: str, at: int, other: str, other_at: int = 0) -> int:
    """How far two texts agree from these places on."""
    length, step = 0, 64
    while step:
        ahead = other[other_at + length : other_at + length + step]
        if len(ahead) == step and one.startswith(ahead, at + length):
            length, step = length + step, min(step * 2, LONGEST_STEP)
        else:
            step //= 2
    return length


def _against(text: str, base: str, first: int = 0) -> list[Piece]:
    """Each miss lengthens the stride, so new text of any size costs only a few searches."""
    pieces: list[Piece] = []
    done = searched = at = 0
    stride = FIRST_STRIDE
    while at + SHORT_PROBE <= len(text):
        if (found := base.find(text[at : at + SHORT_PROBE], max(first, 0))) < 0:
            at, stride = at + stride, stride + stride // 4
            continue
        found = max(found, base.find(text[at : at + LONG_PROBE], found))
        while at > searched and found and text[at - 1] == base[found - 1]:
            at, found = at - 1, found - 1
        searched = at + shared_length(text, at, base, found)
        start, end = _whole_words(text, at, searched)
        if end - start >= SHORTEST_COPY:
            pieces += [text[done:start], (found + start - at, found + end - at)]
            done = end
        at, stride = searched, FIRST_STRIDE
    return [piece for piece in (*pieces, text[done:]) if piece]


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """Narrows a stretch to a line break near each end, or else to a word break some way in."""

    def first(breaks: Sequence[str], low: int, high: int) -> int | None:
        return min((at for each in breaks if (at := text.find(each, low, high)) >= 0), default=None)

    def last(breaks: Sequence[str], low: int, high: int) -> int | None:
        return max((at for each in breaks if (at := text.rfind(each, max(low, 0), max(high, 0))) >= 0), default=None)

    if start:
        start = first(_LINE_BREAKS, start, start + CONTEXT) or first(_WORD_BREAKS, start + CONTEXT, end) or end
    if end < len(text):
        end = last(_LINE_BREAKS, end - CONTEXT, end + 1) or last(_WORD_BREAKS, start, end - CONTEXT) or start
    return start, end
