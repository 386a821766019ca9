"""What the gauges and the findings need to know of a message's words, without the words."""

from msgspec import Struct

NEVER = 2**63  # later than any message


class Digest(Struct, frozen=True, gc=False):
    """Its last four fields are known only where many messages were digested together.

    They let a reader skip a comparison whose answer is certain, and change no result.
    """

    size: int = 0  # of its gist
    key_words: frozenset[str] = frozenset()  # those of its gist that some reader looks for
    unlike_since: int = NEVER  # from this message on, none before it is `alike`
    unlike_own_since: int = NEVER  # the same, of its author's lines of its kind and on its side of `FEWEST_WORDS`
    new_words: int = 0  # how many of its words are in none of the `COMPARED_MESSAGES` before it
    new_since: int = NEVER  # the first of those messages
