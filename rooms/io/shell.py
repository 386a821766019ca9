"""Commands for the user to paste, in the quoting of their system."""

import re
import shlex
import sys
from collections.abc import Iterable


def command_line(words: Iterable[object]) -> str:
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, map(str, words)))


def _for_windows(word: str) -> str:
    """Double quotes are all that cmd knows, and `list2cmdline` leaves `&` and its like outside them."""
    if re.fullmatch(r"[\w.:/\\+=-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|\Z)', lambda found: 2 * found[1] + 2 * found[2], word) + '"'
