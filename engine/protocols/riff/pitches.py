"""Pitches made of parts, how surprising a riff is, and the hidden landscape that says how good."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from jamroom.engine.core import limits
from jamroom.engine.core.dice import Dice
from jamroom.engine.protocols.riff.session import Quality
from jamroom.engine.protocols.riff.spec import SLOT
from jamroom.engine.text.cache import cache_short_texts
from jamroom.engine.text.wording import excerpt
from jamroom.engine.text.words import words

# About the worst quarter and the best quarter of a landscape with four slots.
WEAK_BELOW = 40
STRONG_FROM = 60
COMPARED_CHARACTERS = 20_000

Pitch = tuple[int, ...]  # which part fills each slot


class PitchParts(Struct, frozen=True):
    """The parts that a room offers, and the sentence that they fit in."""

    template: str
    parts: Mapping[str, tuple[str, ...]]

    @property
    def slots(self) -> list[tuple[str, ...]]:
        return list(self.parts.values())

    def to_sentence(self, pitch: Pitch) -> str:
        chosen = {slot: parts[index] for (slot, parts), index in zip(self.parts.items(), pitch, strict=True)}
        return SLOT.sub(lambda slot: chosen[slot[1]], self.template)

    def idea_in(self, text: str) -> str:
        """A riff without its opening and closing words, if it is made of the parts."""
        return self.to_sentence(pitch) if (pitch := self.read(text)) else excerpt(text, limits.PITCH_CHARACTERS)

    def read(self, text: str) -> Pitch | None:
        """The pitch in a text that has a part for every slot. Of several, the last and longest counts."""
        return _pitch_in(text[:COMPARED_CHARACTERS], tuple(self.parts.values()))


@cache_short_texts
def _pitch_in(text: str, slots: tuple[tuple[str, ...], ...]) -> Pitch | None:
    text, pitch = text.lower(), []
    for parts in slots:
        found = [
            (at + len(part), len(part), n) for n, part in enumerate(parts) if (at := text.rfind(part.lower())) >= 0
        ]
        if not found:
            return None
        pitch.append(max(found)[2])
    return tuple(pitch)


def worth(pitch: Pitch, seed: int) -> int:
    """From 0 to 100. Each part counts only together with its neighbour, which makes the landscape rugged."""
    dice = Dice(seed, "landscape")
    links = [f"{slot} {part} {following}" for slot, (part, following) in enumerate(pairwise((*pitch, pitch[0])))]
    return sum(dice.below(link, 101) for link in links) // len(links)


def quality_of(worth: int) -> Quality:
    return Quality.WEAK if worth < WEAK_BELOW else Quality.STRONG if worth >= STRONG_FROM else Quality.OK


def surprise_of(text: str, earlier: Iterable[str]) -> float:
    """One minus the greatest Jaccard similarity of word bigrams. A riff with no words surprises nobody."""
    own = _bigrams(text[:COMPARED_CHARACTERS])
    if not own:
        return 0.0
    others = (_bigrams(other[:COMPARED_CHARACTERS]) for other in earlier)
    return 1 - max((len(own & other) / len(own | other) for other in others), default=0.0)


@lru_cache(maxsize=256)
def _bigrams(text: str) -> frozenset[tuple[str, ...]]:
    said = words(text)
    return frozenset(pairwise(said) if len(said) > 1 else ((word,) for word in said))
