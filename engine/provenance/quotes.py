"""Finding earlier texts inside a new one, however a framework has wrapped, escaped or shortened them.

Texts are compared as runs of words, so that quotation marks, indents, and JSON against Python's `repr` do not matter.
"""

import json
import re
from bisect import bisect_right, insort
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from jamroom.engine.llm.packing import shared_length
from jamroom.engine.text.wording import well_formed

HEAD = 16  # characters by which a run is indexed; a shorter one counts only where it stands apart
SHORTEST_TAIL = 24

_WORD = re.compile(r"\w+|[-+=<%?!]")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\[nrt]")
_OPENS = re.compile(r"""(?:^|[\n:>"'“(\[{])[ \t*_]*\Z""")
_CLOSES = re.compile(r"""[.*_ \t]*(?:$|[\n<"'”)\]}])""")
_OMISSION = r"(?:\.\.\.|…|[\[(<][^\n\])>]{0,40}(?i:truncat|omitted|cut|more|snip|trimmed)[^\n\])>]{0,40}[\])>])"
_CUT_AFTER = re.compile(rf"""[\s.,;:"'}}\])]*?(?:{_OMISSION}|\Z|(\n))""")
_CUT_BEFORE = re.compile(rf"""(?:{_OMISSION}|\A|(: ))[\s.,;:"'\])]*\w*\W?\Z""")


def unescaped(text: str) -> str:
    return well_formed(_ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'), text)) if "\\" in text else text


def _run_of_line(line: str) -> str:
    return " ".join([*_WORD.findall(line.replace("None", "null").lower()), ""])


_cached_run = lru_cache(maxsize=8192)(_run_of_line)


class WordRun:
    """A text and its run: its words, each with a space after it."""

    def __init__(self, text: str) -> None:
        self._written, self.text = text, unescaped(text)
        self._lines = self.text.splitlines(keepends=True)
        self.line_runs = [(_cached_run if len(line) < 4000 else _run_of_line)(line) for line in self._lines]
        self.run = "".join(self.line_runs)
        self._run_starts = [0, *accumulate(map(len, self.line_runs))]
        self._line_starts = [0, *accumulate(map(len, self._lines))]

    def span(self, first: int, end: int) -> tuple[int, int]:
        """Where a stretch of the run lies in the text."""
        return self._place(first), self._place(end - 2 if self.run[end - 1] == " " else end - 1) + 1

    def span_as_written(self, first: int, end: int) -> tuple[int, int]:
        """The same in the text that was given, with its escapes."""
        start, stop = self.as_written(*self.span(first, end))
        return (start if first else 0), (stop if end < len(self.run) else len(self._written))

    def as_written(self, start: int, stop: int) -> tuple[int, int]:
        """Where a stretch of `text` lies in the text that was given."""
        ends, extra = self._escapes
        return start + extra[bisect_right(ends, start)], stop + extra[bisect_right(ends, stop)]

    @cached_property
    def _escapes(self) -> tuple[list[int], list[int]]:
        """Where each escape ends in `text`, and how much longer the given text is by then."""
        ends, extra = [], [0]
        for found in _ESCAPE.finditer(self._written):
            extra.append(extra[-1] + len(found[0]) - len(unescaped(found[0])))
            ends.append(found.end() - extra[-1])
        return ends, extra

    def _place(self, at: int) -> int:
        number = bisect_right(self._run_starts, at) - 1
        run, line, at = self.line_runs[number], self._lines[number], at - self._run_starts[number]
        if at == len(run) - 2:  # most quotes end with their line, which need not be read again
            return self._line_starts[number] + len(line) - 1 - next(_WORD.finditer(line[::-1])).start()
        word = next(islice(_WORD.finditer(line), run.count(" ", 0, at), None), None)
        inside = at - run.rfind(" ", 0, at) - 1
        return self._line_starts[number] + (min(word.start() + inside, word.end() - 1) if word else len(line) - 1)


class Quote(NamedTuple):
    start: int  # in the text that quotes
    end: int
    run: str  # of the text that is quoted
    kept: tuple[int, int] | None = None  # the stretch of that run, if it is not whole
    marked: bool = True  # a cut is shown by an ellipsis or an end of the text, not only by a new line or a colon


class QuoteIndex:
    """The runs met so far. Searching a text costs about its words, however many runs there are."""

    def __init__(self) -> None:
        self._by_head: dict[str, list[str]] = {}
        self._by_tail: dict[str, list[str]] = {}  # each backwards
        self._short: dict[str, list[str]] = {}  # by first word

    def add(self, run: str) -> None:
        if len(run) >= HEAD:
            insort(self._by_head.setdefault(run[:HEAD], []), run)
            insort(self._by_tail.setdefault(run[: -HEAD - 1 : -1], []), run[::-1])
        elif run:
            insort(self._short.setdefault(run[: run.index(" ")], []), run)

    def quotes_in(self, words: WordRun) -> list[Quote]:
        found: list[Quote] = []
        run, at, done = words.run, 0, 0
        while at < len(run):
            if quote := self._from(words, at):
                found += [*self._tail(words, done, at), quote]
                at = done = at + (quote.kept[1] if quote.kept else len(quote.run))
                if run[at - 1] == " ":
                    continue
            at = run.index(" ", at) + 1
        return [*found, *self._tail(words, done, len(run))]

    def _from(self, words: WordRun, at: int) -> Quote | None:
        run, text = words.run, words.text
        whole, nearest, shared = _best(self._by_head.get(run[at : at + HEAD], []), run, at)
        if shared > max(len(whole), HEAD) + 4:
            start, end = words.span(at, at + shared)
            if ending := _CUT_AFTER.match(text, end, end + 200):
                return Quote(start, end, nearest, (0, shared), not ending[1])
        if whole:
            return Quote(*words.span(at, at + len(whole)), whole)
        if short := _best(self._short.get(run[at : run.index(" ", at)], []), run, at)[0]:
            start, end = words.span(at, at + len(short))
            if _OPENS.search(text, max(0, start - 20), start) and _CLOSES.match(text, end):
                return Quote(start, end, short)
        return None

    def _tail(self, words: WordRun, first: int, end: int) -> Iterator[Quote]:
        """A run that has lost its beginning, at the end of a stretch that matched nothing else."""
        backwards = words.run[first:end][::-1]
        if len(backwards) >= SHORTEST_TAIL:
            _, nearest, shared = _best(self._by_tail.get(backwards[:HEAD], []), backwards, 0)
            shared -= backwards[shared - 1] == " "
            if SHORTEST_TAIL <= shared < len(nearest):
                start, stop = words.span(end - shared, end)
                if opening := _CUT_BEFORE.search(words.text, max(0, start - 100), start):
                    yield Quote(start, stop, nearest[::-1], (len(nearest) - shared, len(nearest)), not opening[1])


def _best(runs: list[str], text: str, at: int) -> tuple[str, str, int]:
    """Of some sorted runs: the longest that the text has whole at `at`, the one that agrees furthest, and how far."""
    if not runs:
        return "", "", 0

    def sorts_after(run: str) -> bool:
        return run > text[at : at + len(run)]

    place = bisect_right(runs, False, key=sorts_after)
    shared, nearest = max((shared_length(text, at, run), run) for run in runs[max(0, place - 1) : place + 1])
    while place and not text.startswith(runs[place - 1], at):
        place = bisect_right(runs, text[at : at + shared_length(text, at, runs[place - 1])], hi=place - 1)
    return runs[place - 1] if place else "", nearest, shared
