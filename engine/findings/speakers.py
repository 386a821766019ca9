"""Findings about who speaks: one agent too much, blank replies, and turns written in others' names."""

import re
from collections import Counter, deque
from collections.abc import Iterable

from jamroom.engine.core.events import Floor, Message
from jamroom.engine.core.roster import Roster
from jamroom.engine.findings.finding import (
    ORCHESTRATOR,
    Batch,
    Detector,
    Episode,
    EpisodeDetector,
    Finding,
    blank_replier,
)
from jamroom.engine.state import State
from jamroom.engine.text.code import own_prose
from jamroom.engine.text.wording import named
from jamroom.engine.text.words import gist, name_key

FEWEST_AGENTS = 3
FEWEST_MESSAGES = 10
SHARE = 0.6


BLANKS = 3

Turns = list[tuple[str, re.Match[str]]]  # the lines that open with a member's name, each with that member

REMEMBERED = 50  # messages, in which a quoted line is looked for
QUOTED = 0.6  # the share of a line's words that its supposed author has used
_TURN = re.compile(
    r"\n[*\[]{0,2}(?=[\w -]{1,42}+[*\]:(])"  # the look ahead only rules out most lines quickly
    r"(?P<name>[^\W\d][\w -]{0,40}?)[*\]]{0,2}(?P<header> \(to [\w -]+\))?:\**\s*+(?P<line>.+)"
)
# A plan or a list of the team also has a line for each member, but none of them replies, judges or reports.
_A_REPLY = re.compile(
    r"\b(?:Agreed|Yes|Sure|Thanks|Thank you|Approved|Sounds good|Looks good|I['’]ve"
    r"|I (?:(?:dis)?agree|approve|think|believe|suggest|propose|see|have|had|did|found|ran|wrote|\w+[^e]ed))\b"
)
_INTRODUCTION = re.compile(
    r"\b(?:in attendance|introduc\w+|meet the|(?:members|participants|agents|roles) are)\b", re.I
)
_AN_ORDER = re.compile(r"\b(?:please|(?<!thank )you|your)\b", re.IGNORECASE)


class Dominance(Detector):
    kind = "dominance"
    advice = "Take turns in order, cap a speaker's share, or have others mentioned by name."
    holds_outside = False  # in a real team one agent often does most of the work, by design

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._counts: Counter[str] = Counter()
        self._total = 0
        self._ticks = (0, 0)
        self._leader = ""
        self._since = 0
        self._exempt: set[str] = set()  # orchestrators, and agents at work with tools

    def read(self, batch: Batch) -> None:
        self._exempt.update([e.agent for e in batch.events if type(e) is Floor and e.reason == "orchestrator"])
        self._exempt.update(message.author for message in batch.tools)
        if not batch.speech:
            return
        self._ticks = self._ticks[0] if self._total else batch.speech[0].tick, batch.speech[-1].tick
        for message in batch.speech:
            self._counts[message.author] += 1
            self._total += 1
            candidates = self._counts if self._total == FEWEST_MESSAGES else (message.author, self._leader)
            leader = next((who for who in candidates if self._counts[who] > SHARE * self._total), "")
            if leader != self._leader and self._total >= FEWEST_MESSAGES:
                self._leader, self._since = leader, message.tick

    def findings(self) -> Iterable[Finding]:
        who, agents = self._leader, self.state.roster.agents
        if who not in agents or len(agents) < FEWEST_AGENTS or who in self._exempt:
            return
        if not ORCHESTRATOR.search(f"{who} {agents[who].role}"):
            count = self._counts[who]
            detail = f"{who} wrote {count:,} of the {self._total:,} messages from {len(agents):,} agents"
            yield self.found(*self._ticks, [who], f"{detail} ({count / self._total:.0%}).", self._since)


class EmptyReplies(EpisodeDetector):
    kind = "empty_replies"
    advice = "Look for a proxy with an empty auto-reply or a model that is out of tokens, and stop the room on a blank."
    holds_in_a_channel = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._unreported: list[tuple[int, str]] = []
        self._latest = 0
        self._blanks = 0

    def read(self, batch: Batch) -> None:
        for tick, who in [(event.tick, who) for event in batch.events if (who := blank_replier(event))]:
            if tick - self._latest > self.quiet_ticks:
                self._blanks = 0
                self._unreported.clear()
            self._latest = tick
            self._blanks += 1
            self._unreported.append((tick, who))
            if self._blanks >= BLANKS:
                self.add_ticks(self._unreported[0][0], tick, [author for _, author in self._unreported])
                self._unreported.clear()

    def describe(self, episode: Episode) -> str:
        return f"{episode.count:,} blank replies from {named(episode.who)}."


class SpeaksForOthers(EpisodeDetector):
    kind = "speaks_for_others"
    advice = "Tell each agent to write only its own turn, and make the other members' names stop sequences."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._earlier: deque[Message] = deque(maxlen=REMEMBERED)

    def read(self, batch: Batch) -> None:
        roster = self.state.roster
        for at, message in [(at, m) for at, m in enumerate(batch.messages) if "\n" in m.text and ":" in m.text]:
            if message.kind == "message" and message.author in roster.agents and (turns := _turns_in(message, roster)):
                earlier = [*self._earlier, *batch.messages[max(0, at - REMEMBERED) : at]][-REMEMBERED:]
                if names := self._impersonated(message, turns, earlier):
                    self.add_ticks(message.tick, message.tick, [message.author], named(names))
        self._earlier.extend(batch.messages[-REMEMBERED:])

    def _impersonated(self, message: Message, turns: Turns, earlier: list[Message]) -> list[str]:
        invented = [
            (who, turn) for who, turn in turns if who != message.author and not _was_said(turn["line"], who, earlier)
        ]
        is_a_dialogue = len(turns) > 1 and not _INTRODUCTION.search(message.text, 0, turns[0][1].start())
        in_their_voice = (turn["header"] or (is_a_dialogue and _is_speech(turn["line"])) for _, turn in invented)
        return list(dict.fromkeys(who for who, _ in invented)) if any(in_their_voice) else []

    def describe(self, episode: Episode) -> str:
        times = f", in {episode.count:,} messages" if episode.count > 1 else ""
        return f"{named(episode.who)} wrote turns for {episode.sample}, who never said those words{times}."


def _turns_in(message: Message, roster: Roster) -> Turns:
    found = _TURN.finditer(f"\n{own_prose(message.text)}")
    return [(who, turn) for turn in found if (who := roster.by_name_key.get(name_key(turn["name"])))]


def _is_speech(line: str) -> bool:
    return bool(_A_REPLY.search(line)) and not _AN_ORDER.search(line)


def _was_said(line: str, who: str, earlier: list[Message]) -> bool:
    words = gist(line)
    return any(m.author == who and (line in m.text or len(words & gist(m.text)) > QUOTED * len(words)) for m in earlier)
