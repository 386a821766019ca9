"""Sets of message numbers, kept as sorted runs so that a long history costs a few numbers."""

from collections.abc import Iterable, Iterator

Runs = tuple[tuple[int, int], ...]  # each from its first number to one past its last


def runs_of(numbers: Iterable[int]) -> Runs:
    members = set(numbers)
    if members and len(members) == (end := max(members) + 1) - (first := min(members)):
        return ((first, end),)
    starts = sorted(number for number in members if number - 1 not in members)
    return tuple(zip(starts, sorted(number + 1 for number in members if number + 1 not in members), strict=True))


def numbers_in(runs: Runs) -> Iterator[int]:
    return (number for run in runs for number in range(*run))


def is_in(number: int, runs: Runs) -> bool:
    return any(first <= number < end for first, end in runs)


def union(*sets: Runs) -> Runs:
    merged: list[tuple[int, int]] = []
    for first, end in sorted(run for runs in sets for run in runs):
        if merged and first <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((first, end))
    return tuple(merged)


def without(runs: Runs, removed: Runs) -> Runs:
    left, at = [], 0
    for first, end in runs:
        while at < len(removed) and removed[at][0] < end:
            if first < removed[at][0]:
                left.append((first, removed[at][0]))
            first = max(first, removed[at][1])
            if first >= end:
                break
            at += 1
        if first < end:
            left.append((first, end))
    return tuple(left)
