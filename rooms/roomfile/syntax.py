"""Parse TOML with a hint for each common mistake, and find the line that sets a key."""

import re
import tomllib
from collections import Counter
from typing import Any

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput, Place

_TOML_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)
_DOTTED = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.){0,200}+"|'[^'\n]{0,200}+')[ \t]*+)++""")
_HEADER = re.compile(r"\s*(\[\[?)\s*([\w.-]+)\s*\]")
_KEY = re.compile(r"""\s*["']?([\w-]+)["']?\s*[=.]""")
_TOML_HINTS = {
    "Invalid value": ' Text goes in straight quotes, as in id = "ada"; true and false are lower case.',
    "Cannot overwrite": " A key is set twice. Is a line such as [[agents]] or [[people]] missing above it?",
    "Cannot declare": " A table that repeats takes double brackets, as in [[agents]].",
    "Illegal character": ' Is a closing quote missing? Text of several lines goes between """ marks.',
    "Expected '='": ' Write key = value. If this line is part of a text, a """ is missing further up.',
    "Unclosed array": " Is a comma or a ] missing?",
    "Unescaped": " Double the backslash, or use 'single quotes'.",
}
# What comes along when a room is copied from a web page or a chat.
_PASTED = {
    ("\u00a0", "\u202f", "\u3000", "\u200b"): " That is an invisible character, such as a no-break space. Retype it.",
    ("```",): " Remove the ``` lines around the room.",
}


def parse_toml(text: str, label: str) -> dict[str, Any]:
    try:
        if has_too_deep_key(text):
            raise RecursionError
        tables = tomllib.loads(text)
        if _depth(tables) > limits.NESTING:
            raise RecursionError
    except RecursionError:
        raise BadInput(f"{label}: it is nested beyond the limit of {limits.NESTING} levels.") from None
    except ValueError as error:
        if text.lstrip().startswith(("{", "[{")):
            raise BadInput(f"{label}: this is JSON, not a room file. For a transcript, use replay.") from None
        found = _TOML_PLACE.fullmatch(str(error))
        fault = found[1] if found else str(error)
        where = f", line {found[2]}, column {found[3]}" if found and found[2] else ""
        culprit = text.split("\n")[int(found[2]) - 1][int(found[3]) - 1 :] if found and where else ""
        hints = [hint for start, hint in _PASTED.items() if culprit.startswith(start)]
        hint = next(iter(hints + [hint for start, hint in _TOML_HINTS.items() if fault.startswith(start)]), "")
        raise BadInput(f"{label}{where}: not valid TOML: {fault[0].lower()}{fault[1:]}.{hint}") from None
    return tables


def has_too_deep_key(text: str) -> bool:
    """The parser's time and memory grow with the square of a key's dots."""
    runs = (run for run in _DOTTED.finditer(text) if run[0].count(".") > limits.NESTING)
    return any(text.startswith(("=", "]"), run.end()) or run[0].count(".") > 10 * limits.NESTING for run in runs)


def _depth(value: object) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inner is None else 1 + max(map(_depth, inner), default=0)


def dotted_path(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")


def line_of(place: Place, text: str) -> int | None:
    """The line that sets the longest start of `place`. TOML parsers keep no positions."""
    lines: dict[Place, int] = {}
    table: Place = ()
    seen: Counter[str] = Counter()
    in_long_string = False
    for number, line in enumerate(text.split("\n"), 1):
        if in_long_string:
            pass
        elif header := _HEADER.match(line):
            name, *inner = header[2].split(".")
            if header[1] == "[[" and not inner:
                seen[name] += 1
            table = (name, seen[name] - 1, *inner) if seen[name] else (name, *inner)
            lines.setdefault((name,), number)
            lines.setdefault(table, number)
        elif key := _KEY.match(line):
            lines.setdefault((*table, key[1]), number)
        if (line.count('"""') + line.count("'''")) % 2 == 1:
            in_long_string = not in_long_string
    return next((lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in lines), None)
