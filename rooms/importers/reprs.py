"""Printed Python values as plain data. They are parsed, never evaluated.

An object such as `TextMessage(source='ada')` becomes a dict of its keywords. Python's own `ast` will not do: it
rejects `<Image object at 0x7f>` and what `print` makes of a Pydantic model, and cannot say where a value ends.
"""

import codecs
import re
from json import JSONDecodeError
from typing import Any

from jamroom.engine.core import limits
from jamroom.engine.llm.content import CLASS, as_json
from jamroom.engine.text.wording import well_formed

_GAP = re.compile(r"\s*+")
_STRING = re.compile(r"""b?(?:'((?:[^'\\\n]++|\\.)*+)'|"((?:[^"\\\n]++|\\.)*+)")""")
_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4})""")
_WORD = re.compile(r"[-+\w.]++(?:\[[\w.]++\](?=\())?")
_OPAQUE = re.compile(r"<(?:[^<>\n]++|<[^<>\n]*+>)*+>")
_KEYWORD = re.compile(r"([A-Za-z_]\w*+)=")
_CONSTANTS = {"None": None, "True": True, "False": False}
_CLOSERS = {"[": "]", "(": ")", "{": "}"}


def decode_repr(text: str, at: int) -> tuple[Any, int]:
    """The value that starts at `at`, and where it ends. Raises JSONDecodeError, as `decode_json` does."""
    if not _KEYWORD.match(text, at):
        return _value(text, at, 0)
    fields = {}  # print(model) gives `a=1 b=2`
    while keyword := _KEYWORD.match(text, at):
        fields[keyword[1]], at = _value(text, keyword.end(), 1)
        if text.startswith(" ", at):
            at += 1
    return fields, at


def whole_repr(text: str) -> Any:
    """The value that is all of the text, or None if there is no such value."""
    try:
        value, end = decode_repr(text, 0)
    except JSONDecodeError:
        return None
    return None if text[end:].strip() else value


def _skip_space(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _value(text: str, at: int, depth: int) -> tuple[Any, int]:
    if string := _STRING.match(text, at):
        pieces = []
        while string:  # pprint splits a long string over lines
            pieces.append(_ESCAPE.sub(_unescaped, string[1] or string[2] or ""))
            at = string.end()
            string = _STRING.match(text, _skip_space(text, at))
        return well_formed("".join(pieces)), at
    if (opener := text[at : at + 1]) in _CLOSERS:
        items, fields, at = _inside(text, at, depth + 1)
        # pprint wraps a split string in brackets.
        lone_string = opener == "(" and len(items) == 1 and text[at - 2] in "'\""
        return items[0] if lone_string else fields if fields or (opener == "{" and not items) else items, at
    if opaque := _OPAQUE.match(text, at):
        return {CLASS: "Image"} if "Image object" in opaque[0] else opaque[0], opaque.end()
    if not (word := _WORD.match(text, at)):
        raise JSONDecodeError("a value is missing", text, at)
    if text.startswith("(", word.end()):
        items, fields, at = _inside(text, word.end(), depth + 1)
        return {CLASS: word[0], **({"args": items} if items else {}), **fields}, at
    return _constant(word[0]), word.end()


def _inside(text: str, at: int, depth: int) -> tuple[list[Any], dict[str, Any], int]:
    """The plain items and the named ones between the bracket at `at` and its closing bracket."""
    if depth > limits.NESTING:
        raise limits.too_deep()
    closer = _CLOSERS[text[at]]
    items, fields = [], {}
    at = _skip_space(text, at + 1)
    while not text.startswith(closer, at):
        if keyword := _KEYWORD.match(text, at):
            fields[keyword[1]], at = _value(text, keyword.end(), depth)
        else:
            item, at = _value(text, at, depth)
            if text.startswith(":", at):
                key = item if type(item) is str else as_json(item)
                fields[key], at = _value(text, _skip_space(text, at + 1), depth)
            else:
                items.append(item)
        at = _skip_space(text, at)
        if not text.startswith((",", closer), at):
            raise JSONDecodeError("a comma is missing", text, at)
        at = _skip_space(text, at + 1 if text[at] == "," else at)
    return items, fields, at + 1


def _unescaped(escape: re.Match[str]) -> str:
    return codecs.decode(escape[0], "unicode_escape")


def _constant(word: str) -> Any:
    for number in (int, float):
        try:
            return number(word)
        except ValueError:
            pass
    return _CONSTANTS.get(word, word)
