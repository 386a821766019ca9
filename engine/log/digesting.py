"""Digesting many messages together, ahead of the fold and the detectors."""

from collections.abc import Iterable, Iterator

import numpy as np

from jamroom.engine.core.events import Event, Message
from jamroom.engine.text.concordance import Concordance
from jamroom.engine.text.digest import NEVER, Digest
from jamroom.engine.text.stance import KEY_WORDS
from jamroom.engine.text.words import COMPARED_MESSAGES, FEWEST_WORDS, compared_part, spaced

REACH = 12  # lines; a detector that looks further back compares the words itself
MOST_BYTES = 900_000  # of words at a time; the arrays take some thirty times as much


def digests(events: Iterable[Event], key_words: frozenset[str]) -> dict[int, Digest]:
    """By the message's number. The events follow on from one another, and `key_words` are the detectors'."""
    made: dict[int, Digest] = {}
    for messages, lines in _bundles(events):
        if len(messages) > COMPARED_MESSAGES:
            made.update(_digested(messages, Concordance(lines, key_words | KEY_WORDS, REACH)))
    return made


def _bundles(events: Iterable[Event]) -> Iterator[tuple[list[Message], list[bytes]]]:
    """The messages, with the words of each."""
    messages: list[Message] = []
    lines: list[bytes] = []
    size = 0
    for event in events:
        if type(event) is Message and event.kind != "note":
            messages.append(event)
            lines.append(spaced(compared_part(event.text)))
            size += len(lines[-1])
            if size > MOST_BYTES:
                yield messages, lines
                messages, lines, size = [], [], 0
    yield messages, lines


def _digested(messages: list[Message], concordance: Concordance) -> Iterator[tuple[int, Digest]]:
    seqs = [message.seq for message in messages]
    seq = np.array(seqs)

    # As `Repeats` keeps them apart: by author, tool calls from speech, and short lines from long.
    voices: dict[str, int] = {}
    author = np.array([voices.setdefault(message.author, len(voices)) for message in messages])
    is_a_tool = np.array([message.kind == "tool" for message in messages])
    group = 4 * author + 2 * is_a_tool + (concordance.sizes < FEWEST_WORDS)

    made = map(
        Digest,
        concordance.sizes.tolist(),
        concordance.key_words(),
        seq[concordance.unlike_since()].tolist(),
        seq[concordance.unlike_since_in(group)].tolist(),
        concordance.new_words(COMPARED_MESSAGES).tolist(),
        [NEVER] * COMPARED_MESSAGES + seqs[:-COMPARED_MESSAGES],
    )
    return zip(seqs, made, strict=True)
