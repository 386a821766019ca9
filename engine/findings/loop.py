"""Loops: repeated lines or calls, an exchange of empty lines, and handoffs that go back and forth."""

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import (
    HANDOFF,
    MOST_OF_A_KIND,
    STOCK_LINES,
    Batch,
    Detector,
    Episode,
    EpisodeDetector,
    Finding,
)
from jamroom.engine.findings.repeats import Repeats, is_next_item
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt, named
from jamroom.engine.text.words import FEWEST_WORDS, alike, gist

EMPTY_TURNS = 3  # by each of two speakers, or of each of two lines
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


class EmptyExchange(EpisodeDetector):
    """A run of lines that add nothing: courtesies, or short lines that their author keeps saying."""

    kind = "loop"
    advice = "Let an agent answer a mere acknowledgement with silence, or stop the room on one."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._run: list[tuple[Message, bool]] = []  # the latest short or polite lines, and whether each is polite
        self._looping = False

    def read(self, batch: Batch) -> None:
        gists = {message.seq: said for message, said in zip(batch.speech, batch.gists, strict=True)}
        for message in batch.messages:
            if message.kind == "note":  # a framework's remark between turns
                continue
            said, text = gists.get(message.seq), message.text.strip()
            if (
                said is not None
                and text
                and not text.startswith(("!", *STOCK_LINES))
                and message.seq not in batch.copies
            ):
                is_polite = len(said & _COURTESIES) >= POLITE * len(said) and "?" not in text
                if is_polite or len(said) < FEWEST_WORDS:
                    self._add(message, is_polite)
                    continue
            self._run, self._looping = [], False

    def _add(self, message: Message, is_polite: bool) -> None:
        self._run = [*self._run[-LONGEST_RUN:], (message, is_polite)]
        times = Counter((each.author, each.text) for each, _ in self._run)
        idle = list(takewhile(lambda line: line[1] or times[line[0].author, line[0].text] > 1, reversed(self._run)))
        self._looping = self._looping and bool(idle)
        if self._looping:
            self.add_repeat(message)
            return
        lines = [each for each, _ in reversed(idle)]
        by_author = Counter(each.author for each in lines)
        by_text = Counter((each.author, each.text) for each in lines)
        if any(sum(count >= EMPTY_TURNS for count in counts.values()) >= 2 for counts in (by_author, by_text)):
            self._looping = True
            self.add_messages(*lines)

    def describe(self, episode: Episode) -> str:
        lines = f"{episode.count:,} lines that add nothing"
        return f'{named(episode.who)} wrote {lines}, starting with "{excerpt(episode.sample)}"'


class PingPong(EpisodeDetector):
    """Handoffs that repeat earlier ones, with no work between them."""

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
        own = (each.text for each in self._run if each.author == message.author)
        returns = any(alike(words, gist(text)) and not is_next_item(message.text, text) for text in own)
        self._run, self._returns = [*self._run[-LONGEST_RUN:], message], self._returns + 1 if returns else 0
        if self._returns == RETURNS:
            self.add_messages(*self._run)
        elif self._returns > RETURNS:
            self.add_repeat(message)

    def describe(self, episode: Episode) -> str:
        return f"{named(episode.who)} hand the work back and forth {episode.count:,} times, and do nothing else."


class Loop(Detector):
    kind = "loop"
    advice = Repeats.advice
    holds_in_a_channel = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._detectors = PingPong(state), Repeats(state), EmptyExchange(state)

    def read(self, batch: Batch) -> None:
        for detector in self._detectors:
            detector.read(batch)

    def findings(self) -> Iterable[Finding]:
        """A loop that several of the detectors see is reported once."""
        kept: list[Finding] = []
        for detector in self._detectors:
            kept += [found for found in detector.findings() if not any(map(found.overlaps, kept))]
        return sorted(kept, key=lambda found: found.ticks)[:MOST_OF_A_KIND]
