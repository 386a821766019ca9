"""A summary made with no model: the sentences that say most, word for word."""

import re
from collections.abc import Iterable

from jamroom.engine.text.wording import excerpt
from jamroom.engine.text.words import stems

MOST_SENTENCES = 8
LONGEST_SENTENCE = 200
READ_CHARACTERS = 2000  # of each message

_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


def extract(earlier: str, said: Iterable[tuple[str, str]]) -> str:
    """Add each (author, text) to an earlier extract. A sentence is worth the words that no kept sentence has."""
    lines = earlier.splitlines()
    for author, text in said:
        sentences = filter(str.strip, _BETWEEN_SENTENCES.split(text[:READ_CHARACTERS]))
        lines += [f"{author}: {excerpt(sentence, LONGEST_SENTENCE)}" for sentence in sentences]
    new_words = {line: stems(line.partition(": ")[2]) for line in lines}
    kept: set[str] = set()
    while new_words and len(kept) < MOST_SENTENCES:
        best, words = max(new_words.items(), key=lambda each: len(each[1]))
        kept.add(best)
        new_words = {line: left for line, own in new_words.items() if (left := own - words)}
    return "\n".join(line for line in dict.fromkeys(lines) if line in kept)
