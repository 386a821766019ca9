"""The parts of a prompt that differ from call to call, or from run to run, without changing what it is."""

import re

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_IDS_AND_TIMES = re.compile(
    rf"""
      \b[0-9a-fA-F]{{8}}(?:-[0-9a-fA-F]{{4}}){{3}}-[0-9a-fA-F]{{12}}\b
    | \b\d{{4}}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?
    | \b\d\d?/\d\d?/\d{{4}}\b | \b\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\ ?[AP]M)?
    | \b{_MONTH}\ +\d\d?(?:st|nd|rd|th)?(?:,?\ \d{{4}})?\b | \b\d\d?\ {_MONTH}(?:,?\ \d{{4}})?
    | \b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b
    | \b1\d{{9}}(?:\d{{3}}){{0,3}}(?:\.\d+)?\b | \b\d+\.\d+\ ?(?:s|secs?|seconds)\b | \b\d+(?:\.\d+)?\ ?ms\b
    | \b0x[0-9a-f]{{6,}}\b | /tmp/tmp\w+ | (?<![^\W_])(?=\d*[a-f])[0-9a-f]{{6,64}}(?![^\W_])
    | (?:(?<=id[ :=])|(?<=id:\ )|(?<=id":\ ")|(?<=id":"))\d{{8}}\b
    | \b[a-z]{{2,12}}[_-](?=[A-Za-z]*\d)[A-Za-z0-9]{{12,}}\b
    """,
    re.VERBOSE,
)
_STATE = re.compile(
    r"(?:^|(?<=[.!] ))[#*<\[ -]*(?:[\w']+ ){0,3}(?:state|status|memory|memories|notes?|history|summary|so far|progress"
    r"|scratchpad|conversation|transcript|id|nonce|mood|weather)[*\]]*(?::|>|$).*?(?:\n\n|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_VALUE = re.compile(r"(?:^|(?<=[.!] ))([^.:\n]{1,40}):[^\n]*", re.MULTILINE)
_SAYS_WHO = re.compile(
    r"(?i)\b(?:role|name|job|task|goal|persona|instructions?|special\w+|expert\w*|side|stance|you)\b"
)


def without_ids_and_times(text: str) -> str:
    return _IDS_AND_TIMES.sub("§", text)


def normalise_prompt(prompt: str) -> str:
    """A system prompt without its dates, counters and running notes."""
    return " ".join(re.sub(r"[\d§][\d§.,\s]*", "§", without_ids_and_times(_STATE.sub(" ", prompt) or prompt)).split())


def outline(prompt: str) -> str:
    """Less again: also without what follows any "Key:" that does not say who is called."""
    return normalise_prompt(_VALUE.sub(lambda found: found[0] if _SAYS_WHO.search(found[1]) else found[1], prompt))
