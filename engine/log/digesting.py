"""Digesting many messages together, ahead of the fold and the detectors."""

from collections.abc import Iterable

import numpy as np

from jamroom.engine.events import Event, Message
from jamroom.engine.text.concordance import Concordance
from jamroom.engine.text.digest import NEVER, Digest
from jamroom.engine.text.stance import KEY_WORDS
from jamroom.engine.text.words import COMPARED_MESSAGES, FEWEST_WORDS

REACH = 12  # lines; a detector that looks further back compares the words itself


def digests(events: Iterable[Event], key_words: frozenset[str]) -> dict[int, Digest]:
    """By the message's number. The events follow on from one another, and `key_words` are the detectors'."""
    messages = [event for event in events if type(event) is Message and event.kind != "note"]
    if len(messages) <= COMPARED_MESSAGES:
        return {}
    seqs = [message.seq for message in messages]
    seq = np.array(seqs)
    concordance = Concordance([message.text for message in messages], key_words | KEY_WORDS, REACH)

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
    return dict(zip(seqs, made, strict=True))
