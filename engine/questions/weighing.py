"""What facts add up to."""

from collections.abc import Iterable, Mapping, Sequence

from jamroom.engine.core.spec import Fact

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
