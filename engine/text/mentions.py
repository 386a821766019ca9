"""Finding the `@names` in a text and whom they reach."""

import re
from collections.abc import Container, Iterable
from functools import cache
from typing import Annotated

from msgspec import Meta, Struct

from jamroom.engine.text.code import without_code
from jamroom.engine.text.words import UNSPACED, caseless

EVERYONE = "everyone"
PING_LIMIT = 50
MOST_MARKED = 10_000  # in one message; later ones are plain text
NOBODY = ""

Offset = Annotated[int, Meta(ge=0)]

_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
    "\u1160-\u11ff\u1ab0-\u1aff\u1dc0-\u1dff\u3099\u309a\ufe00-\ufe0f"
)
_LETTER = rf"[^\W_{UNSPACED}]"
# These two are slow to compile and seldom needed.
_UNSPACED_NAME = rf"[{UNSPACED}]{{1,8}}"
_IN_A_WORD = rf"(?:{_LETTER}|[{_MARKS}])[_+%]*$|@$"
_PLAIN_MENTION = re.compile(r"(?<![^ \n])@([A-Za-z0-9]++)(?=\.?(?:[ ,:;?!\n]|\Z))")
_IN_A_URL = re.compile(r"://|\bwww\.|\w\.[a-z]{2,}[/?]|^mailto:")
_URL_CHARACTERS = re.compile(r"[!#-(*-;=?-~]*")
_DOMAIN = re.compile(r"[A-Za-z\d-]+\.[a-z]{2,}")


class Mention(Struct, frozen=True, array_like=True, gc=False):
    """An `@name` in a text. An empty span is an addressee that a source recorded beside the text."""

    start: Offset
    end: Offset
    target: str  # an id, "#desk", "everyone", or "" for a name that reaches nobody
    pings: bool


class Aliases:
    """Every name that can follow an `@`, and its target."""

    def __init__(self, named: Iterable[tuple[str, str]]) -> None:
        self._targets: dict[str, str] = {}
        self._prefixes: set[str] = set()
        for alias, target in (*named, (EVERYONE, EVERYONE), ("here", EVERYONE), ("channel", EVERYONE)):
            if not alias:
                continue
            folded = caseless(alias)
            self._targets[folded] = target if self._targets.get(folded, target) == target else NOBODY
            self._prefixes.update(
                caseless(alias[: piece.start()]) for piece in _pieces(alias.isascii()).finditer(alias)
            )
        self._unmistakable = self._targets.keys() - self._prefixes  # no longer name begins with one of these

    def target(self, name: str) -> str:
        return self._targets.get(caseless(name), NOBODY)

    def find(self, text: str, author: str, unreachable: Container[str] = ()) -> tuple[Mention, ...]:
        prose = without_code(text)
        found: list[Mention] = []
        pinged: set[str] = set()
        resolved = 0
        at = prose.find("@")
        while at >= 0 and len(found) < MOST_MARKED:
            if (plain := _PLAIN_MENTION.match(prose, at)) and (name := plain[1].lower()) in self._unmistakable:
                end, target = plain.end(), self._targets[name]  # as nearly every mention is
            else:
                end, target = self._longest(prose, at + 1) if _opens(prose, at) else (at + 1, NOBODY)
            if end > at + 1 and target != author:
                if target != NOBODY:
                    resolved += 1
                pings = (
                    target != NOBODY and resolved <= PING_LIMIT and target not in pinged and target not in unreachable
                )
                pinged.add(target)
                found.append(Mention(at, end, target, pings))
            at = prose.find("@", end)
        return tuple(found)

    def _longest(self, text: str, start: int) -> tuple[int, str]:
        best = None
        end = start
        while piece := _pieces(text.isascii()).match(text, end):
            end = piece.end()
            name = caseless(text[start:end])
            if name in self._targets:
                best = end, self._targets[name]
            if name not in self._prefixes:
                break
        return best or (_end_of_unknown_name(text, start), NOBODY)


@cache
def _pieces(ascii_only: bool) -> re.Pattern[str]:
    """An alias is a run of whole pieces, which is why `@bo` is not found in `@bob` or `@bo-team`.

    The pattern for every script takes milliseconds to compile, so it waits for text that needs it.
    """
    word, marks = ("[A-Za-z0-9]++", "") if ascii_only else (rf"(?:{_LETTER}++|[{_MARKS}])++", rf"[{_MARKS}]*+")
    return re.compile(rf"{word}(?:(?:[-_]++|\.(?=[a-z\d])){word})*+|.{marks}", re.DOTALL)


def _opens(text: str, at: int) -> bool:
    if at == 0 or text[at - 1] in " \n":
        return True
    before = text[max(0, at - 300) : at]
    if re.search(_IN_A_WORD, before[-8:]):
        return False
    if (before[-1].isalnum() or before[-1] in ".-") and _DOMAIN.match(text, at + 1, at + 100):
        return False
    token = _URL_CHARACTERS.match(before[::-1])
    return not (token and _IN_A_URL.search(token[0][::-1]))


def _end_of_unknown_name(text: str, start: int) -> int:
    first = start + 1 if text.startswith("#", start) else start
    name = re.compile(_UNSPACED_NAME).match(text, first) or _pieces(text.isascii()).match(text, first)
    return name.end() if name and name[0][0].isalnum() else start
