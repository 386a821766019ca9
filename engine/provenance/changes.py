"""The few lines in which two requests differ, for a person to read."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice, zip_longest
from typing import NamedTuple, TypeVar

from jamroom.engine.provenance.comparing import Difference, Part, RequestComparer

BEFORE, AFTER = 40, 70  # the characters of a long line that are shown on each side of its first difference
MOST_PLACES = 5  # in one part
MOST_LINES = 6  # of each side of a change
MOST_ALIGNED = 1000  # aligning is quadratic, so more lines or parts than this are paired in order

SYSTEM = "the system message"

Piece = TypeVar("Piece", str, Part)


class PartChange(NamedTuple):
    what: str  # such as "the system message"
    removed: tuple[str, ...]
    added: tuple[str, ...]

    def lines(self) -> list[str]:
        return [*(f"- {line}" for line in self.removed), *(f"+ {line}" for line in self.added)]


def changed_parts(comparer: RequestComparer, old: Sequence[Part], new: Sequence[Part]) -> Iterator[PartChange]:
    """In order, leaving out whatever the comparer allows."""
    for ours, theirs in paired_parts(old, new):
        if ours and theirs:
            if isinstance(found := comparer.compare([ours], [theirs]), Difference):
                yield from islice(_changed_lines(comparer, found), MOST_PLACES)
        elif part := ours or theirs:
            lines = _first([_around(line, 0) for line in part[1].split("\n", MOST_LINES)])
            yield PartChange(part[0], lines if ours else (), () if ours else lines)


def paired_parts(old: Sequence[Part], new: Sequence[Part]) -> Iterator[tuple[Part | None, Part | None]]:
    """The parts that are not equal, each with the next one of its name in the other request, if there is one."""
    for olds, news in _unequal_blocks(old, new):
        left = list(news)
        for part in olds:
            at = next((at for at, other in enumerate(left) if other[0] == part[0]), None)
            yield part, None if at is None else left.pop(at)
        yield from ((None, part) for part in left)


def pieces_of(parts: Sequence[Part]) -> set[Part | str]:
    """Two requests are the more alike, the fewer of these only one of them has."""
    system_lines = (line for what, text in parts if what == SYSTEM for line in text.split("\n", 200))
    return {*parts, *system_lines}


def _unequal_blocks(old: Sequence[Piece], new: Sequence[Piece]) -> Iterator[tuple[Sequence[Piece], Sequence[Piece]]]:
    start = next((at for at, pair in enumerate(zip_longest(old, new)) if pair[0] != pair[1]), len(old))
    old, new = old[start:], new[start:]
    if max(len(old), len(new)) > MOST_ALIGNED:
        yield old, new
        return
    for kind, first, last, other_first, other_last in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            yield old[first:last], new[other_first:other_last]


def _changed_lines(comparer: RequestComparer, found: Difference) -> Iterator[PartChange]:
    """A change for each run of lines that differ."""
    (what, old), (_, new) = found.old, found.new
    start, other_start = old.rfind("\n", 0, found.old_at) + 1, new.rfind("\n", 0, found.new_at) + 1
    is_shown = False
    for olds, news in _unequal_blocks(old[start:].split("\n"), new[other_start:].split("\n")):
        if len(olds) != len(news):  # a line that may differ would throw the pairing out
            olds, news = _without_allowed(comparer, olds, news)
        if pairs := list(islice(_unequal_lines(comparer, olds, news), MOST_LINES + 1)):
            removed, added = ([line for line in side if line] for side in zip(*pairs, strict=True))
            if removed or added:
                is_shown = True
                yield PartChange(what, _first(removed), _first(added))
    if not is_shown:  # only blank lines differ
        yield PartChange(
            what, *((_around(text.replace("\n", "↵"), at),) for text, at in ((old, found.old_at), (new, found.new_at)))
        )


def _unequal_lines(comparer: RequestComparer, old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    for ours, theirs in zip_longest(old, new, fillvalue=""):
        if isinstance(line := comparer.compare([("", ours)], [("", theirs)]), Difference):
            yield _around(line.old[1], line.old_at), _around(line.new[1], line.new_at)


def _without_allowed(comparer: RequestComparer, old: Sequence[str], new: Sequence[str]) -> tuple[list[str], list[str]]:
    kept, left = [], list(new[: 4 * MOST_LINES])
    for line in old[: 4 * MOST_LINES]:
        alike = (other for other in left if isinstance(comparer.compare([("", line)], [("", other)]), list))
        if (other := next(alike, None)) is None:
            kept.append(line)
        else:
            left.remove(other)
    return kept, left


def _first(lines: list[str]) -> tuple[str, ...]:
    return (*lines[:MOST_LINES], "…") if len(lines) > MOST_LINES else tuple(lines)


def _around(line: str, at: int) -> str:
    """Trailing spaces are marked, since they may be the whole difference."""
    start = at - BEFORE if at > BEFORE and len(line) > BEFORE + AFTER else 0
    end = start + BEFORE + AFTER
    shown = line[start:end] + "…" if end < len(line) else line[start:].rstrip().ljust(len(line) - start, "·")
    return ("…" if start else "") + shown
