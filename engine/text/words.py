"""Comparing texts by their words. A text's *gist* is the set of its words, without filler."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Scripts written without spaces, and Hangul, whose particles join on to names.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1100-\u115f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
COMPARED_CHARACTERS = 2000
COMPARED_MESSAGES = 8  # by the repetition gauge
FEWEST_WORDS = 3  # in a gist; fewer is an acknowledgement
ALIKE, LONG_ALIKE = 0.7, 0.85  # the likeness needed of a short gist and of a long one
SHORT_GIST, LONG_GIST = 15, 45

# Markers, mentions and citations. A pattern that opens with one class of signs is found several times sooner.
_NOT_WORDS = re.compile(r"[!§@^>](?:(?<![\^>])[\w#-]+|\d+)")
_WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]+"  # slow to compile, so that waits for text that needs it
_BETWEEN_WORDS = re.compile(r"[\W_]+")
_SIGNS_TO_SPACES = bytes(byte if chr(byte).isalnum() or byte >= 128 else 32 for byte in range(256)).lower()
FILLER = frozenset(
    """a about again all also am an and any are as at be been but by can could d did do does for from
    get got had has have he her here his how i if in into is it its just ll m me my now of on or our
    out please re s she should so still t than that the their them then there these they this to too
    up us ve very was we were what when where which who why will with would you your""".split()  # noqa: SIM905
)


def caseless(text: str) -> str:
    """The form in which case and Unicode composition no longer matter."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def words(text: str) -> list[str]:
    """The words in order, without markers, mentions and citations."""
    if "@" in text or "!" in text or "^" in text or ">" in text or "§" in text:  # far quicker than the pattern
        text = _NOT_WORDS.sub(" ", text)
    if text.isascii():
        return text.encode().translate(_SIGNS_TO_SPACES).decode().split()
    runs = caseless(text).encode(errors="replace").translate(_SIGNS_TO_SPACES).decode().split()
    return [word for run in runs for word in ([run] if run.isascii() else re.findall(_WORD, run))]


def gist(text: str) -> frozenset[str]:
    """The words that carry meaning."""
    return _gist(text if len(text) <= COMPARED_CHARACTERS else compared_part(text))


def compared_part(text: str) -> str:
    """Of a long text, its two ends stand for the whole."""
    half = COMPARED_CHARACTERS // 2
    return f"{text[:half]} {text[1 - half :]}" if len(text) > COMPARED_CHARACTERS else text


@lru_cache(maxsize=1024)
def _gist(text: str) -> frozenset[str]:
    said = frozenset(words(text)) - FILLER
    hash(said)  # sets whose hashes are known are told apart at once
    return said


def stems(text: str) -> frozenset[str]:
    """A looser gist, in which "migrate" matches "migration"."""
    return _stems(gist(text))


@lru_cache(maxsize=1024)
def _stems(said: frozenset[str]) -> frozenset[str]:
    return frozenset([word.removesuffix("s")[:5] for word in said])


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of their words that two gists have in common (the Dice coefficient)."""
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def alike(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether two gists say nearly the same. Long texts on one subject share many words, so they must share more."""
    shared, size = len(one & other), (len(one) + len(other)) / 2
    if shared < ALIKE * size:  # as most pairs do
        return False
    if size <= SHORT_GIST:
        return True
    length = min(1, (size - SHORT_GIST) / (LONG_GIST - SHORT_GIST))
    return shared >= (ALIKE + (LONG_ALIKE - ALIKE) * length) * size


def repetition(texts: Sequence[str]) -> float:
    """The greatest likeness of the last text to an earlier one. A short acknowledgement repeats nothing."""
    latest = gist(texts[-1])
    if len(latest) < FEWEST_WORDS:
        return 0.0
    return max((likeness(latest, gist(text)) for text in texts[:-1]), default=0.0)


def name_key(name: str) -> str:
    """The form in which "Policy Agent" is `policy_agent`."""
    return _BETWEEN_WORDS.sub("_", name.casefold()).strip("_")


def column_key(name: str) -> str:
    """Columns are matched without regard to letter case, spaces or hyphens."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())
