"""Parsing JSON that came from anywhere."""

import json
import re
from itertools import accumulate
from typing import Any

import msgspec

from engine import limits

_STRING = re.compile(rb'"[^"]*"')
_NOT_A_BRACKET = bytes(set(range(256)) - set(b'[]{}"'))
_STEP = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1, ord('"'): 0}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_json(text: str | bytes) -> Any:
    """Raises ValueError for what is not JSON, and OverLimit for what is nested too deep."""
    data = text.encode() if isinstance(text, str) else text
    if len(data) > limits.NESTING and data.count(b"{") + data.count(b"[") > limits.NESTING:
        _check_depth(data)
    try:
        return msgspec.json.decode(data)
    except ValueError:
        # Python's own encoder writes NaN and lone surrogates, which strict JSON has not.
        lenient = json.loads(data.decode(errors="replace"), strict=False, parse_constant=lambda _: None)
        return json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(lenient, ensure_ascii=False)))


def _check_depth(data: bytes) -> None:
    marks = data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_A_BRACKET)
    depths = accumulate(map(_STEP.__getitem__, _STRING.sub(b"", marks)))
    if any(map(limits.NESTING.__lt__, depths)):
        raise limits.OverLimit(f"its JSON is nested beyond the limit of {limits.NESTING} levels.")
