"""The one grammar of markers, such as `!claim /users`, `!support #canary ^3` and `§end`.

A marker is a sign and a word in any letter case, at a word boundary and outside code. What it means is up to the
protocol. `#name` is a topic, `^3` cites message 3 and `>3` aims at it.
"""

import re

from msgspec import Struct

from jamroom.engine.text.cache import cache_short_texts
from jamroom.engine.text.code import without_code
from jamroom.engine.text.words import caseless

_NAME = r"[\w-]{1,80}(?:[./][\w-]{1,80}){0,8}"
# Any word can be the first name. Later ones need their "/" or "#", or they would be the rest of the sentence.
_NAMES = rf"[/#]?{_NAME}(?:,?(?: and)? [/#]{_NAME}){{0,64}}"
_MARKER = re.compile(  # it opens with the sign, and so is found many times sooner
    rf"[!§](?<![\w!§].)(?P<name>[a-z]+)(?![\w-])(?::?[ \t]+(?:the )?(?P<names>{_NAMES}))?", re.IGNORECASE
)
_REST_OF_LINE = re.compile(".*")

TOPIC_NAME = r"\w+(?:[-.]\w+)*"
TOPIC = re.compile(rf"(?<!\w)#({TOPIC_NAME})")
CITATION = re.compile(r"(?<![\w-])(?P<sign>[\^>])(?P<seq>[0-9]{1,9})\b")

# What the screen and the exported page set off. It is stricter, since `#1` and `!a` in prose should stay plain.
STYLED = r"(?<![\w&/#-])(?:(?P<marker>[!§][a-zA-Z]{3,})|(?P<topic>#[^\W\d][\w-]*)|[\^>](?P<cited>\d{1,9})\b)"


class Marker(Struct, frozen=True, gc=False):
    name: str  # in lower case
    about: tuple[str, ...]  # the names that follow it, each made `bare`
    line: str | None  # the rest of the line that it opens; None if it stands inside one


def markers_in(text: str) -> tuple[Marker, ...]:
    return _markers_in(text) if "!" in text or "§" in text else ()


@cache_short_texts
def _markers_in(text: str) -> tuple[Marker, ...]:
    prose, markers, read_to = f"\n{without_code(text)}", [], 0
    for found in _MARKER.finditer(prose):
        about = tuple(bare(word) for word in (found["names"] or "").split() if word != "and")
        opens_a_line = prose[read_to : found.start()].rstrip(" \t").endswith("\n")
        rest = _REST_OF_LINE.match(prose, found.end("name")) if opens_a_line else None
        markers.append(Marker(found["name"].lower(), about, rest[0] if rest else None))
        read_to = found.end()
    return tuple(markers)


def bare(name: str) -> str:
    """One spelling for `/users`, `Users,`, `#users` and `api/users.py`."""
    return caseless(name).strip("/#,").rpartition("/")[2].partition(".")[0]
