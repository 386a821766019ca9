"""Which calls serve one person or job. The manual calls such a session a chat.

Calls are grouped by the id that the program gave them, and then by what ties one to another: a history, a parent, or
words that were said only once. Groups are separate sessions only if the program says so, or if one agent serves
several of them. Otherwise an agent that was wrongly sent nothing would be excused as being in another session.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple


class CallTies(NamedTuple):
    agent: str
    session: str  # as the program named it
    calls: list[int]  # that it follows, or whose replies it holds
    words: list[int]  # the people's messages that it is the first of its thread to hold
    is_bare: bool  # it begins a thread, with one message and nothing else


def sessions_of(calls: Sequence[CallTies]) -> list[int | None]:
    """For each call its session, counted from 1, or None if it could belong to several."""
    groups = _Groups([call.session for call in calls])
    # Two threads of one agent that open on the same words may well be two people's.
    openings = Counter((call.agent, call.words[0]) for call in calls if call.is_bare and call.words)
    common = {seq for (_, seq), count in openings.items() if count > 1}
    first_with: dict[str | int, int] = {}
    for number, call in enumerate(calls):
        shared: list[str | int] = [call.session] if call.session else []
        shared += [seq for seq in call.words if seq not in common]
        for other in (*call.calls, *(first_with.setdefault(each, number) for each in shared)):
            groups.join(number, other)

    roots = [groups.root(number) for number in range(len(calls))]
    with_people = {roots[number] for number in first_with.values()}
    served = defaultdict(set)
    for call, root in zip(calls, roots, strict=True):
        if root in with_people:
            served[call.agent].add(root)
    apart = {root for own in served.values() if len(own) > 1 for root in own}
    apart |= {root for root in with_people if groups.names[root]}
    if len(apart) < 2:
        return [1] * len(calls)
    numbers = {root: number for number, root in enumerate(sorted(apart), 1)}
    return [numbers.get(root) for root in roots]


class _Groups:
    """Disjoint sets, each known by its first call. Two that the program named differently are never joined."""

    def __init__(self, names: list[str]) -> None:
        self.names, self._above = names, list(range(len(names)))

    def root(self, number: int) -> int:
        while self._above[number] != number:
            self._above[number] = self._above[self._above[number]]
            number = self._above[number]
        return number

    def join(self, one: int, other: int) -> None:
        first, second = sorted((self.root(one), self.root(other)))
        if len({self.names[first], self.names[second]} - {""}) < 2:
            self._above[second], self.names[first] = first, self.names[first] or self.names[second]
