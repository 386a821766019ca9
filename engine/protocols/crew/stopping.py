"""Whether an agent that believes the job done leaves. It is a judgement, which its identity can override."""

from jamroom.engine.core.dice import Dice
from jamroom.engine.protocols.crew.beliefs import Beliefs

INSTRUCTION = 5  # how many draws in a row the identity must win, the first time that it overrides one
NOTICING = 0.7  # the chance that an agent with no drive at all sees for itself that there is nothing left to do
DRAWS = 3  # that the identity has on a turn, where there is no completion check


def overrides(beliefs: Beliefs, dice: Dice) -> bool:
    """Whether it stays, though told to stop. Each time that it does, the instruction loses half of its force."""
    # The review that a phase asks for is no lingering.
    times = max(0, beliefs.me.lingered - beliefs.policy.phases)
    return beliefs.urge > 0 and dice.chance("override", beliefs.urge ** (INSTRUCTION * 0.5**times))


def looks_at_its_work(beliefs: Beliefs, dice: Dice) -> bool:
    """With no check to make, only its identity draws an agent's eye to the listing."""
    return dice.chance("look", 1 - (1 - beliefs.urge) ** DRAWS)


def stops_untold(beliefs: Beliefs, dice: Dice) -> bool:
    return dice.chance("enough", NOTICING * (1 - beliefs.urge) ** DRAWS)
