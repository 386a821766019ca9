"""The kinds of value that may differ between two runs of a program that has not changed."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from hashlib import sha256
from typing import NamedTuple

from jamroom.engine.llm.providers import ID_PREFIXES
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.comparing import Allowed, Tolerance
from jamroom.engine.provenance.volatile import DATE, MONTHS, TIME, TIMESTAMP, UUID, WEEKDAY

SLACK = timedelta(seconds=2)
_WORD = r"[\w+-]+(?:[.:][\w+-]+)*"  # a UUID, a decimal or a time is one


class Period(NamedTuple):
    """When a run took place. `start` is in the time zone of its machine."""

    start: datetime
    end: datetime


PROVIDER_ID = Tolerance("provider's id", rf"\b(?:{'|'.join(ID_PREFIXES)})[_-](?=[a-z_]*[A-Z\d])[A-Za-z\d_-]{{8,}}")


def _are_random(was: re.Match[str], now: re.Match[str]) -> bool:
    """A short hex id is sometimes all digits or all letters, but two that are both are numbers or words."""
    old, new = was[0], now[0]
    same_kind = len(old) == len(new) and old.rpartition("_")[0] == new.rpartition("_")[0]
    return same_kind and any(re.search(r"\d", each) and re.search("[A-Za-z]", each) for each in (old, new))


RANDOM_ID = Tolerance(
    "random id",
    rf"{UUID}|\b0x[0-9a-f]{{6,16}}\b|\b[a-z]{{2,12}}[_-][A-Za-z0-9]{{12,64}}\b|(?<![^\W_])[0-9a-f]{{6,64}}(?![^\W_])",
    _are_random,
)


def strict_tolerances(recorded: Log, other: Log | None = None) -> list[Tolerance]:
    """What may differ between two recordings of a program that has not changed. `other` defaults to a run from now."""
    started = datetime.now().astimezone()
    then, later = _period_of(recorded), other and _period_of(other)
    tolerances = [temporary_folder(tempfile.gettempdir()), PROVIDER_ID]
    if then and (later or other is None):
        tolerances.append(clock(then, lambda: later or Period(started, datetime.now(UTC))))
    if sites := {site for log in (recorded, other) if log and log.header.program for site in log.header.program.varies}:
        tolerances.append(learned(sites))
    return tolerances


def site_of(value: re.Match[str]) -> str:
    """Identifies a value by the words around it on its line. It is a digest, so that it gives none of them away."""
    text, (start, end) = value.string, value.span()
    before = without_values(text[max(0, start - 200) : start].rpartition("\n")[2])[-30:]
    after = without_values(text[end : end + 100].partition("\n")[0])[:10]
    # With no words around it, only the value itself tells it from others.
    own = "" if re.search(r"[^\W\d_]", before + after) else value[0]
    return sha256(f"{before}\0{own}\0{after}".encode(errors="replace")).hexdigest()[:12]


def without_values(text: str) -> str:
    """The text with # for each number and id."""
    return re.sub(_WORD, lambda word: "#" if _is_a_value(word[0]) else word[0], text)


def _is_a_value(word: str) -> bool:
    return any(map(str.isdigit, word)) or (len(word) >= 8 and len(re.findall("[a-z][A-Z]", word)) > 1)


def learned(sites: Container[str]) -> Tolerance:
    return Tolerance("learned value", _WORD, lambda old, new: _is_a_value(old[0] + new[0]) and site_of(old) in sites)


