"""Different speakers say nearly the same thing in a row."""

from jamroom.engine.events import Message
from jamroom.engine.findings.episodes import Episode, Episodic
from jamroom.engine.findings.finding import Batch
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt, named
from jamroom.engine.text.words import FEWEST_WORDS, alike

IN_A_ROW = 3


class Echo(Episodic):
    kind = "echo"
    advice = "Give each agent its own role or part, and let it read the others before it speaks."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._opening: frozenset[str] = frozenset()  # each is compared with the first, so that drift is no echo
        self._chain: list[Message] = []  # of a long one, only the end

    def read(self, batch: Batch) -> None:
        opening, chain = self._opening, self._chain
        for message, gist in zip(batch.speech, batch.gists, strict=True):
            if len(gist) < FEWEST_WORDS:
                continue
            if not alike(gist, opening) or chain[-1].author == message.author:
                opening, chain = gist, [message]
            elif len(chain) == IN_A_ROW:
                self.again(message)
                chain[-1] = message
            else:
                chain.append(message)
                if len(chain) == IN_A_ROW:
                    self.sighted(*chain)
        self._opening, self._chain = opening, chain

    def describe(self, episode: Episode) -> str:
        return f'{named(episode.who)} say much the same in {episode.count:,} messages: "{excerpt(episode.sample)}"'
