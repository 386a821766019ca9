"""The simulated task: which option is best, and how each member misreads them.

Like the dice, these functions take one seed or an array of seeds.
"""

from typing import Any

from jamroom.engine.core import dice
from jamroom.engine.core.events import Event
from jamroom.engine.protocols.hive.spec import HivePolicy, HiveSpec

BEST_WORTH = 100
USUAL_WORTH = 40


class TaskDealt(Event, frozen=True, tag="dealt"):
    """Each member's private readings of the options. They are in nobody's view."""

    seed: int
    terms: str
    truth: str
    readings: dict[str, dict[str, int]]
    decoy: str = ""
    fact: int = 0  # what each member's private fact takes off the decoy


def terms_of(policy: HivePolicy) -> str:
    terms = f"{' '.join(policy.topics)}; noise {policy.noise}, bias {policy.bias}, hidden {policy.hidden}"
    return f"{terms}, best {policy.best}" if policy.best else terms


def truth_and_decoy(seed: Any, options: int) -> tuple[Any, Any]:
    """The best option, and the wrong one that `bias` and `hidden` favour."""
    key = dice.key(seed, dice.word(""), 0)
    truth = dice.draw(key, "truth", options)
    return truth, (truth + 1 + dice.draw(key, "decoy", options - 1)) % options


def errors(seed: Any, member: str, policy: HivePolicy) -> list[Any]:
    """A member's error on each option, plus `noise` so that none is negative."""
    key = dice.key(seed, dice.word(member), 0)
    return [dice.draw(key, f"option {option}", 2 * policy.noise + 1) for option in range(len(policy.topics))]


def fact_weight(spec: HiveSpec) -> int:
    """Together, the members' facts cancel what the common brief claims."""
    return spec.policy.hidden // len(spec.agents)


def decoy_lift(spec: HiveSpec) -> int:
    return spec.policy.bias + spec.policy.hidden - fact_weight(spec)


def deal(spec: HiveSpec, seed: int, tick: int) -> TaskDealt:
    policy, topics = spec.policy, spec.policy.topics
    truth, decoy = truth_and_decoy(seed, len(topics))
    if policy.best:
        truth, decoy = topics.index(policy.best), (topics.index(policy.best) + decoy - truth) % len(topics)
    worth = [USUAL_WORTH - policy.noise] * len(topics)
    worth[truth] += BEST_WORTH - USUAL_WORTH
    worth[decoy] += decoy_lift(spec)
    readings = {
        agent.id: {topics[option]: worth[option] + error for option, error in enumerate(errors(seed, agent.id, policy))}
        for agent in spec.agents
    }
    favoured = topics[decoy] if policy.bias or policy.hidden else ""
    return TaskDealt(tick, seed, terms_of(policy), topics[truth], readings, favoured, fact_weight(spec))
