"""An agent's message goes on to write other members' turns for them."""

import re
from collections import deque

from jamroom.engine.core.events import Message
from jamroom.engine.core.roster import Roster
from jamroom.engine.findings.episodes import Episode, EpisodeDetector
from jamroom.engine.findings.finding import Batch
from jamroom.engine.state import State
from jamroom.engine.text.code import without_code
from jamroom.engine.text.wording import named
from jamroom.engine.text.words import gist, name_key

Turns = list[tuple[str, re.Match[str]]]  # the lines that open with a member's name, each with that member

REMEMBERED = 50  # messages, in which a quoted line is looked for
QUOTED = 0.6  # the share of a line's words that its supposed author has used
_TURN = re.compile(
    r"\n[*\[]{0,2}(?=[\w -]{1,42}+[*\]:(])"  # the look ahead only rules out most lines quickly
    r"(?P<name>[^\W\d][\w -]{0,40}?)[*\]]{0,2}(?P<header> \(to [\w -]+\))?:\**\s*+(?P<line>.+)"
)
# A plan also has a line for each member, but it tells them what to do.
_OWN_VOICE = re.compile(r"\b(?:I|[Mm]y|Agreed|Yes|Sure|Thanks|Thank you|Approved|Sounds good|Looks good)\b")
_AN_ORDER = re.compile(r"\b(?:please|(?<!thank )you|your)\b", re.IGNORECASE)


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
                if voiced := self._voiced(message, turns, earlier):
                    self.extend(message.tick, message.tick, [message.author], named(voiced))
        self._earlier.extend(batch.messages[-REMEMBERED:])

    def _voiced(self, message: Message, turns: Turns, earlier: list[Message]) -> list[str]:
        invented = [
            (who, turn) for who, turn in turns if who != message.author and not _was_said(turn["line"], who, earlier)
        ]
        in_their_voice = (
            turn["header"]
            or (len(turns) > 1 and _OWN_VOICE.search(turn["line"]) and not _AN_ORDER.search(turn["line"]))
            for _, turn in invented
        )
        return list(dict.fromkeys(who for who, _ in invented)) if any(in_their_voice) else []

    def describe(self, episode: Episode) -> str:
        times = f", in {episode.count:,} messages" if episode.count > 1 else ""
        return f"{named(episode.who)} wrote turns for {episode.sample}, who did not say them{times}."


def _turns_in(message: Message, roster: Roster) -> Turns:
    found = _TURN.finditer(f"\n{without_code(message.text)}")
    return [(who, turn) for turn in found if (who := roster.by_name_key.get(name_key(turn["name"])))]


def _was_said(line: str, who: str, earlier: list[Message]) -> bool:
    words = gist(line)
    return any(m.author == who and (line in m.text or len(words & gist(m.text)) > QUOTED * len(words)) for m in earlier)
