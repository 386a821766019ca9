"""IRC logs: `[12:00] <nick> text`. A text that starts with another's `nick:` is addressed to them."""

import re
from collections.abc import Iterator

from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import SYSTEM, Entry, Record
from jamroom.rooms.importers.times import time_of

PROBED_LINES = 200

_DATE = r"(?:\d{4}-\d\d-\d\d[ T]|[A-Z][a-z]{2} [ \d]\d )"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d++)?)?(?:Z|[+-]\d\d:?\d\d)?"
TIME = rf"(?:{_DATE}?\[[^\]\n]{{0,25}}?\d:\d\d[^\]\n]{{0,20}}\]|{_DATE}?{_CLOCK})[ \t]++"
# WeeChat has three columns. In the second is a nick, or a sign for a join, a part or an action.
_COLUMNS = re.compile(
    rf"^({_DATE}{_CLOCK})\t(?:<?[@+%~&]?([\w\[\]`^{{}}|\\][^\t\n >]*+)>?|( ?\*)|[^\t\n]*+)\t", re.MULTILINE
)
# HexChat writes these as it does an action, after "* nick".
_CHANNEL_EVENT = (
    r"\(\S+@|has (?:quit|left|joined|kicked|changed the topic)|is now known|sets "
    r"|(?:gives|removes) (?:channel (?:(?:half-)?operator|keyword)|voice|user limit|(?:ban|exempt|invite|quiet) on)"
)
_LINE = re.compile(
    rf"""[ \t]*+(?:\S++\ (?=\d{{4}}-\d\d-\d\d\ \[))?(?P<time>(?-x:{TIME}))?
    (?: <[ @+%~&]?(?P<nick>[^\s<>][^<>]{{0,59}})>(?:\s|$)
      | (?=\*[ \t](?P<actor>\S++)\ (?!(?-x:{_CHANNEL_EVENT})))
      | (?P<server>[-*=<>!]{{3,4}}\ )
    )?
    (?P<text>.*)""",
    re.VERBOSE,
)
_ADDRESS = re.compile(r"([^:,]{1,60})[:,](?!//)")


def _lines(text: str) -> Iterator[re.Match[str]]:
    text = _COLUMNS.sub(lambda at: f"{at[1]} <{at[2]}> " if at[2] else f"{at[1]} {'*' if at[3] else '---'} ", text)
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
            yield Record(SYSTEM, text, "note", time=time_of(line["time"]))


IMPORTER = Importer("irc", _recognises, _read, is_a_channel=True)
