"""What a thread has lost, and whether a summary stands for it."""

import re
from collections.abc import Sequence

from jamroom.engine.core.runs import Runs, runs_of, union, without
from jamroom.engine.llm.content import Item
from jamroom.engine.provenance.inferred import FRAMEWORK, InferredMessage, InferredTurn, occurrences_in

SUMMARY_WORDS = re.compile(r"(?<!not a )summar[iy]|condens|compact|compress|checkpoint|\brecap", re.IGNORECASE)
INSTRUCTION_REACH = 2000  # characters from each end of a text, where its instructions would be
# How a program introduces a summary that no recorded call wrote. A bare "Summary:" may be a person's.
SUMMARY_HEADING = re.compile(
    r"\W{0,4}(?:here is (?:a|the) )?(?:(?:conversation|chat) summary|(?:summary|recap) (?:so far|(?:from|by) \w"
    r"|of (?:the |our )?(?:earlier |previous |prior )?(?:conversation|chat|discussion|messages)))[^\n:]{0,60}[:\n]",
    re.IGNORECASE,
)
RETOLD_SHARE, FEWEST_RETOLD = 0.5, 2  # of a reply's longer words, how many a summary of it has

_LONGER_WORD = re.compile(r"\w{4,}|\d+")


def asks_for_summary(items: Sequence[Item]) -> bool:
    """Whether a request that ends on a user's message has such words in its instructions."""
    if not items or items[-1].role != "user":
        return False
    texts = items[0].text[:INSTRUCTION_REACH], items[-1].text[:INSTRUCTION_REACH], items[-1].text[-INSTRUCTION_REACH:]
    return any(map(SUMMARY_WORDS.search, texts))


def note_losses(turn: InferredTurn, summary: InferredMessage | None, recent: Sequence[InferredMessage]) -> None:
    """Work out which messages the thread had and this call lacks, and whether a summary stands for them.

    `summary` is one that a model wrote, if this request is the first of its thread to hold it.
    """
    before = turn.previous if turn.previous and turn.previous.agent is turn.agent else None
    lost: Runs = ()
    if before:
        lost = without(union(before.held, runs_of(each.seq for each in before.replies)), turn.held)
        turn.summary, turn.summarised, turn.dropped = before.summary, before.summarised, before.dropped
    if not summary and (summary := _programs_summary(turn, before.held if before else ())):
        lost = union(lost, _retold(summary, recent))
    if summary and (lost or turn.summary):
        turn.summary, turn.summarised = summary, union(turn.summarised, lost)
    elif turn.summary and not without(runs_of([turn.summary.seq]), turn.held):
        turn.dropped = union(turn.dropped, lost)
    else:
        turn.summary, turn.summarised, turn.dropped = None, (), union(turn.dropped, turn.summarised, lost)
    turn.summarised, turn.dropped = without(turn.summarised, turn.held), without(turn.dropped, turn.held)


def _programs_summary(turn: InferredTurn, had: Runs) -> InferredMessage | None:
    occurrences = occurrences_in(turn.growth()[1]) if had else turn.occurrences
    notes = (each.message for each in occurrences if each.message.by == FRAMEWORK and each.alone)
    return next(
        (note for note in notes if SUMMARY_HEADING.match(note.text) and without(runs_of([note.seq]), had)), None
    )


def _retold(summary: InferredMessage, recent: Sequence[InferredMessage]) -> Runs:
    """The earlier replies that a summary has most of the words of."""
    words = set(_LONGER_WORD.findall(summary.text.lower()))

    def is_retold(reply: InferredMessage) -> bool:
        own = set(_LONGER_WORD.findall(reply.text.lower()))
        return len(own & words) >= max(FEWEST_RETOLD, RETOLD_SHARE * len(own))

    return runs_of(each.seq for each in recent if each.reply_of and each.seq < summary.seq and is_retold(each))
