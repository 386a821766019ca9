"""Parsing JSON that came from anywhere."""

import json
import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from jamroom.engine.core import limits
from jamroom.rooms.io.files import encoding_of

LONG_TEXT = 10_000  # bytes; from here on it is quicker to walk a value than to count its brackets

_STRING = re.compile(rb'"[^"]*"')
_NOT_A_BRACKET = bytes(set(range(256)) - set(b'[]{}"'))
_STEP = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1, ord('"'): 0}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

_decode_strictly = msgspec.json.Decoder().decode
# Python's own encoder writes NaN and lone surrogates, which strict JSON has not.
_LENIENT = json.JSONDecoder(
    strict=False, parse_constant=lambda _: None, parse_int=lambda digits: int(digits) if len(digits) < 99 else digits
)


def parse_json(text: str | bytes) -> Any:
    """Raises ValueError for what is not JSON, and OverLimit for what is nested too deep."""
    data = text.encode() if isinstance(text, str) else text
    try:
        value = _decode_strictly(data)
    except RecursionError:
        raise limits.too_deep() from None
    except ValueError:
        _check_depth(data)
        return _without_lone_surrogates(_LENIENT.decode(data.decode(encoding_of(data), errors="replace")))
    if len(data) > LONG_TEXT or data.count(b"{") + data.count(b"[") > limits.NESTING:
        _check_depth_of_value(value)
    return value


def json_in(value: Any) -> Any:
    """What a field holds, where it may have been saved as a string of JSON. Any other string stays as it is."""
    if type(value) is not str or not value.lstrip().startswith(("{", "[")):
        return value
    try:
        return parse_json(value)
    except ValueError:
        return value


def as_list(value: Any) -> list[Any]:
    """For a field that may hold one item or a list of them."""
    return value if type(value) is list else [value]


def decode_json(text: str, at: int) -> tuple[Any, int]:
    """The value that starts at `at` in a longer text, and where it ends."""
    try:
        value, end = _LENIENT.raw_decode(text, at)
    except RecursionError:
        raise limits.too_deep() from None
    except json.JSONDecodeError as error:
        _check_depth(text[at : error.pos].encode())
        raise
    _check_depth(text[at:end].encode())
    return _without_lone_surrogates(value) if _ESCAPED_SURROGATE.search(text, at, end) else value, end


def _without_lone_surrogates(value: Any) -> Any:
    text, lone = _LONE_SURROGATE.subn("\ufffd", json.dumps(value, ensure_ascii=False))
    return _LENIENT.decode(text) if lone else value


def _check_depth_of_value(value: Any) -> None:
    level: list[Any] = [[value]]
    for _ in range(limits.NESTING + 1):
        inside = (each.values() if type(each) is dict else each for each in level)
        level = [each for values in inside for each in values if type(each) is dict or type(each) is list]
        if not level:
            return
    raise limits.too_deep()


def _check_depth(data: bytes) -> None:
    matches = data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_A_BRACKET)
    steps = (_STEP[bracket] for bracket in _STRING.sub(b"", matches))
    if max(accumulate(steps), default=0) > limits.NESTING:
        raise limits.too_deep()


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """The value with every string in it changed."""
    match value:
        case str():
            return change(value)
        case list() | tuple():
            return [map_strings(item, change) for item in value]
        case dict():
            return {map_strings(key, change): map_strings(item, change) for key, item in value.items()}
        case msgspec.Struct():
            return replace(value, **{name: map_strings(item, change) for name, item in asdict(value).items()})
    return value