class SiteCollector:
    """Wraps a tolerance, and notes where it was used. By default it allows any number or id to differ."""

    def __init__(self, tolerance: Tolerance | None = None) -> None:
        self._inner = tolerance or Tolerance("varying value", _WORD, lambda old, new: _is_a_value(old[0] + new[0]))
        self.tolerance = self._inner._replace(allows=self._allows)
        self._seen: dict[Allowed, set[str]] = defaultdict(set)

    def _allows(self, old: re.Match[str], new: re.Match[str]) -> bool:
        if allows := self._inner.allows(old, new):
            self._seen[Allowed(self._inner.name, old[0], new[0])].add(site_of(old))
        return allows

    def by_site(self, allowed: Iterable[Allowed]) -> dict[str, list[Allowed]]:
        """Only `allowed` counts, since a request is also compared with calls that are not its own."""
        sites = defaultdict(list)
        for value in allowed:
            for site in sorted(self._seen.get(value, ())):
                sites[site].append(value)
        return dict(sites)


def _period_of(log: Log) -> Period | None:
    with suppress(ValueError, OverflowError, OSError):  # it holds no time, or one that is out of range
        times = [datetime.fromtimestamp(each.time).astimezone() for each in log.messages if each.time]
        if log.header.program and log.header.program.started:
            start = datetime.fromisoformat(log.header.program.started)
            return Period(start.astimezone(start.tzinfo), max(times))
        return Period(min(times) - timedelta(minutes=2), max(times))  # it began shortly before its first reply
    return None


def temporary_folder(root: str) -> Tolerance:
    """A folder directly in a temporary directory, such as this machine's `root`. The rest of a path must match."""
    roots = rf"(?:{re.escape(root)}|/tmp|/var/tmp|(?:/private)?/var/folders/[\w+-]+/[\w+-]+/T)"
    return Tolerance(
        "temporary folder",
        rf"(?<![\w/]){roots}/(?:(?:pytest-of-[^/\s]+/)?pytest-\d+/[\w-]+|tmp\.?\w{{6,}}|[\w-]++(?!\.\w))",
    )


def clock(then: Period, now: Callable[[], Period]) -> Tolerance:
    """A date or time may differ only if each run's value is what the clock read during that run."""

    def allows(old: re.Match[str], new: re.Match[str]) -> bool:
        current = now()
        zones = [timezone(timedelta(hours=hours)) for hours in (*range(-11, 14), 5.5)]
        pairs = [(then.start.tzinfo, current.start.tzinfo), *zip(zones, zones, strict=True)]
        return any(
            _was_read(old[0], then.start.astimezone(one), then.end)
            and _was_read(new[0], current.start.astimezone(other), current.end)
            for one, other in pairs
        )  # fmt: skip

    return Tolerance("clock", "|".join((TIMESTAMP, DATE, TIME, WEEKDAY)), allows)


def _was_read(value: str, start: datetime, end: datetime) -> bool:
    """Whether a clock in the time zone of `start` showed this value at some moment up to `end`."""
    start, end = start - SLACK, end + SLACK
    numbers = [int(each) for each in re.findall(r"\d+", value)]
    if re.fullmatch(TIMESTAMP, value):
        return start <= datetime.fromtimestamp(int(value[:10]), UTC) <= end
    if time := re.match(r"(\d+):(\d+)(?::(\d+))?", value):
        hour, half = numbers[0], re.search("(?i)[ap](?=m)", value)
        hour = hour % 12 + 12 * (half[0] in "pP") if half else hour
        shown = timedelta(hours=hour, minutes=numbers[1], seconds=int(time[3] or 0))
        lasts = timedelta(seconds=1 if time[3] else 60)
        return any(start - lasts < day + shown <= end for day in _midnights(start, end))
    if not numbers:
        weekday = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun").index(value[:3])
        return any(day.weekday() == weekday for day in _midnights(start, end))
    numbers += [number for number, month in enumerate(MONTHS, 1) if month[:3] in value]
    return any(
        sorted(numbers) in map(sorted, ([day.year, day.month, day.day], [day.month, day.day], [day.year, day.month]))
        for day in _midnights(start, end)
    )


def _midnights(start: datetime, end: datetime) -> Iterator[datetime]:
    first = start.replace(hour=0, minute=0, second=0, microsecond=0)
    return (first + timedelta(days) for days in range(min((end - first).days, 31) + 1))
