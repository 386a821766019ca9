"""Whether two requests ask a model the same thing.

A *matcher* names something that must be the same, such as the messages. A *tolerance* names a kind of value that may
differ inside it, such as the clock's time. Texts are searched only near the places where they differ.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import product, zip_longest
from typing import NamedTuple

import msgspec

from jamroom.engine.llm import providers
from jamroom.engine.llm.packing import shared_length
from jamroom.engine.llm.request import Request

OPERATOR_PREFIX = "[operator]: "
REACH = 200  # how far from a difference the ends of its value may be

Part = tuple[str, str]  # what it is, such as "the user message", and its text
Matcher = Callable[[Request], Iterable[Part]]


def _as_json(value: object) -> str:
    return msgspec.json.encode(value, order="sorted").decode()


def _messages(request: Request) -> Iterator[Part]:
    for item in request.items:
        if item.role != "thought" and not item.text.startswith(OPERATOR_PREFIX):
            what = f"tool {item.role}" if item.role in ("call", "result") else f"{item.role} message"
            yield f"the {what} {item.tool or item.name}".rstrip(), item.text


def _tools(request: Request) -> Iterator[Part]:
    for name, tool in sorted(request.tools.items()):
        yield f"the tool {name}", _as_json(providers.as_offered(tool))


MATCHERS: dict[str, Matcher] = {
    "api": lambda request: [("the API", request.kind)],
    "response_format": lambda request: [("the response format", _as_json(providers.response_format(request.body)))],
    "tool_choice": lambda request: [("the tool choice", _as_json(providers.tool_choice(request.body)))],
    "tools": _tools,
    "messages": _messages,
}


class Tolerance(NamedTuple):
    name: str
    pattern: str
    allows: Callable[[re.Match[str], re.Match[str]], bool] = lambda old, new: True


class Allowed(NamedTuple):
    """A value that differs, and the name of the tolerance that lets it."""

    tolerance: str
    old: str
    new: str


class Difference(NamedTuple):
    """The first thing that differs and may not. A part that one request lacks is two empty strings."""

    old: Part
    new: Part
    old_at: int = 0  # where in each text
    new_at: int = 0


class RequestComparer:
    """Texts that differ are compared again without what `ignored` matches.

    `clean` is first applied to the old one, as it may have been saved with less masked.
    """

    def __init__(
        self,
        tolerances: Sequence[Tolerance],
        matchers: Iterable[Matcher] = MATCHERS.values(),
        clean: Callable[[str], str] = str,
        ignored: Sequence[re.Pattern[str]] = (),
    ) -> None:
        self._tolerances, self._matchers, self._ignored = tolerances, list(matchers), ignored
        self._clean = cache(clean)
        self._parts: dict[Part, Part] = {}
        self._compared: dict[tuple[Part, Part], list[Allowed] | Difference] = {}

    def parts(self, request: Request) -> tuple[Part, ...]:
        """What must match. Equal parts are one object, so a history is kept once and compares at once."""
        return tuple(self._parts.setdefault(part, part) for matcher in self._matchers for part in matcher(request))

    def compare(self, old: Sequence[Part], new: Sequence[Part]) -> list[Allowed] | Difference:
        allowed: list[Allowed] = []
        for pair in zip_longest(old, new, fillvalue=("", "")):
            if pair[0] is not pair[1]:
                if pair not in self._compared:
                    self._compared[pair] = self._compare_part(*pair)
                if isinstance(result := self._compared[pair], Difference):
                    return result
                allowed += result
        return allowed

    def _compare_part(self, old: Part, new: Part) -> list[Allowed] | Difference:
        if old[0] != new[0]:
            return Difference(old, new)
        if isinstance(result := self._walk(old, new), list):
            return result
        texts = self._clean(old[1]), new[1]
        for pattern in self._ignored:
            texts = pattern.sub("", texts[0]), pattern.sub("", texts[1])
        return result if texts == (old[1], new[1]) else self._walk((old[0], texts[0]), (new[0], texts[1]))

    def _walk(self, old: Part, new: Part) -> list[Allowed] | Difference:
        """Goes along both texts, and steps over each difference that is inside a value which may differ."""
        allowed: list[Allowed] = []
        old_at = new_at = 0
        while True:
            same = shared_length(old[1], old_at, new[1], new_at)
            old_at, new_at = old_at + same, new_at + same
            if (old_at, new_at) == (len(old[1]), len(new[1])):
                return allowed
            steps = (step for each in self._tolerances for step in _steps(each, old[1], old_at, new[1], new_at))
            if not (step := next(steps, None)):
                return Difference(old, new, old_at, new_at)
            value, old_at, new_at = step
            allowed.append(value)


def _steps(tolerance: Tolerance, old: str, old_at: int, new: str, new_at: int) -> Iterator[tuple[Allowed, int, int]]:
    """Each way in which the tolerance explains the difference at these places, with where the texts then go on."""
    if olds := _values_at(tolerance.pattern, old, old_at):
        for was, now in product(olds, _values_at(tolerance.pattern, new, new_at)):
            if old_at - was.start() == new_at - now.start() and was[0] != now[0] and tolerance.allows(was, now):
                yield Allowed(tolerance.name, was[0], now[0]), was.end(), now.end()


def _values_at(pattern: str, text: str, at: int) -> list[re.Match[str]]:
    """The matches that hold or touch this place."""
    nearby = re.compile(pattern).finditer(text, max(0, at - REACH), at + REACH)
    return [each for each in nearby if each.start() <= at <= each.end()]
