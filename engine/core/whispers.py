"""A reply that starts with `!whisper @bo` is for those named alone."""

import re

from msgspec.structs import replace

from jamroom.engine.core.roster import Roster
from jamroom.engine.core.turn import Reply

_WHISPER = re.compile(r"[\s*_`\"']*!whisper(?![^\W_])[*_`]*:?\s*(?:to\s+(?=@))?", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r"[\s,&*_]*(?:and\s+)?")


def as_whisper(reply: Reply, author: str, roster: Roster) -> Reply:
    """Take off the marker, and send the reply to the mentions that come straight after it.

    A whisper that names nobody stays with its author, since a misspelt name must not make a secret public.
    """
    if not reply.text or not (marker := _WHISPER.match(reply.text)):
        return reply
    text, end = reply.text[marker.end() :], 0
    readers: list[str] = []
    for mention in roster.mentions(text, author):
        if not _BETWEEN_NAMES.fullmatch(text, end, mention.start):
            break
        target, end = mention.target, mention.end
        readers += roster.desks.get(target[1:], ()) if target.startswith("#") else [target]
    return replace(
        reply, text=text, to=tuple(who for who in dict.fromkeys(readers) if who in roster.names) or (author,)
    )
