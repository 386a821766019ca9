"""Find the first tick at which two runs say or do something different."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
from msgspec import Struct

from jamroom.engine.core import events
from jamroom.engine.core.events import Event, Message, Passed
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.log.log import Log
from jamroom.engine.protocols.chat.conversation import RuleAnswer
from jamroom.engine.protocols.chat.game import MasterResumed
from jamroom.rooms.roomfile.schema import tables_of

if TYPE_CHECKING:
    from jamroom.rooms.experiments.call_diff import CallComparison, CallPair
    from jamroom.rooms.experiments.costs import CallTotals

# These explain a tick or set it up. They quote settings and timings, which can differ while the talk does not.
_NOT_COMPARED = (
    events.Floor, events.Exchange, events.SpecChanged, events.CueFired, events.Heading, events.Rest,
    events.MessagesHidden, events.MessagesRevealed, events.Stop, events.Unknown, RuleAnswer, MasterResumed,
)  # fmt: skip


class Setting(Struct, frozen=True):
    key: str  # as --set spells it
    a: Any
    b: Any


class Divergence(Struct, frozen=True, omit_defaults=True):
    tick: int
    a: Sequence[Event]  # what was said and done on that tick, with the stop of a run that had ended by then
    b: Sequence[Event]
    tick_in_b: int | None = None  # of two recordings: where the second made the same call


class Comparison(NamedTuple):
    parting: Divergence | None
    parting_in_words: Divergence | None
    settings: list[Setting]
    calls: "CallComparison | None" = None  # if both runs hold their requests
    usage: "dict[str, CallTotals] | None" = None


def compare_runs(a: Log, b: Log, ignored: Sequence[re.Pattern[str]] = ()) -> Comparison:
    if a.records.requests and b.records.requests:
        return _compare_programs(a, b, ignored)
    parting = first_difference(a, b)
    # An imported room has no settings of its own, only a cast.
    settings = differing_settings(a.head.spec, b.head.spec) if a.records.rules and b.records.rules else []
    return Comparison(parting, _first_difference_in(a, b, Message) if parting else None, settings)


def _compare_programs(a: Log, b: Log, ignored: Sequence[re.Pattern[str]]) -> Comparison:
    """A tick only says when a call ended, so the runs are compared call by call."""
    from jamroom.rooms.experiments.call_diff import CallComparison  # every fork imports this file
    from jamroom.rooms.experiments.costs import CallTotals, call_rows

    calls = CallComparison(a, b, ignored)

    def divergence(pair: "CallPair | None") -> Divergence | None:
        if pair is None or not (call := pair.a or pair.b):
            return None
        return Divergence(call.tick, calls.said(a, pair.a), calls.said(b, pair.b), pair.b.tick if pair.b else None)

    parting, stops = divergence(calls.first_difference), [log.head.stop for log in (a, b)]
    if parting is None and stops[0] and stops[1] and stops[0].reason != stops[1].reason:
        parting = Divergence(a.ticks, [stops[0]], [stops[1]])
    usage = {"a": CallTotals.of(call_rows(a)), "b": CallTotals.of(call_rows(b))}
    settings = [Setting(f"agents.{agent}.model", *models) for agent, models in calls.models.items()]
    return Comparison(parting, divergence(calls.first_other_reply), settings, calls, usage)


def first_difference(a: Log, b: Log) -> Divergence | None:
    """None if the two say and do the same throughout, and stop for the same reason on the same tick."""
    if found := _first_difference_in(a, b, Event):
        return found
    if a.ticks != b.ticks:
        return _at(min(a.ticks, b.ticks) + 1, a, b, Event)
    reasons = {log.head.stop and log.head.stop.reason for log in (a, b)}
    return _at(a.ticks, a, b, Event) if len(reasons) > 1 else None


def _first_difference_in(a: Log, b: Log, kind: type[Event]) -> Divergence | None:
    by_tick = [groupby(_actions(log, 0, log.ticks, kind), attrgetter("tick")) for log in (a, b)]
    for ours, theirs in zip_longest(*((list(actions) for _, actions in ticks) for ticks in by_tick), fillvalue=()):
        if list(map(_comparable, ours)) != list(map(_comparable, theirs)):
            return _at(min(actions[0].tick for actions in (ours, theirs) if actions), a, b, kind)
    return None


def _actions(log: Log, first: int, last: int, kind: type[Event]) -> Iterator[Event]:
    return (each for each in log.between(first, last) if isinstance(each, kind) and not isinstance(each, _NOT_COMPARED))


def _comparable(event: Event) -> object:
    if type(event) is Message:
        return event.tick, event.author, event.text, event.desk, event.to, event.kind
    return (event.tick, event.agent) if type(event) is Passed else event


def _at(tick: int, a: Log, b: Log, kind: type[Event]) -> Divergence:
    def happened(log: Log) -> list[Event]:
        actions = list(_actions(log, tick, tick, kind))
        return [*actions, log.head.stop] if log.head.stop and log.ticks <= tick else actions

    return Divergence(tick, happened(a), happened(b))


def differing_settings(a: RoomSpec, b: RoomSpec) -> list[Setting]:
    ours, theirs = dict(_settings(tables_of(a), "")), dict(_settings(tables_of(b), ""))
    return [Setting(key, ours.get(key), theirs.get(key)) for key in ours | theirs if ours.get(key) != theirs.get(key)]


def _settings(value: object, path: str) -> Iterator[tuple[str, object]]:
    name = "name" if path == ".stages" else "id"
    if isinstance(value, list) and value and all(isinstance(item, dict) and name in item for item in value):
        value = {item[name]: item for item in value}
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _settings(item, f"{path}.{key}")
    elif value != []:
        yield path.removeprefix(".policy")[1:], value


def brief_value(value: object, most: int = 40) -> str:
    """A setting's value, briefly."""
    text = msgspec.json.encode(value).decode()
    return text if len(text) <= most else text[: most - 1] + "…"
