"""Cutting a request into spans by where its text came from, and saving them as a change to an earlier call's."""

import re
from collections.abc import Iterator, Sequence
from zlib import crc32

from jamroom.engine.core.lineage import SavedSpan
from jamroom.engine.llm.content import Fields, Item, as_json
from jamroom.engine.provenance.inferred import Occurrence

_MEDIA = re.compile(r"\[(?:image|audio|video|file|document)\]|\[[\w.+/-]{1,100}, [\d,]+ bytes\]")
_WORD = re.compile(r"\w")

_Stretch = tuple[int, int, Occurrence | None]


def spans_of(item: Item, occurrences: Sequence[Occurrence]) -> tuple[SavedSpan, ...]:
    """The spans cover the item's text in order, and there is at least one."""
    spans: list[SavedSpan] = []
    for start, end, source in _stretches(item.text, occurrences):
        notes = [place for found in _MEDIA.finditer(item.text, start, end) for place in found.span()]
        for number, (first, last) in enumerate(zip([start, *notes], [*notes, end], strict=True)):
            if first < last or not item.text:
                text = item.text[first:last]
                is_part = source is not None and bool(source.kept or notes or not (source.at or source.alone))
                spans.append(
                    SavedSpan(
                        item.role, len(text), _digest(text), source.message.seq if source else None, is_part,
                        joined=bool(spans), media=bool(number % 2), id=item.id,
                    )
                )  # fmt: skip
    return tuple(spans)


def tool_span(definition: Fields) -> SavedSpan:
    text = as_json(definition)
    return SavedSpan("tool", len(text), _digest(text))


def _digest(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _stretches(text: str, occurrences: Sequence[Occurrence]) -> Iterator[_Stretch]:
    """Punctuation next to a quote goes with it."""
    filler = next((each for each in occurrences if each.at is None), None)
    quotes = sorted(((*each.at, each) for each in occurrences if each.at), key=lambda quote: quote[0])
    done = 0
    for number, (start, end, quote) in enumerate(quotes):
        if _WORD.search(text, done, start):
            yield done, start, filler
            done = start
        following = quotes[number + 1][0] if number + 1 < len(quotes) else len(text)
        end = min(len(text), max(done, end if _WORD.search(text, end, following) else following))
        yield done, end, quote
        done = end
    if done < len(text) or not quotes:
        yield done, len(text), filler


def as_change(spans: Sequence[SavedSpan], base: Sequence[SavedSpan]) -> tuple[SavedSpan | tuple[int, int], ...]:
    """Each span that `base` lacks, and a (start, end) in `base` for each stretch that it has."""
    added = spans[len(base) :]
    if base and spans[: len(base)] == base and set(added).isdisjoint(base):  # the history has only grown
        return (0, len(base)), *added
    places = dict(zip(reversed(base), range(len(base) - 1, -1, -1), strict=True))
    pieces: list[SavedSpan | tuple[int, int]] = []
    at = 0
    while at < len(spans):
        if (start := places.get(spans[at])) is None:
            pieces.append(spans[at])
            at += 1
            continue
        end = start
        while at < len(spans) and end < len(base) and spans[at] == base[end]:
            at, end = at + 1, end + 1
        pieces.append((start, end))
    return tuple(pieces)
