"""The `!signals` in a text: at a word boundary, outside code, each with the names that follow it."""

import re

from msgspec import Struct

from jamroom.engine.text.code import without_code
from jamroom.engine.text.words import fold

_NAME = r"[\w-]{1,80}(?:[./][\w-]{1,80}){0,8}"
# Any word can be the first name. Later ones need their "/" or "#", or they would be the rest of the sentence.
_SIGNAL = re.compile(
    rf"(?<![\w!§])[!§]([a-z]+)(?![\w-])(?::?[ \t]+(?:the )?([/#]?{_NAME}(?:,?(?: and)? [/#]{_NAME}){{0,64}}))?",
    re.IGNORECASE,
)

# What the screen and the exported page set off: a marker, a topic, and the number of a cited message.
STYLED = r"(?<![\w&/#-])(?:(?P<marker>[!§][a-z]{3,})|(?P<topic>#[^\W\d][\w-]*)|[\^>](?P<cited>\d{1,9})\b)"


class Signal(Struct, frozen=True, gc=False):
    name: str
    about: tuple[str, ...]


def signals_in(text: str) -> list[Signal]:
    if "!" not in text and "§" not in text:
        return []
    return [
        Signal(name.lower(), tuple(bare(word) for word in names.split() if word != "and"))
        for name, names in _SIGNAL.findall(without_code(text))
    ]


def bare(name: str) -> str:
    """One spelling for `/users`, `Users,`, `#users` and `api/users.py`."""
    return fold(name).strip("/#,").rpartition("/")[2].partition(".")[0]
