"""The simulated member's move in every room: `agent.py`, as arrays."""

import numpy as np

from jamroom.engine.protocols.hive.agent import SUPPORTER_WEIGHT, WIDEST_COMPROMISE
from jamroom.engine.protocols.hive.kernel.arrays import LOWEST, Array, at, best, count
from jamroom.engine.protocols.hive.kernel.table import RoomArrays, pooled_totals

PROSE, PROPOSE, SUPPORT, OBJECT, EVIDENCE, COMMIT = range(6)


class Choice:
    """Keeps, for each room, the first move that applies."""

    def __init__(self, moving: Array) -> None:
        self._open = moving.copy()
        self.verb: Array = np.zeros(len(moving), np.int8)
        self.topic: Array = np.zeros(len(moving), np.int32)

    def offer(self, verb: int, topic: Array, applies: Array | bool = True) -> None:
        taken = self._open & applies
        self._open ^= taken
        self.verb += taken * np.int8(verb)
        self.topic += taken * topic


def opinion(table: RoomArrays, me: Array, critic: Array, readings: Array, support: Array, choice: Choice) -> None:
    quorum = table.spec.quorum
    backs = (table.backers & me) != 0
    others = support - backs
    on_floor = table.proposer != 0
    estimate = readings + others * np.int32(SUPPORTER_WEIGHT)

    carrying = support >= quorum
    if (split := count(carrying) > 1).any():
        weakest = best(-estimate, carrying)[0]
        choice.offer(OBJECT, weakest, split & (at(others, weakest) > 0))
    choice.offer(COMMIT, best(support, on_floor)[0], table.committing)
    top, top_estimate = best(estimate, on_floor)
    choice.offer(SUPPORT, top, (top_estimate > LOWEST) & ~at(backs, top))
    close, close_estimate = best(estimate, on_floor & ~backs & (support == quorum - 1))
    choice.offer(SUPPORT, close, (close_estimate > LOWEST) & (close_estimate >= top_estimate - WIDEST_COMPROMISE))
    favourite, its_reading = best(readings)
    choice.offer(PROPOSE, favourite, ~at(on_floor, favourite))
    rival, its_support = best(support, (readings < its_reading) & (others > 0))
    choice.offer(OBJECT, rival, critic & (its_support > LOWEST))
    choice.offer(EVIDENCE, favourite)


def pooled(table: RoomArrays, me: Array, support: Array, choice: Choice) -> None:
    writers = np.bitwise_count(table.writers).astype(np.int32)
    top = best(pooled_totals(table.sums, writers, table.deal.decoy[table.room], table.spec))[0]
    carrying = support >= table.spec.quorum
    rival, found = best(np.zeros_like(support), carrying & (table.options != top) & ((table.backers & ~me) != 0))
    choice.offer(OBJECT, rival, found > LOWEST)
    choice.offer(PROPOSE, top, at(table.proposer, top) == 0)
    choice.offer(COMMIT, top, table.committing & at(carrying, top))
    choice.offer(SUPPORT, top, (at(table.backers, top) & me) == 0)
    choice.offer(COMMIT, top, table.committing)
    choice.offer(EVIDENCE, top)
