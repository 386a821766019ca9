"""Reading TOML, with a mend for each common slip."""

import re
import tomllib
from typing import Any

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput

_TOML_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)
_DOTTED = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.){0,200}+"|'[^'\n]{0,200}+')[ \t]*+)++""")
_TOML_MENDS = {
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
        if has_endless_key(text):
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
        mends = [mend for start, mend in _PASTED.items() if culprit.startswith(start)]
        mend = next(iter(mends + [mend for start, mend in _TOML_MENDS.items() if fault.startswith(start)]), "")
        raise BadInput(f"{label}{where}: not valid TOML: {fault[0].lower()}{fault[1:]}.{mend}") from None
    return tables


def has_endless_key(text: str) -> bool:
    """The parser's time and memory grow with the square of a key's dots."""
    runs = (run for run in _DOTTED.finditer(text) if run[0].count(".") > limits.NESTING)
    return any(text.startswith(("=", "]"), run.end()) or run[0].count(".") > 10 * limits.NESTING for run in runs)


def _depth(value: object) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inner is None else 1 + max(map(_depth, inner), default=0)
