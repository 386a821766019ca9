"""Loops with next to no words in them: thanks for thanks, and a question that is only handed back and forth."""

from collections import Counter

from jamroom.engine.core.events import Message
from jamroom.engine.findings.episodes import Episode, EpisodeDetector
from jamroom.engine.findings.finding import HANDOFF, STOCK_LINES, Batch
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt, named
from jamroom.engine.text.words import FEWEST_WORDS, alike, gist

EMPTY_TURNS = 3  # by each of two speakers
RETURNS = 2  # handoffs in a row that repeat an earlier one
LONGEST_RUN = 64
POLITE = 0.7  # the share of a line's words
_COURTESIES = frozenset(
    """absolutely ack acknowledged again agreed ahead always anything anytime appreciate appreciated ask assist
    assistance awesome best bye care cheers confirmed cool course day else feel free further future glad good goodbye
    great happy hear help helpful hesitate kind know let likewise lovely luck more much need nice noted np ok okay
    out perfect pleasure problem questions reach really received roger same see so soon sounds sure take talk thank
    thanks time too understood very welcome well wonderful words worries""".split()  # noqa: SIM905
)


class Pleasantries(EpisodeDetector):
    kind = "loop"
    advice = "Let an agent answer a mere acknowledgement with silence, or stop the room on one."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._run: list[Message] = []  # of lines that add nothing
        self._short: set[tuple[str, str]] = set()  # the short lines since the last long one
        self._last = -1
        self._looping = False

    def read(self, batch: Batch) -> None:
        for message, said in zip(batch.speech, batch.gists, strict=True):
            if len(said) >= FEWEST_WORDS and _COURTESIES.isdisjoint(said):
                continue
            text = message.text.strip()
            is_polite = len(said & _COURTESIES) >= POLITE * len(said) and "?" not in text
            is_a_move = message.route or text.startswith(("!", *STOCK_LINES)) or message.seq in batch.copies
            if not text or is_a_move or not (is_polite or len(said) < FEWEST_WORDS):
                continue
            if message.seq != self._last + 1 or len(self._short) > LONGEST_RUN:
                self._run, self._short, self._looping = [], set(), False
            self._last, line = message.seq, (message.author, message.text)
            if is_polite or line in self._short:
                self._idle(message)
            else:
                self._run, self._looping = [], False
            self._short.add(line)

    def _idle(self, message: Message) -> None:
        if self._looping:
            self.again(message)
            return
        self._run = [*self._run[-LONGEST_RUN:], message]
        turns = Counter(each.author for each in self._run)
        if sum(count >= EMPTY_TURNS for count in turns.values()) >= 2:
            self._looping = True
            self.sighted(*self._run)

    def describe(self, episode: Episode) -> str:
        return f'{named(episode.who)} trade {episode.count:,} lines that add nothing, from "{excerpt(episode.sample)}"'


class PingPong(EpisodeDetector):
    kind = "loop"
    advice = (
        "Say in each brief whose job this is, and do not let an agent hand straight back to the one that called it."
    )

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._run: list[Message] = []
        self._returns = 0

    def read(self, batch: Batch) -> None:
        for message in batch.messages if batch.routes or self._run else ():
            if message.kind == "note" or (message.tool and message.tool.result) or message.text.startswith(HANDOFF):
                continue
            if not message.route:
                self._run, self._returns = [], 0
            elif not self._run or self._run[-1].author != message.author:  # a framework may log one handoff twice
                self._handed(message)

    def _handed(self, message: Message) -> None:
        words = gist(message.text)
        returns = any(each.author == message.author and alike(words, gist(each.text)) for each in self._run)
        self._run, self._returns = [*self._run[-LONGEST_RUN:], message], self._returns + 1 if returns else 0
        if self._returns == RETURNS:
            self.sighted(*self._run)
        elif self._returns > RETURNS:
            self.again(message)

    def describe(self, episode: Episode) -> str:
        return f"{named(episode.who)} hand the work back and forth {episode.count:,} times, and do nothing else."
