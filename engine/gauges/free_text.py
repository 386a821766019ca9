"""Stance and novelty in free text, where nothing but the words says what a turn did."""

import re
from collections import deque
from typing import Self

from jamroom.engine.core.events import Message
from jamroom.engine.core.roster import Roster
from jamroom.engine.gauges.relations import Relations
from jamroom.engine.text.stance import keyword_stance, stated_stance
from jamroom.engine.text.words import COMPARED_MESSAGES, FEWEST_WORDS, alike, compared_part, gist

NOBODY = "", ""
_WITH_WHOM = re.compile(r"\bI (?:\w+ ){0,2}(?:dis)?agree with @?([\w-]+)")
_IN_A_QUESTION = re.compile(r"[^.!?\n]{0,300}\?")


class FreeTextScorer:
    def __init__(self) -> None:
        # Author and text. Gists are many times larger, and a long log keeps thousands of copies of this.
        self._lines: deque[tuple[str, str]] = deque(maxlen=COMPARED_MESSAGES)
        self._gists: deque[frozenset[str]] = deque(maxlen=COMPARED_MESSAGES)  # of those lines; not copied
        self._speakers: dict[str, tuple[str, str]] = {}  # by desk: the last to speak, and the last other before

    def copy(self) -> Self:
        twin = type(self)()
        twin._lines, twin._speakers = self._lines.copy(), self._speakers.copy()
        return twin

    def read(self, message: Message, roster: Roster, relations: Relations, simulated: bool) -> None:
        """A turn is novel if half of its words or more are in none of the recent messages, and a repeat if none is."""
        who, said = message.author, gist(message.text)
        if len(said) >= FEWEST_WORDS and who in roster.agents and not message.failed:
            new_words = said.difference(*self._recent_gists())
            if 2 * len(new_words) >= len(said):
                relations.novel(who, "new words")
            elif not new_words:
                relations.repeat(who)
        if message.kind == "message":
            self.read_stance(message, roster, relations, simulated)
        self.remember(message, said)

    def read_stance(self, message: Message, roster: Roster, relations: Relations, simulated: bool) -> None:
        """A simulated agent that agrees again in the same words takes no side."""
        who, earlier = message.author, (text for _, text in self._lines)
        sign = keyword_stance(message.text) if simulated else stated_stance(message.text, earlier)
        if not simulated and message.tick and who in roster.agents:
            relations.free_text = True
        whom = sign and (_addressee(message, roster, sign) or self.previous_speaker(message))
        if whom and (sign < 0 or not simulated or relations.objects(who, whom) or not self._repeats(message)):
            relations.take_side(who, whom, sign)

    def remember(self, message: Message, said: frozenset[str] | None = None) -> None:
        """Keep a message, whose gist is `said`, to compare later ones with."""
        who = message.author
        self._recent_gists().append(gist(message.text) if said is None else said)
        self._lines.append((who, compared_part(message.text)))
        if message.kind == "message" and message.tick:  # the task is nobody's opinion
            last, _ = self._speakers.get(message.desk, NOBODY)
            if last != who:
                self._speakers[message.desk] = who, last

    def _recent_gists(self) -> deque[frozenset[str]]:
        if not self._gists:
            self._gists.extend(gist(text) for _, text in self._lines)
        return self._gists

    def previous_speaker(self, message: Message) -> str:
        last, before = self._speakers.get(message.desk, NOBODY)
        return before if last == message.author else last

    def _repeats(self, message: Message) -> bool:
        who, said = message.author, gist(message.text)
        for author, text in self._lines:
            if author == who and (said == (earlier := gist(text)) or (said and alike(said, earlier))):
                return True
        return False


def _addressee(message: Message, roster: Roster, sign: int) -> str:
    """In "Agreed. @bo, what next?" the agreement is not with bo, who is only being handed the floor."""
    for name in _WITH_WHOM.findall(message.text, 0, 2000):
        if (target := roster.aliases.target(name)) in roster.names:
            return target
    for span in message.spans:
        hands_over = sign > 0 and span.start > 0 and _IN_A_QUESTION.match(message.text, span.end)
        if span.target in roster.names and not hands_over:
            return span.target
    return message.to[0] if message.to else ""
