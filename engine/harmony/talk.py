"""Stance and novelty in free text, where nothing but the words says what a turn did."""

import re
from collections import deque
from typing import Self

from jamroom.engine.events import Message
from jamroom.engine.harmony.relations import Relations
from jamroom.engine.roster import Roster
from jamroom.engine.text.stance import stance_of
from jamroom.engine.text.words import COMPARED_MESSAGES, FEWEST_WORDS, alike, compared_part, gist

NOBODY = "", ""
_IN_A_QUESTION = re.compile(r"[^.!?\n]{0,300}\?")


class Talk:
    __slots__ = ("_authors", "_gists", "_speakers", "_texts")

    def __init__(self) -> None:
        self._texts: deque[str] = deque(maxlen=COMPARED_MESSAGES)
        self._gists: deque[frozenset[str]] | None = None
        self._authors: deque[str] = deque(maxlen=COMPARED_MESSAGES)
        self._speakers: dict[str, tuple[str, str]] = {}  # by desk: the last to speak, and the last other before

    def copy(self) -> Self:
        """Without the gists, which are ten times the size of their texts: a long log keeps thousands of copies."""
        twin = type(self)()
        twin._texts, twin._authors, twin._speakers = self._texts.copy(), self._authors.copy(), self._speakers.copy()
        return twin

    @property
    def gists(self) -> deque[frozenset[str]]:
        if self._gists is None:
            self._gists = deque(map(gist, self._texts), maxlen=COMPARED_MESSAGES)
        return self._gists

    def read(self, message: Message, roster: Roster, relations: Relations) -> None:
        """A turn is novel if half of its words or more are in none of the recent messages, and a repeat if none is."""
        who, said = message.author, gist(message.text)
        if who in roster.agents and len(said) >= FEWEST_WORDS and not (message.tool and message.tool.failed):
            new_words = len(said.difference(*self.gists))
            if 2 * new_words >= len(said):
                relations.novel(who, "new words")
            elif not new_words:
                relations.repeat(who)
        if message.kind == "message":
            self.read_stance(message, roster, relations)
        self.remember(message, said)

    def read_stance(self, message: Message, roster: Roster, relations: Relations) -> None:
        if not (sign := stance_of(message.text)):
            return
        who = message.author
        whom = _addressee(message, roster, sign) or self.previous_speaker(message)
        if whom and (sign < 0 or relations.objects(who, whom) or not self._repeats(who, gist(message.text))):
            relations.take_side(who, whom, sign)

    def remember(self, message: Message, said: frozenset[str]) -> None:
        who = message.author
        self.gists.append(said)
        self._texts.append(compared_part(message.text))
        self._authors.append(who)
        if message.kind == "message" and message.tick:  # the task is nobody's opinion
            last, _ = self._speakers.get(message.desk, NOBODY)
            if last != who:
                self._speakers[message.desk] = who, last

    def previous_speaker(self, message: Message) -> str:
        last, before = self._speakers.get(message.desk, NOBODY)
        return before if last == message.author else last

    def _repeats(self, who: str, said: frozenset[str]) -> bool:
        for author, earlier in zip(self._authors, self.gists, strict=True):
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
