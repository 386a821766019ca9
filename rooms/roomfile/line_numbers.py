"""Turning a path into a room's tables back into a line of its file."""

import re
from collections import Counter

from jamroom.engine.core.errors import Place

_HEADER = re.compile(r"\s*(\[\[?)\s*([\w.-]+)\s*\]")
_KEY = re.compile(r"""\s*["']?([\w-]+)["']?\s*[=.]""")


def spelt(place: Place) -> str:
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
