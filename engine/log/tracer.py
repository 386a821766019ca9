"""Following a phrase or a fact through a log: who was given it, when, and why others were not."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.llm.call import Call
from jamroom.engine.llm.content import call_in_words
from jamroom.engine.log.log import Log
from jamroom.engine.log.trace_result import NO_TURN, NOT_SAID, SAID_LATER, Exposure, FirstMention, Lane, Trace
from jamroom.engine.questions.facts import contains_phrase, held_by, normalised, phrases_of
from jamroom.engine.text.wording import well_formed
from jamroom.engine.visibility.columns import Turns
from jamroom.engine.visibility.projection import turns_that_saw
from jamroom.engine.visibility.rules import CUT_SHORT, NOT_SENT, OTHER_CHAT, SUMMARISED, WINDOW

Array = NDArray[Any]
_JOINER = re.compile(r"(?<=[^\W_])[-_](?=[^\W_])")
# Markdown and JSON escapes that a reader is not shown, or is shown as space. The exported page runs these patterns too.
HIDDEN_MARKUP = re.compile(
    r'(?<![A-Za-z0-9])[*`]{1,4}(?=\S)|(?<=\S)[*`]{1,4}(?![A-Za-z0-9])|\\(?=")|\[(?=[^\]\[]*\]\()'
)
SPACING_MARKUP = re.compile(r"\\[nt]|^ *(?:[-*>]|#{1,6}|[0-9]{1,3}\.) |\||\](?=\()", re.MULTILINE)
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
MOST_CAUSES_READ = 1000  # of the latest messages that hold it before a turn


class Tracer:
    """`text` is a fact if one has that id, and otherwise a phrase in any letter case. Quotes force a phrase."""

    def __init__(self, log: Log, text: str) -> None:
        self._log, self._columns = log, log.columns
        self.fact = next((fact for fact in log.head.spec.facts if fact.id == text), None)
        self.phrase = text[1:-1] if len(text) > 2 and text[0] == text[-1] == '"' else text
        if not normalised(self.phrase):
            raise BadInput("there is nothing to trace. Give a phrase, or the id of a fact.")
        phrases = phrases_of(self.fact) if self.fact else [_unjoined(self.phrase)]
        self._says = _matcher(phrases, whole_words=self.fact is not None)
        self._plainest_word: str = max(re.findall(r"\b[a-z0-9]+\b", phrases[0]), key=len, default="")
        hits = np.array([seq for seq, said in log.pages.texts_that_may_say(phrases) if self._says(said)], np.intp)
        self.hits: Array = hits[hits < len(self._columns.tick)]
        self.said_at: Array = np.array(self._columns.tick)[self.hits]
        self._states = [log.afresh_at(0), *map(log.state_at, self._columns.changes)]  # one for each definition

    def trace(self) -> Trace:
        first = self._log.messages[int(self.hits[0])] if len(self.hits) else None
        recorded = self._log.records.views
        seen = {who: self.lane(who).seen for who in self._log.head.roster.agents} if recorded else {}
        return Trace(FirstMention(first.tick, first.author) if first else None, recorded, seen, len(self.hits))

    def sayers(self) -> list[str]:
        numbers = np.unique(np.array(self._columns.author)[self.hits]).tolist()
        authors = list(self._columns.authors)
        return [authors[number] for number in numbers]

    def said_by(self, who: str) -> list[int]:
        own = np.array(self._columns.author)[self.hits] == self._columns.authors.get(who, -1)
        return [int(tick) for tick in self.said_at[own]]

    def lane(self, who: str) -> Lane:
        turns = self._columns.turns.get(who) or Turns()
        ticks = np.array(turns.ticks)
        era = np.searchsorted(self._columns.changes, ticks)  # which definition of the room held on each turn
        briefed = np.array([self._is_briefed(who, state.stage_spec) for state in self._states])
        windows = np.array([state.window_of(who) for state in self._states])[era]
        if self._log.records.requests:
            ticks, had, briefed = self._requests_of(who)
        else:
            had = briefed[era] | turns_that_saw(self._columns, who, windows, self.hits)
            for first, end in pairwise([*turns.summaries, len(ticks)]):
                had[first:end] |= self._says(turns.summaries[first])
        at_last_turn = bool(len(had) and had[-1])
        seen = Exposure(
            first=int(ticks[had][0]) if had.any() else None,
            at_last_turn=at_last_turn,
            cause=None if at_last_turn else self.cause(who, int(ticks[-1])) if len(ticks) else self._no_turn(who),
            briefed=bool(briefed.any()),
            turns_without=int(np.count_nonzero(~had & (ticks > self.said_at[0]))) if len(self.hits) else 0,
        )
        return Lane(ticks, had, seen)

    def cause(self, who: str, tick: int) -> str:
        """Why someone's view lacked it on the turn at this tick."""
        if not len(self.hits):
            return NOT_SAID
        if not len(before := self.hits[self.said_at < tick]):
            return SAID_LATER
        view = self._log.view_on_turn(who, tick)
        latest = before[-MOST_CAUSES_READ:].tolist()
        if any(map(view.is_cut, latest)):
            return CUT_SHORT
        causes = [view.cause(seq) for seq in latest]
        return next((cause for cause in (WINDOW, SUMMARISED) if cause in causes), causes[-1] or NOT_SENT)

    def _requests_of(self, who: str) -> tuple[Array, Array, Array]:
        """The ticks of an agent's answered calls, whether each request held it, and whether its first prompt did.

        A call in a chat where it was never said counts only if it held it.
        """
        calls = self._log.calls
        own = [calls[number] for number in calls.by_seat.get(who, ()) if calls[number].was_answered]
        had = {call.number: self._was_sent(call) for call in own}
        if calls.chats > 1 and (chats := {calls.chats_of_messages[seq] for seq in self.hits.tolist()} - {None}):
            own = [call for call in own if had[call.number] or call.chat in chats]
        ticks = np.array([call.tick for call in own], np.int64)
        briefed = [self._says(call.request.system_prompt) for call in own[:1]]
        return ticks, np.array([had[call.number] for call in own], bool), np.array(briefed, bool)

    def _was_sent(self, call: Call) -> bool:
        """The request decides, since it holds more than the room's messages. The first two tests only save time."""
        runs = np.searchsorted(self.hits, call.saved.given)
        if len(runs) and (runs[:, 0] < runs[:, 1]).any():
            return True
        if self._plainest_word not in self._log.calls.request_text(call.number).lower():
            return False
        items = call.request.items
        said = (call_in_words(item.tool, item.text) if item.role == "call" else item.text for item in items)
        return any(map(self._says, said))

    def _no_turn(self, who: str) -> str:
        if self._log.records.requests and self._log.calls.chats > 1 and len(self.hits):
            return OTHER_CHAT
        view = self._log.project(who, self._log.head)
        causes = [view.cause(seq) for seq in self.hits[-MOST_CAUSES_READ:].tolist()]
        return causes[-1] if causes and all(causes) and {WINDOW, SUMMARISED}.isdisjoint(causes) else NO_TURN

    def _is_briefed(self, who: str, spec: RoomSpec) -> bool:
        told = [agent.brief for agent in spec.agents if agent.id == who]
        return any(map(self._says, [*told, *(fact.text for fact in held_by(who, spec.facts))]))


def _unjoined(text: str) -> str:
    """So that a phrase is found in a `#topic` or a name made of its words."""
    return _JOINER.sub(" ", normalised(text))


def _as_displayed(text: str) -> str:
    """So that a phrase copied from a laid-out message is found."""
    shown = SPACING_MARKUP.sub(" ", HIDDEN_MARKUP.sub("", text))
    return well_formed(_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), shown))


def _matcher(phrases: list[str], whole_words: bool) -> Callable[[str], bool]:
    longest_word = max(re.findall(r"[a-z0-9]+", phrases[0]), key=len, default="")

    def says(text: str) -> bool:
        if not whole_words:
            if phrases[0] in (lowered := text.lower()):  # quick, and mostly enough
                return True
            if lowered.isascii() and "\\u" not in lowered and longest_word not in lowered:
                return False
            return phrases[0] in _unjoined(text) or phrases[0] in _unjoined(_as_displayed(text))
        said = normalised(text)
        return any(contains_phrase(said, phrase) for phrase in phrases)

    return says
