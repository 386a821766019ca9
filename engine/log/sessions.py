"""Which calls serve one person or job. The manual calls such a session a chat.

Calls are grouped by the ids that the program gave them, then by a history, a parent or a reply that ties one to
another, and last by a person's words. Groups are separate sessions only if the program says so, or if one agent serves
several of them. Otherwise an agent that was wrongly sent nothing would be excused as being in another session.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

Ids = dict[str, str | int]  # a session's id under "", and a conversation's under the name of its agent


class CallTies(NamedTuple):
    agent: str
    ids: Ids
    calls: list[int]  # that it follows, or whose replies it holds
    words: list[int]  # the people's messages that it is the first of its thread to hold
    recalled: list[int]  # the calls whose replies its system prompt quotes, which may be another session's
    task: int | None  # the message that its thread opens with, if the first request has others after it


def sessions_of(calls: Sequence[CallTies]) -> list[int | None]:
    """For each call its session, counted from 1, or None if it could belong to several."""
    groups = _Groups([call.ids for call in calls])
    first_with: dict[str | int, int] = {}
    for number, call in enumerate(calls):
        for other in (*(first_with.setdefault(id, number) for id in call.ids.values()), *call.calls):
            groups.join(number, other)
    common, first_to_hear = _common_words(calls, groups), dict[int, int]()
    for number, call in enumerate(calls):
        for seq in call.words:
            if seq not in common:
                groups.join(number, first_to_hear.setdefault(seq, number))

    roots = [groups.root(number) for number in range(len(calls))]
    named = {roots[number] for number in first_with.values()}
    with_people = named | {roots[number] for number in first_to_hear.values()}
    served = defaultdict(set)
    for call, root in zip(calls, roots, strict=True):
        if root in with_people:
            served[call.agent].add(root)
    apart = named | {root for own in served.values() if len(own) > 1 for root in own}
    if len(apart) < 2:
        return [1] * len(calls)
    numbers = {root: number for number, root in enumerate(sorted(apart), 1)}
    # A group that has no person of its own goes with the session that it recalls, if that is only one.
    recalled: dict[int, set[int]] = defaultdict(set)
    for call, root in zip(calls, roots, strict=True):
        recalled[root] |= {numbers[roots[other]] for other in call.recalled if roots[other] in numbers}
    return [numbers.get(root) or (min(recalled[root]) if len(recalled[root]) == 1 else None) for root in roots]


def _common_words(calls: Sequence[CallTies], groups: "_Groups") -> set[int]:
    """Words that one agent is sent in unrelated threads are a greeting or the program's own, and tie nothing.

    A task is the exception: each of several workers may be given it, and then its own share of the work.
    """
    heard_in = defaultdict(set)
    for number, call in enumerate(calls):
        for seq in call.words:
            if seq != call.task:
                heard_in[call.agent, seq].add(groups.root(number))
    return {seq for (_, seq), roots in heard_in.items() if len(roots) > 1}


class _Groups:
    """Disjoint sets, each known by its first call. Two whose ids disagree are never joined."""

    def __init__(self, ids: list[Ids]) -> None:
        self._ids, self._above = ids, list(range(len(ids)))

    def root(self, number: int) -> int:
        while self._above[number] != number:
            self._above[number] = self._above[self._above[number]]
            number = self._above[number]
        return number

    def join(self, one: int, other: int) -> None:
        first, second = sorted((self.root(one), self.root(other)))
        if (ids := self._ids[first] | self._ids[second]) == self._ids[second] | self._ids[first]:
            self._above[second], self._ids[first] = first, ids
