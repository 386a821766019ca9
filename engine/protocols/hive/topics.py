"""Naming the pitches of an earlier stage, so that each can be voted on as a `#topic`."""

from collections.abc import Sequence

from jamroom.engine.text.words import gist, words

WORDS_IN_A_NAME = 2
LONGEST_WORD = 14


def topics_for(pitches: Sequence[str]) -> dict[str, str]:
    """Each pitch under its first words, or under more of them where those are taken."""
    named: dict[str, str] = {}
    for pitch in pitches:
        meaningful = gist(pitch)
        own = [word[:LONGEST_WORD] for word in words(pitch) if word in meaningful] or ["option"]
        stem, others = own[:WORDS_IN_A_NAME], frozenset[str]().union(*map(gist, named.values()))
        endings = [[], *([word] for word in own[WORDS_IN_A_NAME:] if word not in others), [str(len(named) + 1)]]
        named[next(name for ending in endings if (name := "-".join(stem + ending)) not in named)] = pitch
    return named
