"""Telling what an agent says from what it only talks about or quotes."""

import re

_LEADS_TO_IT = re.compile(
    r"(?:\b(?:say|says|saying|said|reply|replies|respond|answer|write|writes|type|send|output|print|use|using|with|word"
    r"|keyword|not|never|cannot|can['’]t|won['’]t|don['’]t|until|before|should (?:I|we)|shall (?:I|we))"
    r"(?: only| just)?:? )[*_`\"'“‘]*\Z",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"[*_`\"'”’]*(?:\?| (?:when|once|if|after|only|yet|is|means|unless|until)\b)")
_PAGE = re.compile(r"\bscreenshot of\b|\bviewport\b|\AAddress: |<html|<!doctype|^(?:URL|Source|Title): ", re.I | re.M)


def is_spoken_of(text: str, start: int, end: int) -> bool:
    """As in "Reply TERMINATE when you are done"."""
    return bool(_LEADS_TO_IT.search(text[max(0, start - 30) : start]) or _GOES_ON.match(text, end))


def is_pasted(text: str) -> bool:
    """Whether it is a page or a file that a browsing agent has put into the chat."""
    return len(text) > 200 and bool(_PAGE.search(text, 0, 1000))
