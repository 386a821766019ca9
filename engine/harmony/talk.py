"""Stance and novelty in free text, where nothing but the words says what a turn did."""

import re
from typing import Self

from jamroom.engine.events import Message
from jamroom.engine.harmony.relations import Relations
from jamroom.engine.roster import Roster
from jamroom.engine.text.stance import stance_of
from jamroom.engine.text.words import COMPARED_MESSAGES, FEWEST_WORDS, alike, gist

_IN_A_QUESTION = re.compile(r"[^.!?\n]{0,300}\?")


class Talk:
    def __init__(self) -> None:
        # The latest first. Tuples, so that a copy can share them.
        self._gists: tuple[frozenset[str], ...] = ()
        self._authors: tuple[str, ...] = ()
        self._speakers: dict[str, tuple[str, str]] = {}  # by desk: the last to speak, and the last other before

    def copy(self) -> Self:
        twin = type(self)()
        twin._gists, twin._authors, twin._speakers = self._gists, self._authors, self._speakers.copy()
        return twin

    def read(self, message: Message, roster: Roster, relations: Relations) -> None:
        """A turn is novel if half of its words or more are in none of the recent messages."""
        who, said = message.author, gist(message.text)
        new_words = len(said.difference(*self._gists))
        if who in roster.agents and not message.failed:
            if len(said) >= FEWEST_WORDS and 2 * new_words >= len(said):
                relations.novel(who, "new words")
            elif self._repeats(who, said):
                relations.repeat(who)
        if message.kind == "message":
            self.read_stance(message, roster, relations)
        self.remember(message)

    def read_stance(self, message: Message, roster: Roster, relations: Relations) -> None:
        if not (sign := stance_of(message.text)):
            return
        who = message.author
        whom = _addressee(message, roster, sign) or self.previous_speaker(message)
        if whom and (sign < 0 or relations.objects(who, whom) or not self._repeats(who, gist(message.text))):
            relations.take_side(who, whom, sign)

    def remember(self, message: Message) -> None:
        self._gists = (gist(message.text), *self._gists[: COMPARED_MESSAGES - 1])
        self._authors = (message.author, *self._authors[: COMPARED_MESSAGES - 1])
        if message.kind == "message" and message.tick:  # the task is nobody's opinion
            self._speakers[message.desk] = message.author, self.previous_speaker(message)

    def previous_speaker(self, message: Message) -> str:
        last, before = self._speakers.get(message.desk, ("", ""))
        return before if last == message.author else last

    def _repeats(self, who: str, said: frozenset[str]) -> bool:
        for author, earlier in zip(self._authors, self._gists, strict=True):
            if author == who and (said == earlier or (said and alike(said, earlier))):
                return True
        return False


def _addressee(message: Message, roster: Roster, sign: int) -> str:
    """In "Agreed. @bo, what next?" the agreement is not with bo, who is only being handed the floor."""
    for span in message.spans:
        hands_over = sign > 0 and span.start > 0 and _IN_A_QUESTION.match(message.text, span.end)
        if span.target in roster.names and not hands_over:
            return span.target
    return message.to[0] if message.to else ""
