"""What a room with a question is compared with: the same facts, and no talk."""

from collections import Counter
from collections.abc import Callable

from jamroom.engine.core.dice import Dice
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.questions.facts import held_by, leaders, totals
from jamroom.engine.scoring.bench_rules import Score
from jamroom.engine.scoring.outcomes import Outcomes


def alone(spec: RoomSpec, seeds: range) -> Outcomes:
    """The seed picks the member."""
    favourites = list(_favourites(spec).values())
    return _scored(spec, seeds, lambda seed: Dice(seed).pick("member", favourites))


def vote(spec: RoomSpec, seeds: range) -> Outcomes:
    favourites = _favourites(spec)

    def plurality(seed: int) -> list[str]:
        return leaders(Counter(Dice(seed, who).pick("tie", best) for who, best in favourites.items()))

    return _scored(spec, seeds, plurality)


def informed(spec: RoomSpec, seeds: range) -> Outcomes:
    assert spec.question is not None
    best = leaders(totals(spec.facts, spec.question.options))
    return _scored(spec, seeds, lambda seed: best)


def _favourites(spec: RoomSpec) -> dict[str, list[str]]:
    assert spec.question is not None
    return {agent.id: leaders(totals(held_by(agent.id, spec.facts), spec.question.options)) for agent in spec.agents}


def _scored(spec: RoomSpec, seeds: range, best: Callable[[int], list[str]]) -> Outcomes:
    """A tie is drawn by lot."""
    assert spec.question is not None
    decisions = [Dice(seed).pick("tie", best(seed)) for seed in seeds]
    scores = [Score(0, True, decision == spec.question.answer) for decision in decisions]
    return Outcomes.of(["finished"] * len(seeds), scores)
