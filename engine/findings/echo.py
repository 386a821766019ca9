"""Different speakers say nearly the same thing in a row."""

from jamroom.engine.core.events import Message
from jamroom.engine.findings.episodes import Episode, EpisodeDetector
from jamroom.engine.findings.finding import Batch
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt, named
from jamroom.engine.text.words import FEWEST_WORDS, alike, gist

IN_A_ROW = 3


class Echo(EpisodeDetector):
    kind = "echo"
    advice = "Give each agent its own role or part, and let it read the others before it speaks."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._chain: list[Message] = []  # of a long one, only the first and the end

    def read(self, batch: Batch) -> None:
        chain = self._chain
        for message, said in zip(batch.speech, batch.gists, strict=True):
            if len(said) < FEWEST_WORDS:
                continue
            may_echo = chain and chain[-1].author != message.author
            # Each is compared with the first, so that drift is no echo.
            if not (may_echo and alike(said, gist(chain[0].text))):
                chain = [message]
            elif len(chain) == IN_A_ROW:
                self.again(message)
                chain[-1] = message
            else:
                chain.append(message)
                if len(chain) == IN_A_ROW:
                    self.sighted(*chain)
        self._chain = chain

    def describe(self, episode: Episode) -> str:
        return f'{named(episode.who)} say much the same in {episode.count:,} messages: "{excerpt(episode.sample)}"'
