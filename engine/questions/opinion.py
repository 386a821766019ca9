"""Which option a simulated agent backs and which fact it shares, worked out from its turn alone."""

from jamroom.engine.core.events import Message
from jamroom.engine.core.spec import Fact
from jamroom.engine.core.turn import Turn
from jamroom.engine.questions.facts import favours, helps, leaders, totals
from jamroom.engine.text.words import stems
from jamroom.engine.visibility.rules import why_hidden


class Opinion:
    def __init__(self, turn: Turn) -> None:
        assert turn.evidence and turn.facts.question
        self.turn, self.evidence, self.options = turn, turn.evidence, turn.facts.question.options
        self.known = {fact.id: fact for fact in (*self.evidence.own, *(fact for fact, _ in self.evidence.heard))}
        self.last_spoke = max((message.seq for message in turn.view if message.author == turn.agent), default=-1)
        self.peers: dict[str, str] = {}  # the option that each last backed in view, the latest last
        for message in turn.view:
            if message.seq in turn.named:
                self.peers.pop(message.author, None)
                self.peers[message.author] = turn.named[message.seq]
        self.before = self.peers.pop(turn.agent, "")
        self.option = self._choice()
        self.asked_by = self._person_asking()
        self.requested_fact = self._fact_asked_for()
        self.fact = self.requested_fact or self._fact_to_bring()

    @property
    def changed(self) -> bool:
        return self.before not in ("", self.option)

    @property
    def allies(self) -> list[str]:
        return [who for who, option in self.peers.items() if option == self.option]

    @property
    def opponents(self) -> list[str]:
        """Those who will read this turn and back something else, the latest to speak last."""
        return [who for who, option in self.peers.items() if option != self.option and who in self.evidence.readers]

    @property
    def persuader(self) -> tuple[Fact, Message] | None:
        """The fact, new to this agent since it last spoke, that did most to change its mind."""
        by_facts = totals(self.known.values(), self.options)
        if by_facts[self.option] < by_facts[self.before]:  # it was its peers that changed its mind
            return None
        old = {fact.id for fact in self.evidence.own}
        old |= {fact.id for fact, message in self.evidence.heard if message.seq <= self.last_spoke}
        new = [(fact, message) for fact, message in self.evidence.heard if fact.id not in old]
        moving = [told for told in new if favours(told[0], self.option, self.before) > 0]
        return max(moving, key=lambda told: favours(told[0], self.option, self.before), default=None)

    def _choice(self) -> str:
        scores = totals(self.known.values(), self.options)
        for option in self.peers.values():
            scores[option] += self.evidence.conformity
        best = leaders(scores)
        return self.before if self.before in best else self.turn.dice.pick("tie", best)

    def _person_asking(self) -> Message | None:
        """A person's message, after the task, that is put to this agent and not yet answered."""
        turn, telling = self.turn, {message.seq for _, message in self.evidence.heard}
        if turn.asked:
            return turn.asked if "?" in turn.asked.text or turn.asked.seq not in telling else None
        for message in reversed(turn.view):
            if message.seq <= self.last_spoke or message.tick <= turn.opened:
                break
            for_me = {turn.agent, "everyone"} & {*message.mentions, *message.to}
            for_anyone = not message.mentions and message is turn.view[-1]
            asks = "?" in message.text or message.seq not in telling
            if message.author in turn.facts.people and asks and (for_me or for_anyone):
                return message
        return None

    def _fact_asked_for(self) -> Fact | None:
        """The one that shares most words with the question. It is told even if the view already has it."""
        if self.asked_by is None:
            return None
        asked = stems(self.asked_by.text)
        shared = {id: len(asked & stems(f"{id} {fact.text}")) for id, fact in self.known.items()}
        in_view = {fact.id for fact, _ in self.evidence.heard}
        best = max(shared, key=lambda id: (shared[id], id not in in_view), default="")
        return self.known[best] if shared.get(best) else None

    def _fact_to_bring(self) -> Fact | None:
        evidence, dice = self.evidence, self.turn.dice
        if evidence.report_back and (unreported := self._unreported()):
            return dice.pick("fact", unreported)
        in_view = {fact.id for fact, _ in evidence.heard}
        lacking = [fact for fact in evidence.own if fact.id not in in_view]
        helping = [fact for fact in lacking if helps(fact, self.option, self.options)]
        chosen = helping
        if dice.chance("candour", evidence.candour) or (self.asked_by and not helping):
            helpful = {fact.id for fact in helping}
            chosen = [fact for fact in lacking if fact.id not in helpful] or helping
        return dice.pick("fact", chosen) if chosen else None

    def _unreported(self) -> list[Fact]:
        """Facts that it has heard only where some of its present readers could not."""
        reported = {
            fact.id
            for fact, message in self.evidence.heard
            if message.audience is None or not any(why_hidden(message, who) for who in self.evidence.readers)
        }
        heard = {fact.id: fact for fact, _ in self.evidence.heard if fact.known_by is not None}
        return [fact for id, fact in heard.items() if id not in reported]
