"""Everyone backed the first proposal after seeing it."""

from collections.abc import Iterable

from jamroom.engine.events import Message, Unveiled, Veiled
from jamroom.engine.findings.finding import Detector, Finding, Stretch, named
from jamroom.engine.state import State
from jamroom.engine.text.markers import signals_in

FEWEST_FOLLOWERS = 2

_BACKING = ("propose", "support", "commit")


class Cascade(Detector):
    kind = "cascade"
    advice = "Open with a blind round, so that each member commits to a view before it reads the others."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._veils: dict[str, Veiled] = {}
        self._proposal: Message | None = None
        self._topic = ""
        self._followers: dict[str, int] = {}
        self._independent = False  # someone's first vote was its own idea

    def read(self, stretch: Stretch) -> None:
        if self._independent:
            return
        votes = {m.seq for m in stretch.speech if "#" in m.text and "!" in m.text}
        for event in stretch.events if votes else stretch.others:
            if type(event) is Veiled:
                self._veils.update(dict.fromkeys(event.viewers, event))
            elif type(event) is Unveiled:
                self._veils = {who: veil for who, veil in self._veils.items() if who not in event.viewers}
            elif type(event) is Message and event.seq in votes and event.author not in self._followers:
                self._hear(event)

    def _hear(self, message: Message) -> None:
        vote = next((s for s in signals_in(message.text) if s.name in _BACKING and s.about), None)
        proposal, who = self._proposal, message.author
        if vote is None or (proposal and who == proposal.author):
            return
        if proposal is None:
            if vote.name == "propose":
                self._proposal, self._topic = message, vote.about[0]
        elif vote.about[0] == self._topic and self._saw(who, proposal):
            self._followers[who] = message.tick
        else:
            self._independent = True

    def _saw(self, who: str, message: Message) -> bool:
        veil = self._veils.get(who)
        return message.reaches(who) and (veil is None or message.seq < veil.since or message.author in veil.spare)

    def findings(self) -> Iterable[Finding]:
        proposal, ticks = self._proposal, list(self._followers.values())
        if proposal and not self._independent and len(ticks) >= FEWEST_FOLLOWERS:
            detail = (
                f"{proposal.author} proposed #{self._topic} first, and {named(self._followers)} backed it "
                "after reading that. Nobody opened with a view of their own."
            )
            who = (proposal.author, *self._followers)
            yield self.found(proposal.tick, ticks[-1], who, detail, ticks[FEWEST_FOLLOWERS - 1])
