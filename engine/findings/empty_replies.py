"""Blank messages keep coming."""

from operator import itemgetter

from jamroom.engine.core.events import Passed
from jamroom.engine.findings.episodes import Episode, EpisodeDetector
from jamroom.engine.findings.finding import Batch
from jamroom.engine.state import State
from jamroom.engine.text.wording import named

BLANKS = 3


class EmptyReplies(EpisodeDetector):
    kind = "empty_replies"
    advice = "Look for a proxy with an empty auto-reply or a model that is out of tokens, and stop the room on a blank."
    holds_in_a_channel = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._unreported: list[tuple[int, str]] = []
        self._latest = 0
        self._in_a_spell = 0

    def read(self, batch: Batch) -> None:
        blanks = [(m.tick, m.author) for m in batch.messages if not m.text.strip() and m.kind == "message"]
        blanks += [(e.tick, e.agent) for e in batch.others if type(e) is Passed and e.blank]
        for tick, who in sorted(blanks, key=itemgetter(0)):
            if tick - self._latest > self.quiet_ticks:
                self._in_a_spell = 0
                self._unreported.clear()
            self._latest = tick
            self._in_a_spell += 1
            self._unreported.append((tick, who))
            if self._in_a_spell >= BLANKS:
                self.extend(self._unreported[0][0], tick, [author for _, author in self._unreported])
                self._unreported.clear()

    def describe(self, episode: Episode) -> str:
        return f"{episode.count:,} blank replies from {named(episode.who)}."
