"""Two runs of a program, call by call: which prompts changed, and where the replies first differ.

Calls are paired by what they ask and by their place in a thread, and never by when they arrived.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from msgspec import Struct

from jamroom.engine.core.events import Message
from jamroom.engine.llm.call import Call
from jamroom.engine.log.calls import RecordedCalls
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.changes import SYSTEM, PartChange, changed_parts, paired_parts, pieces_of
from jamroom.engine.provenance.comparing import MATCHERS, Allowed, Difference, Part, RequestComparer
from jamroom.engine.provenance.volatile import DATE, WEEKDAY
from jamroom.rooms.transcript.tolerances import RANDOM_ID, SiteCollector, learned, strict_tolerances, without_values

MOST_CANDIDATES = 64
_LIST = re.compile(r"^[-*•] .*(?:\n[-*•] .*)+", re.MULTILINE)
_FROM_THE_TALK = ("the user message", "the assistant message", "the tool call", "the tool result")
_MATCHERS = [*MATCHERS.values(), lambda request: [("the operator's line", line) for line in request.added]]


class CallPair(NamedTuple):
    """One side is None for a call that only one run made."""

    a: Call | None
    b: Call | None


class PromptChange(Struct):
    """An entry of `diff --json`'s `prompts`."""

    agent: str
    what: str
    tick: int  # of the first call that shows it, in the first run
    tick_in_b: int
    removed: tuple[str, ...]
    added: tuple[str, ...]
    calls: int = 0  # that show it
    remembered: bool = False  # its lines are a memory of things that were said in both runs


