"""The gists of many texts at once, as arrays: which word is in which line. It is several times quicker than sets.

A word is known by a hash of 40 bits or more. Each (word, line) is one number, with the line in its low bits. Once
those are sorted, the lines that share a word stand together, and a difference says how far apart two of them are.
Differences are read as unsigned, so that a negative one is far. Two words with one hash would count as the same; by
chance that befalls about one pair in a million million.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from jamroom.engine.text.words import ALIKE, FILLER, gist

Numbers = NDArray[np.int64]

_MULTIPLIER = 0x2545F4914F6CDD1D


class Concordance:
    def __init__(self, lines: Sequence[bytes], key_words: Collection[str], reach: int) -> None:
        """Each line is `spaced` words, and can be compared with up to `reach` lines before it."""
        self._lines, self._reach = len(lines), reach
        self._line_mask = (1 << (len(lines) + reach).bit_length()) - 1
        self._key_words = [word for word in key_words if gist(word) == {word}]
        # A hash holds only among the texts that it was made with, so the words to look for go in as a first line.
        sought = [*self._key_words, *FILLER]
        word, line = _words_in([" ".join(sought).encode(), *lines])
        word &= ~self._line_mask
        self._key_hashes, filler = word[: len(self._key_words)], word[len(self._key_words) : len(sought)]
        entries = np.sort(word[len(sought) :] + line[len(sought) :] - 1)
        is_kept = np.diff(entries, prepend=entries[:1] - 1) != 0
        is_kept[self._places_of(filler, entries)[0]] = False
        self._entries = entries[is_kept]
        self._line = self._entries & self._line_mask
        self.sizes = np.bincount(self._line, minlength=self._lines)

    def key_words(self) -> list[frozenset[str]]:
        """Those that each line holds."""
        held = [frozenset[str]()] * self._lines
        singles = [frozenset([word]) for word in self._key_words]
        places, numbers = self._places_of(self._key_hashes, self._entries)
        for line, number in zip(self._line[places].tolist(), numbers.tolist(), strict=True):
            held[line] = held[line] | singles[number] if held[line] else singles[number]
        return held

    def new_words(self, among: int) -> Numbers:
        """How many of each line's words are in none of so many lines before it."""
        is_old = np.diff(self._entries).view(np.uint64) <= among
        return self.sizes - np.bincount(self._line[1:][is_old], minlength=self._lines)

    def unlike_since(self) -> Numbers:
        """For each line, the first of an unbroken run just before it in which none is `alike` it."""
        return self._unlike_since(self._entries, self.sizes)

    def unlike_since_in(self, groups: Numbers) -> Numbers:
        """The same, where a line is compared only with those of its own group."""
        small = groups.astype(np.min_scalar_type(groups.max()))  # which are sorted ten times sooner
        order = np.argsort(small, kind="stable")
        place = np.argsort(order)
        renumbered = self._entries - self._line + place[self._line]
        first = order[self._unlike_since(renumbered[np.argsort(small[self._line], kind="stable")], self.sizes[order])]
        # A run that reaches into another group has passed all of its own.
        return np.where(groups[first] == groups[order], first, 0)[place]

    def _unlike_since(self, entries: Numbers, sizes: Numbers) -> Numbers:
        reach = self._reach
        shared = np.zeros((self._lines, reach), np.int64)  # by a line, and how far back the other is
        later = np.flatnonzero(np.diff(entries).view(np.uint64) <= reach) + 1
        for step in range(1, reach + 1):
            later = later[later >= step]
            back = entries[later] - entries[later - step] - 1
            is_near = back.view(np.uint64) < reach
            later = later[is_near]
            np.add.at(shared.ravel(), (entries[later] & self._line_mask) * reach + back[is_near], 1)
        earlier_sizes = sliding_window_view(np.pad(sizes[:-1], (reach, 0)), reach)[:, ::-1]
        may_be_alike = shared >= ALIKE * ((sizes[:, None] + earlier_sizes) / 2)
        unlike = np.where(may_be_alike.any(axis=1), may_be_alike.argmax(axis=1), reach)
        return np.maximum(0, np.arange(self._lines) - unlike)

    def _places_of(self, hashes: Numbers, entries: Numbers) -> tuple[Numbers, Numbers]:
        """Where the entries of some words are, and for each the number of its word."""
        starts = np.searchsorted(entries, hashes)
        counts = np.searchsorted(entries, hashes + self._lines) - starts
        numbers = np.repeat(np.arange(len(hashes)), counts)
        return np.arange(len(numbers)) + (starts - counts.cumsum() + counts)[numbers], numbers


def _words_in(lines: Sequence[bytes]) -> tuple[Numbers, Numbers]:
    """The hash and the line of every word. The hash is a polynomial, so that one running sum gives them all."""
    letters = np.frombuffer(b" ".join([b"", *lines, b""]), np.uint8)
    is_a_letter = letters != ord(" ")
    edges = np.flatnonzero(is_a_letter[1:] != is_a_letter[:-1])
    before, last = edges[::2], edges[1::2]
    powers = _powers(1 << len(letters).bit_length())[: len(letters)]
    sums = letters * powers
    sums.cumsum(out=sums)
    words_so_far = np.searchsorted(before, np.cumsum([len(line) + 1 for line in lines]))
    line = np.repeat(np.arange(len(lines)), np.diff(words_so_far, prepend=0))
    # The last factor brings every word to the same powers, wherever it stands.
    return (sums[last] - sums[before]) * powers[::-1][before], line


@lru_cache(maxsize=2)
def _powers(count: int) -> Numbers:
    return np.full(count, _MULTIPLIER).cumprod()
