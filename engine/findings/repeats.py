"""A speaker, or a cycle of speakers, keeps saying nearly the same thing, or making the same tool calls."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import islice

from jamroom.engine.core.events import Message
from jamroom.engine.findings.episodes import Episode, EpisodeDetector
from jamroom.engine.findings.finding import Batch
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt, named
from jamroom.engine.text.words import FEWEST_WORDS, alike

REMEMBERED = 8  # of a speaker's lines, for a repeat in the same words
COMPARED = 3  # of those, for a repeat in other words
REPEATS = {"message": 2, "tool": 8}  # in a row and in the same words; a call and its result may be a message each
REWORDED_REPEATS = 3
LONGEST_ROUND = 12  # messages
CHANNEL_ROUND = 3  # the same; in a busy channel people ask again, and a bot gives many of them the same answer
SHORT = "short"  # lines that are only remembered, so as to know a new one
# An approval that follows something new is of that, and so no repeat.
_APPROVAL = re.compile(r"\W*(?:looks good|lgtm|approved?|well done|correct)\b", re.IGNORECASE)


class _Memory:
    """Only new lines are remembered, so an idea that changes a little at a time soon counts as new."""

    __slots__ = ("gists", "latest", "looping", "needed", "repeats", "starts")

    def __init__(self) -> None:
        self.gists: deque[frozenset[str]] = deque(maxlen=REMEMBERED)  # the latest first
        self.starts: deque[Message] = deque(maxlen=REMEMBERED)  # for each, where a run of its repeats would start
        self.repeats: list[Message] = []  # in a row, after the line that the first of them repeats
        self.latest: Message | None = None
        self.needed = 0
        self.looping = False

    def count_again(self) -> None:
        self.repeats, self.looping = [], False

    def remember(self, message: Message, said: frozenset[str]) -> None:
        self.gists.appendleft(said)
        self.starts.appendleft(message)

    def earlier(self, said: frozenset[str]) -> int | None:
        gists = self.gists
        if said in gists:
            return gists.index(said)
        half = len(said) // 2
        for other in islice(gists, COMPARED):
            if len(said & other) > half and alike(said, other):  # the first test spares most calls
                return gists.index(other)
        return None


class Repeats(EpisodeDetector):
    kind = "loop"
    advice = "Give the speaker something new to act on, show it its own last line, or stop the room on a repeat."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._memories: dict[str, defaultdict[str, _Memory]] = {
            kind: defaultdict(_Memory) for kind in (*REPEATS, SHORT)
        }
        self._last_new = -2  # the number of the latest message that repeated nothing
        self._latest: list[Message] = []

    def read(self, batch: Batch) -> None:
        memories = self._memories
        self._latest = [*self._latest[-2 * LONGEST_ROUND :], *batch.messages]
        for message, said in _comparable(batch):
            is_short = len(said) < FEWEST_WORDS and message.kind == "message"
            memory = memories[SHORT if is_short else message.kind][message.author]
            back = memory.earlier(said)
            previous, memory.latest = memory.latest, message
            if back is None:
                if memory.repeats:
                    memory.count_again()
                self._last_new = message.seq
                memory.remember(message, said)
                # Between new deeds, the same remark is no loop.
                if message.kind == "tool" or is_short:
                    spoken = memories["message"][message.author]
                    if spoken.repeats and not (is_short and any(map(said.issubset, spoken.gists))):
                        spoken.count_again()
            elif is_short:
                continue
            elif message.seq == self._last_new + 1 and _APPROVAL.match(message.text):
                memory.count_again()
            elif batch.in_a_channel and previous and message.seq - previous.seq > CHANNEL_ROUND:
                memory.count_again()
                memory.starts[back] = message
            elif memory.looping:
                self.again(message)
            else:
                self._repeat(memory, message, back, patient=batch.in_a_channel or said != memory.gists[back])

    def _repeat(self, memory: _Memory, message: Message, back: int, patient: bool) -> None:
        if not memory.repeats:
            memory.repeats, memory.needed = [memory.starts[back]], REPEATS[message.kind]
        if patient:
            memory.needed = REWORDED_REPEATS
        memory.repeats.append(message)
        if len(memory.repeats) > memory.needed:
            memory.looping = True
            self.sighted(*memory.repeats)
            if self._open and self._open.noticed == message.tick:
                self._open.circle = self._circle(*memory.repeats[-3:])

    def _circle(self, first: Message, second: Message, third: Message) -> tuple[str, ...]:
        """The speakers who come round between a speaker's repeats, if they are the same both times."""
        if third.seq - first.seq > 2 * LONGEST_ROUND or not self._latest:
            return ()
        start = self._latest[0].seq
        once, again = (
            tuple(dict.fromkeys(message.author for message in self._latest[one.seq - start : other.seq - start]))
            for one, other in ((first, second), (second, third))
        )
        return once if once == again else ()

    def describe(self, episode: Episode) -> str:
        verb = "repeats itself" if len(episode.who) == 1 else "repeat themselves"
        said = f'{named(episode.who)} {verb} over {episode.count:,} messages, from "{excerpt(episode.sample)}"'
        others = set(episode.circle) - set(episode.who)
        return f"{said} The turns go round: {' → '.join(episode.circle)}." if others else said


def _comparable(batch: Batch) -> Iterable[tuple[Message, frozenset[str]]]:
    """A tool call stands for itself whole, since one changed argument makes it another call."""
    said = [pair for pair in zip(batch.speech, batch.gists, strict=True) if pair[1]]
    calls = [
        (m, frozenset([m.text])) for m in batch.tools if m.kind == "tool" and not m.failed and m.seq not in batch.copies
    ]
    return sorted(said + calls, key=lambda pair: pair[0].seq) if calls else said
