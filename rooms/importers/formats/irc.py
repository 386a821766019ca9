"""IRC logs: `[12:00] <nick> text`. A text that starts with another's `nick:` is addressed to them."""

import re
from collections.abc import Iterator

from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import SYSTEM, Entry, Record
from jamroom.rooms.importers.times import time_of

PROBED_LINES = 200

TIME = r"(?:\[[^\]\n]{0,25}?\d:\d\d[^\]\n]{0,20}\]|(?:\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d(?::\d\d)?)[ \t]++"
_LINE = re.compile(
    rf"""[ \t]*+(?P<time>{TIME})?
    (?: <[ @+%~&]?(?P<nick>[^\s<>][^<>]{{0,59}})>(?:\s|$)
      | (?=\*\ (?P<actor>\S++)\ )
      | (?P<server>[-*=<>!]{{3}}\ )
    )?
    (?P<text>.*)""",
    re.VERBOSE,
)
_ADDRESS = re.compile(r"([^:,]{1,60})[:,](?!//)")


def _lines(text: str) -> Iterator[re.Match[str]]:
    return (found for line in text.split("\n") if line.strip() and (found := _LINE.match(line)))


def _recognises(sample: Sample) -> bool:
    lines = list(_lines(sample.opening))[:PROBED_LINES]
    # Markup also starts lines with <name>, but closes them.
    spoken = sum(bool(line["nick"]) and (bool(line["time"]) or "</" not in sample.opening) for line in lines)
    others = sum(not line["nick"] and any(line.group("time", "actor", "server")) for line in lines)
    return spoken > 0 and 2 * (spoken + others) > len(lines)


def _read(sample: Sample) -> Iterator[Entry]:
    nicks = {nick.casefold(): nick for line in _lines(sample.text) if (nick := (line["nick"] or "").strip())}
    for line in _lines(sample.text):
        text = line["text"].rstrip()
        if author := (line["nick"] or "").strip() or nicks.get((line["actor"] or "").casefold()):
            addressed = _ADDRESS.match(text)
            addressee = nicks.get(addressed[1].casefold()) if addressed else None
            yield Record(author, text, addressees=(addressee,) if addressee else (), time=time_of(line["time"]))
        else:
            yield Record(SYSTEM, text, "note")


IMPORTER = Importer("irc", _recognises, _read)
