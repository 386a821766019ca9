"""A speaker, or a cycle of speakers, keeps saying nearly the same thing."""

from collections import defaultdict, deque

from engine.events import Message
from engine.findings.episodes import Episode, Episodic
from engine.findings.finding import Stretch, named
from engine.state import State
from engine.words import FEWEST_WORDS, alike, excerpt

REMEMBERED = 8  # of a speaker's lines, for a repeat in the same words
COMPARED = 3  # of those, for a repeat in other words
REPEATS = 2  # in a row


class _Speaker:
    __slots__ = ("gists", "messages", "repeats", "unreported")

    def __init__(self) -> None:
        self.gists: deque[frozenset[str]] = deque([frozenset()] * COMPARED, REMEMBERED)  # the latest first
        self.messages: deque[Message] = deque(maxlen=REMEMBERED)
        self.repeats = 0
        self.unreported: list[Message] = []

    def earlier(self, gist: frozenset[str]) -> int | None:
        """How many lines ago it last said much the same."""
        gists = self.gists
        if gist in gists:
            return gists.index(gist)
        for back in range(COMPARED):
            if alike(gist, gists[back]):
                return back
        return None


class Loop(Episodic):
    kind = "loop"
    advice = "Give the speaker something new to act on, show it its own last line, or stop the room on a repeat."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._speakers: defaultdict[str, _Speaker] = defaultdict(_Speaker)

    def read(self, stretch: Stretch) -> None:
        for message, gist in zip(stretch.speech, stretch.gists, strict=True):
            if len(gist) < FEWEST_WORDS:
                continue
            speaker = self._speakers[message.author]
            back = speaker.earlier(gist)
            if back is None:
                speaker.repeats = 0
            else:
                speaker.repeats += 1
                if speaker.repeats > REPEATS:
                    self.again(message)
                elif speaker.repeats == REPEATS:
                    self.sighted(*speaker.unreported, message)
                else:
                    speaker.unreported = [speaker.messages[back], message]
            speaker.gists.appendleft(gist)
            speaker.messages.appendleft(message)

    def describe(self, episode: Episode) -> str:
        verb = "repeats itself" if len(episode.who) == 1 else "repeat themselves"
        return f'{named(episode.who)} {verb} over {episode.count:,} messages, from "{excerpt(episode.sample)}"'
