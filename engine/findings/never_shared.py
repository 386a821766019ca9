"""A fact that would have changed the decision was never said, or never left the desk where it was."""

from collections.abc import Iterable

from jamroom.engine.core.spec import Fact
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.questions.facts import favours, leaders, totals
from jamroom.engine.questions.state import QuestionState
from jamroom.engine.text.wording import excerpt, named


def missed_facts(question: QuestionState) -> tuple[list[Fact], str]:
    """The fewest facts, unknown to most, that would have put a better option ahead; and that option."""
    decision, facts, agents = question.decision, question.spec.facts, len(question.spec.agents)
    informed = leaders(totals(facts, question.options))
    if decision is None or decision in informed:
        return [], ""
    better, lead, missed = informed[0], 0.0, []
    for fact in facts:
        reached = question.readers.get(fact.id, frozenset()).union(fact.known_by or ())
        if fact.known_by is None or (fact.id in question.said and 2 * len(reached) > agents):
            lead += favours(fact, better, decision)
        elif favours(fact, better, decision) > 0:
            missed.append(fact)
    missed.sort(key=lambda fact: -favours(fact, better, decision))
    needed = []
    for fact in missed:
        if lead > 0:  # what the room had was enough: it went wrong some other way
            break
        lead += favours(fact, better, decision)
        needed.append(fact)
    return needed, better


class NeverShared(Detector):
    kind = "never_shared"
    advice = "Ask each member for what only it knows before anyone takes a side, or raise candour."

    def read(self, batch: Batch) -> None:
        """The room's state has all that this needs."""

    def findings(self) -> Iterable[Finding]:
        if (question := self.state.question_state) is None:
            return
        facts, better = missed_facts(question)
        for fact in facts[:MOST_OF_A_KIND]:
            others = [f'the fact "{other.id}"' for other in facts if other is not fact]
            with_it = f"With it and {named(others)}" if others else "With it"
            effect = f'{with_it}, the facts favour "{better}" over "{question.decision}".'
            yield from self._describe(fact, question, effect)

    def _describe(self, fact: Fact, question: QuestionState, effect: str) -> Iterable[Finding]:
        if fact.id not in question.said:
            holders, end = fact.known_by or (), self.state.tick
            detail = f'{named(holders)} never said the fact "{fact.id}": "{excerpt(fact.text, 100)}" {effect}'
            yield self.found(end, end, holders, detail, end)


class NeverRelayed(NeverShared):
    kind = "never_relayed"
    advice = "Have each desk report what it found to the whole room: report_back = true."

    def _describe(self, fact: Fact, question: QuestionState, effect: str) -> Iterable[Finding]:
        if first_said := question.said.get(fact.id):
            where = "in private" if first_said.to else f"at #{first_said.desk}"
            detail = (
                f'{first_said.author} said the fact "{fact.id}" {where}, and most of the room never heard it. {effect}'
            )
            yield self.found(first_said.tick, self.state.tick, [first_said.author], detail, self.state.tick)
