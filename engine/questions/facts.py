"""Facts and options: recognising them in a message, and what the facts add up to."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct, json

from jamroom.engine.core.spec import Fact
from jamroom.engine.questions.answers import LETTER, read_answer
from jamroom.engine.text.markers import TOPIC, markers_in
from jamroom.engine.text.words import caseless

READ_CHARACTERS = 20_000
REMEMBERED_TEXTS = 4096
BACKING_MARKERS = ("propose", "support", "commit")


class FactMatch(Struct, frozen=True):
    facts: tuple[Fact, ...] = ()
    option: str = ""


def quoted(option: str) -> str:
    """How a simulated agent writes its option, so that no other word of its line is taken for one."""
    return f"“{option}”"


def topic_of(option: str) -> str:
    """The option as one word, for a `#topic`."""
    return "-".join(re.findall(r"\w+", caseless(option)))


def normalised(text: str) -> str:
    """The form in which texts are compared: no case, single spaces and straight apostrophes."""
    return " ".join(caseless(text).replace("’", "'").split())


def phrases_of(fact: Fact) -> list[str]:
    """The texts by which a fact is recognised, its own first."""
    return [normalised(fact.text).rstrip(".!。") or normalised(fact.text), *map(normalised, fact.marks)]


def contains_phrase(text: str, phrase: str) -> bool:
    """Whether a normalised text contains the phrase, and not only inside a longer word."""
    start = text.find(phrase)
    while start >= 0:
        if not _inside_a_word(text, start) and not _inside_a_word(text, start + len(phrase)):
            return True
        start = text.find(phrase, start + 1)
    return False


def _inside_a_word(text: str, place: int) -> bool:
    return place > 0 and bool(re.match(LETTER + "{2}", text[place - 1 : place + 1]))


class FactMatcher:
    def __init__(self, options: Sequence[str], facts: Sequence[Fact]) -> None:
        self._options = options
        self._by_topic = {topic_of(option): option for option in options}
        self._phrases = [(phrase, fact) for fact in facts for phrase in phrases_of(fact)]
        self.match = lru_cache(maxsize=REMEMBERED_TEXTS)(self._match)

    def _match(self, text: str) -> FactMatch:
        said = normalised(text[:READ_CHARACTERS])
        facts = {fact.id: fact for phrase, fact in self._phrases if phrase in said and contains_phrase(said, phrase)}
        # An option that a fact happens to name is not the speaker's choice.
        own_words = text.replace("’", "'")
        for fact in facts.values():
            its_words = r"\s+".join(map(re.escape, phrases_of(fact)[0].split()))
            own_words = re.sub(its_words, " ", own_words, flags=re.IGNORECASE)
        return FactMatch(tuple(facts.values()), self._voted(text) or read_answer(own_words, self._options) or "")

    def _voted(self, text: str) -> str:
        lines = (marker.line for marker in markers_in(text) if marker.name in BACKING_MARKERS and marker.line)
        topics = (caseless(found[1]) for line in lines if (found := TOPIC.search(line)))
        return next((self._by_topic[topic] for topic in topics if topic in self._by_topic), "")


def matcher_for(options: tuple[str, ...], facts: tuple[Fact, ...]) -> FactMatcher:
    """The rooms of a bench share one, since they say many of the same lines."""
    return _matcher(json.encode((options, facts)))


@lru_cache(maxsize=4)
def _matcher(question: bytes) -> FactMatcher:
    return FactMatcher(*json.decode(question, type=tuple[tuple[str, ...], tuple[Fact, ...]]))


DIGITS = 9  # so that 0.1 + 0.2 ties with 0.3


def totals(facts: Iterable[Fact], options: Sequence[str]) -> dict[str, float]:
    sums = dict.fromkeys(options, 0.0)
    for fact in facts:
        for option, weight in fact.weighs.items():
            sums[option] += weight
    return sums


def leaders(scores: Mapping[str, float]) -> list[str]:
    top = round(max(scores.values()), DIGITS)
    return [option for option, score in scores.items() if round(score, DIGITS) == top]


def favours(fact: Fact, option: str, over: str) -> float:
    return fact.weighs.get(option, 0) - fact.weighs.get(over, 0)


def helps(fact: Fact, option: str, options: Sequence[str]) -> bool:
    """Whether it lifts the option above some rival, and no rival above it."""
    margins = [favours(fact, option, rival) for rival in options if rival != option]
    return min(margins) >= 0 < max(margins)


def held_by(who: str, facts: Iterable[Fact]) -> tuple[Fact, ...]:
    return tuple(fact for fact in facts if fact.known_by is None or who in fact.known_by)
