"""Whether two requests ask a model the same thing.

A *matcher* names something that must be the same, such as the messages. A *tolerance* names a kind of value that may
differ inside it, such as the clock's time. Equal texts are never searched, and each unequal pair is searched once.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import msgspec

from jamroom.engine.llm import providers
from jamroom.engine.llm.packing import shared_length
from jamroom.engine.llm.request import Request

OPERATOR_PREFIX = "[operator]: "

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
    allows: Callable[[str, str], bool] = lambda old, new: True  # given two values that both fit the pattern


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
    """`clean` is applied to an old text before it is found to differ, as it may have been saved with less masked."""

    def __init__(
        self,
        tolerances: Sequence[Tolerance],
        matchers: Iterable[Matcher] = MATCHERS.values(),
        clean: Callable[[str], str] = str,
    ) -> None:
        self._tolerances, self._matchers, self._clean = tolerances, list(matchers), clean
        self._values = re.compile("|".join(f"(?:{each.pattern})" for each in tolerances) or "(?!)")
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
        old, allowed = (old[0], self._clean(old[1])), []
        for (old_at, was), (new_at, now) in zip_longest(self._split(old[1]), self._split(new[1]), fillvalue=(0, "")):
            if was == now:
                continue
            if not (name := self._tolerance_for(was, now)):
                same = shared_length(old[1], old_at, new[1], new_at)
                return Difference(old, new, old_at + same, new_at + same)
            allowed.append(Allowed(name, was, now))
        return allowed

    def _split(self, text: str) -> Iterator[tuple[int, str]]:
        """The values that may differ, and the stretches between them, each with where it starts."""
        at = 0
        for found in self._values.finditer(text):
            yield from ((at, text[at : found.start()]), (found.start(), found[0]))
            at = found.end()
        yield from ((at, text[at:]), (len(text), ""))

    def _tolerance_for(self, old: str, new: str) -> str:
        for name, pattern, allows in self._tolerances:
            if re.fullmatch(pattern, old) and re.fullmatch(pattern, new) and allows(old, new):
                return name
        return ""
