"""Everyone backed the first proposal after seeing it."""

from collections.abc import Iterable

from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import Batch, Detector, Finding
from jamroom.engine.protocols.hive.ballots import ballot_of
from jamroom.engine.questions.facts import BACKING_MARKERS
from jamroom.engine.state import State
from jamroom.engine.text.wording import named
from jamroom.engine.visibility.rules import Visibility, VisibilityEvent

FEWEST_FOLLOWERS = 2


class Cascade(Detector):
    kind = "cascade"
    advice = "Open with a blind round, so that each member commits to a view before it reads the others."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._visibility = Visibility()
        self._proposal: Message | None = None
        self._topic = ""
        self._followers: dict[str, int] = {}
        self._independent = False  # someone's first vote was its own idea

    def read(self, batch: Batch) -> None:
        if self._independent:
            return
        marked = {message.seq for message in batch.marked}
        for event in batch.events if marked else batch.others:
            if isinstance(event, VisibilityEvent):
                self._visibility = self._visibility.after(event)
            elif type(event) is Message and event.seq in marked and event.author not in self._followers:
                self._count_vote(event)

    def _count_vote(self, message: Message) -> None:
        vote = next((vote for vote in ballot_of(message).votes if vote.verb in BACKING_MARKERS and vote.topic), None)
        proposal, who = self._proposal, message.author
        if vote is None or (proposal and who == proposal.author):
            return
        if proposal is None:
            if vote.verb == "propose":
                self._proposal, self._topic = message, vote.topic
        elif vote.topic == self._topic and self._visibility.can_see(proposal, who):
            self._followers[who] = message.tick
        else:
            self._independent = True

    def findings(self) -> Iterable[Finding]:
        proposal, ticks = self._proposal, list(self._followers.values())
        if proposal and not self._independent and len(ticks) >= FEWEST_FOLLOWERS:
            detail = (
                f"{proposal.author} proposed #{self._topic} first, and {named(self._followers)} backed it "
                "after reading that. Nobody opened with a view of their own."
            )
            who = (proposal.author, *self._followers)
            yield self.found(proposal.tick, ticks[-1], who, detail, ticks[FEWEST_FOLLOWERS - 1])