class CallComparison:
    """A call that failed with no reply is left out, since a retry is chance."""

    def __init__(self, a: Log, b: Log, ignored: Sequence[re.Pattern[str]] = ()) -> None:
        self._logs, tolerances = (a, b), strict_tolerances(a, b)
        ids = SiteCollector(RANDOM_ID)
        self._lenient = RequestComparer([*tolerances, ids.tolerance], _MATCHERS, ignored=ignored)
        self._old, self._new = self._parts_of(a), self._parts_of(b)
        self._partners: dict[int, int] = {}  # the number of each call in `b`, by that in `a`
        self._pair_calls()
        self.pairs = list(self._all_pairs())

        # An id that has another value from call to call is the program's own. One that stays may be a real change.
        self._searched: set[tuple[Part, Part]] = set()
        allowed = (self._allowed_in(*numbers) for numbers in self._partners.items())
        by_site = ids.by_site(dict.fromkeys(chain.from_iterable(allowed)))
        varying = {site: values for site, values in by_site.items() if len({each.old for each in values}) > 1}
        self.random_ids = list(dict.fromkeys(chain.from_iterable(varying.values())))
        self._comparer = RequestComparer([*tolerances, learned(varying)], ignored=ignored)

        self.first_other_reply = next(filter(self._replies_differ, self.pairs), None)
        self.first_difference: CallPair | None = None
        self.models: dict[str, tuple[str, str]] = {}  # of each agent whose model changed
        self.reordered = 0  # calls whose memories were the same, in another order
        self.prompts = self._changed_prompts()
        for change in self.prompts:
            change.remembered = change.what == SYSTEM and all(map(self._is_remembered, change.removed + change.added))

    def _parts_of(self, log: Log) -> dict[int, tuple[Part, ...]]:
        """Requests quote messages from all over a long file, so those are read once and not page by page."""
        calls = RecordedCalls(list(log.messages))
        calls.read(log.calls.exchanges)
        return {call.number: self._lenient.parts(call.request) for call in calls if log.calls[call.number].was_answered}

    def _pair_calls(self) -> None:
        """Equal requests first, then those that differ only as they may, and then the most alike."""
        a, b = (log.calls for log in self._logs)
        equal: dict[tuple[Part, ...], list[int]] = defaultdict(list)
        for number, parts in self._new.items():
            equal[parts].append(number)
        for number, parts in self._old.items():
            if candidates := equal.get(parts):
                best = min(candidates[:MOST_CANDIDATES], key=lambda each: self._mismatch(a[number], b[each]))
                self._partners[number] = best
                candidates.remove(best)
        taken = set(self._partners.values())
        left = {number: b[number] for number in self._new if number not in taken}
        for must_match in (True, False):
            for number in (number for number in self._old if number not in self._partners):
                if (partner := self._nearest(a[number], left.values(), must_match)) is not None:
                    self._partners[number] = left.pop(partner).number

    def _nearest(self, call: Call, left: Iterable[Call], must_match: bool) -> int | None:
        parts = self._old[call.number]
        if must_match:
            alike = islice((each for each in left if len(self._new[each.number]) == len(parts)), MOST_CANDIDATES)
            results = ((self._lenient.compare(parts, self._new[each.number]), each) for each in alike)
            ranks = [(len(got), self._mismatch(call, each), each.number) for got, each in results if type(got) is list]
            return min(ranks)[-1] if ranks else None
        own, was_renamed = pieces_of(parts), call.agent not in self._logs[1].calls.by_seat
        known = self._logs[0].calls.by_seat
        candidates = (each for each in left if each.agent == call.agent or (was_renamed and each.agent not in known))
        distances = [
            (self._mismatch(call, each)[0], len(own ^ pieces_of(self._new[each.number])), each.number)
            for each in islice(candidates, MOST_CANDIDATES)
        ]
        return min(distances)[-1] if distances else None

    def _mismatch(self, call: Call, other: Call) -> tuple[bool, bool]:
        """Whether they follow calls that are not a pair, and whether they got different replies."""
        before, other_before = call.previous or call.parent, other.previous or other.parent
        follows = self._partners.get(before.number, -1) if before else None
        replies = [
            [each.text for each in self.said(log, one)] for log, one in zip(self._logs, (call, other), strict=True)
        ]
        return follows != (other_before.number if other_before else None), replies[0] != replies[1]

    def _all_pairs(self) -> Iterator[CallPair]:
        (a, b), taken = (log.calls for log in self._logs), set(self._partners.values())
        pairs = [CallPair(a[n], b[self._partners[n]] if n in self._partners else None) for n in self._old]
        pairs += [CallPair(None, b[number]) for number in self._new if number not in taken]
        yield from sorted(pairs, key=lambda pair: next(call.tick for call in pair if call))

    def _allowed_in(self, number: int, partner: int) -> Iterator[Allowed]:
        """Line by line, so that a real change in one line does not hide the ids in the others."""
        for old, new in paired_parts(self._old[number], self._new[partner]):
            if old and new and (old, new) not in self._searched:
                self._searched.add((old, new))
                others = {_shape(line): line for line in reversed(new[1].split("\n"))}
                for line in old[1].split("\n"):
                    if (other := others.get(_shape(line), line)) != line:
                        result = self._lenient.compare([("", line)], [("", other)])
                        yield from result if isinstance(result, list) else ()

    @staticmethod
    def said(log: Log, call: Call | None) -> list[Message]:
        return [log.messages[seq] for seq in call.replies if seq < len(log.messages)] if call else []

    def _replies_differ(self, pair: CallPair) -> bool:
        if not (pair.a and pair.b):
            return True
        old, new = (
            [("choice", call.exchange.reply), *((each.kind, each.text) for each in self.said(log, call))]
            for log, call in zip(self._logs, (pair.a, pair.b), strict=True)
        )
        return isinstance(self._comparer.compare(old, new), Difference)

    def _changed_prompts(self) -> list[PromptChange]:
        """Once the replies differ, so do the messages that follow from them. Those are not listed."""
        found: dict[object, PromptChange] = {}
        has_parted = False
        for pair in self.pairs:
            if pair.a and pair.b:
                if pair.a.lineage.model != pair.b.lineage.model:
                    self.models.setdefault(pair.a.agent, (pair.a.lineage.model, pair.b.lineage.model))
                for key, (what, removed, added) in self._changes_in(pair.a, pair.b, has_parted).items():
                    change = PromptChange(pair.a.agent, what, pair.a.tick, pair.b.tick, removed, added)
                    found.setdefault(key, change).calls += 1
            has_parted = has_parted or pair is self.first_other_reply
            if self.first_difference is None and (found or has_parted):
                self.first_difference = pair
        return list(found.values())

    def _changes_in(self, call: Call, other: Call, has_parted: bool) -> dict[object, PartChange]:
        """Each by a key that is the same for one edit of the program, whatever ids stand near it."""
        old, new = (
            [part for part in parts if not (has_parted and part[0].startswith(_FROM_THE_TALK))]
            for parts in (self._old[call.number], self._new[other.number])
        )
        if old != new and (ordered := self._in_order_of(old, new)) != new:
            new, self.reordered = ordered, self.reordered + 1
        changes = changed_parts(self._comparer, old, new) if old != new else ()
        return {(call.agent, each.what, without_values("\n".join(each.lines()))): each for each in changes}

    def _in_order_of(self, old: list[Part], new: list[Part]) -> list[Part]:
        """A memory is a list in a system prompt of things said in the run. Parallel calls add to it in any order."""
        lists = {
            tuple(sorted(each.split("\n"))): each
            for what, text in old
            if what == SYSTEM
            for each in _LIST.findall(text)
        }

        def as_before(found: re.Match[str]) -> str:
            lines = found[0].split("\n")
            before = lists.get(tuple(sorted(lines)), found[0])
            moved = (line for line, was in zip(lines, before.split("\n"), strict=True) if line != was)
            return before if all(map(self._is_remembered, moved)) else found[0]

        return [(what, _LIST.sub(as_before, text) if what == SYSTEM and lists else text) for what, text in new]

    def _is_remembered(self, line: str) -> bool:
        """Whether it is an item of a list, and someone said it in both runs."""
        return line.startswith(("- ", "* ", "• ")) and all(line[2:] in speech for speech in self._speech)

    @cached_property
    def _speech(self) -> list[str]:
        return ["\0".join({each.text for each in log.messages if each.kind == "message"}) for log in self._logs]


def _shape(line: str) -> str:
    """The same for a line with other ids, on another day."""
    return without_values(re.sub(f"{DATE}|{WEEKDAY}", "", line))
