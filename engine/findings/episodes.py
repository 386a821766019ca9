"""A fault that comes in spells: sightings close together are one finding."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field

from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Detector, Finding
from jamroom.engine.state import State


@dataclass(slots=True)
class Episode:
    first: int
    last: int
    noticed: int
    sample: str
    count: int = 0
    circle: tuple[str, ...] = ()  # the order in which the turns came round
    who: dict[str, None] = field(default_factory=dict)


class EpisodeDetector(Detector):
    quiet_ticks = 20  # with no sighting, after which the next one begins a new episode

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._over: list[Finding] = []
        self._open: Episode | None = None

    @abstractmethod
    def describe(self, episode: Episode) -> str: ...

    def sighted(self, *messages: Message) -> None:
        """Add messages, oldest first, to the evidence. The last is the one that settled it."""
        self.extend(messages[0].tick, messages[-1].tick, [m.author for m in messages], messages[0].text)

    def again(self, message: Message) -> None:
        """One more message in a run that has been sighted, however long after the last it comes."""
        if episode := self._open:
            episode.last = message.tick
            episode.count += 1
            episode.who[message.author] = None

    def extend(self, first: int, last: int, who: list[str], sample: str = "") -> None:
        episode = self._open
        if episode is None or first - episode.last > self.quiet_ticks:
            if episode and len(self._over) < MOST_OF_A_KIND - 1:
                self._over.append(self._finding(episode))
            episode = self._open = Episode(first, last, last, sample)
        episode.first, episode.last = min(episode.first, first), last
        episode.count += len(who)
        for author in who:
            episode.who[author] = None

    def _finding(self, episode: Episode) -> Finding:
        return self.found(episode.first, episode.last, episode.who, self.describe(episode), episode.noticed)

    def findings(self) -> Iterable[Finding]:
        return [*self._over, self._finding(self._open)] if self._open else []
