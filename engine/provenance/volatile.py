"""The parts of a prompt that differ from call to call without changing which agent it is for."""

import re
from functools import lru_cache

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip
_MONTH = rf"(?:{'|'.join(MONTHS)}|Sept|{'|'.join(month[:3] for month in MONTHS)})\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"

UUID = r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b"
DATE = (
    r"\b\d{4}[-/]\d\d[-/]\d\d(?!\d)|\b\d\d?[-/.]\d\d?[-/.]\d{4}\b"
    rf"|\b{_MONTH} +(?:{_DAY}(?:,? \d{{4}})?|\d{{4}})\b|\b{_DAY} {_MONTH}(?:,? \d{{4}})?"
)
TIME = r"(?<![\d:])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[APap][Mm]\b)?(?:Z\b|[+-]\d\d:?\d\d| [A-Z]{2,3}T\b| UTC\b)?"
WEEKDAY = r"\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b"
TIMESTAMP = r"\b[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?\b"

_IDS = (
    r"\b0x[0-9a-f]{6,}\b|/tmp/tmp\w+|(?<![^\W_])(?=\d*[a-f])[0-9a-f]{6,64}(?![^\W_])"
    r"|\b[a-z]{2,12}[_-](?=[A-Za-z]*\d)[A-Za-z0-9]{12,}\b"
)
_IDS_AND_TIMES = re.compile("|".join((UUID, DATE, TIME, WEEKDAY, _IDS)))
_STATE = re.compile(
    r"(?:^|(?<=[.!] ))[#*<\[ -]*(?:[\w']+ ){0,3}(?:state|status|memory|memories|notes?|history|summary|so far|progress"
    r"|scratchpad|conversation|transcript|id|nonce|mood|weather)[*\]]*(?::|>|$).*?(?:\n\n|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_VALUE = re.compile(r"(?:^|(?<=[.!] ))([^.:\n]{1,40}):[^\n]*", re.MULTILINE)
_SAYS_WHO = re.compile(
    r"(?i)\b(?:role|name|job|task|goal|persona|instructions?|special\w+|expert\w*|side|stance|you)\b"
)


@lru_cache(256)  # an agent sends the same prompt with every call
def normalise_prompt(prompt: str) -> str:
    """A system prompt without its dates, counters and running notes."""
    fixed = _IDS_AND_TIMES.sub("§", _STATE.sub(" ", prompt) or prompt)
    return " ".join(re.sub(r"[\d§][\d§.,\s]*", "§", fixed).split())


@lru_cache(256)
def outline(prompt: str) -> str:
    """A normalised prompt, also without the value of any "Key: value" that does not say who the agent is."""
    return normalise_prompt(_VALUE.sub(lambda found: found[0] if _SAYS_WHO.search(found[1]) else found[1], prompt))
