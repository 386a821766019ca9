"""The simulated task for a run of seeds, and the state of every room that is still deliberating."""

import numpy as np

from jamroom.engine.core.dice import MASK
from jamroom.engine.protocols.hive import task
from jamroom.engine.protocols.hive.kernel.arrays import Array, rows
from jamroom.engine.protocols.hive.spec import HiveSpec


class Deal:
    def __init__(self, spec: HiveSpec, seeds: range) -> None:
        policy = spec.policy
        options = rows(len(policy.topics))
        self.seeds: Array = np.arange(len(seeds), dtype=np.uint64) + np.uint64(seeds.start & MASK)
        self.truth, self.decoy = (drawn.astype(np.int32) for drawn in task.truth_and_decoy(self.seeds, len(options)))
        worth = (options == self.truth) * np.int32(task.BEST_WORTH - task.USUAL_WORTH)
        worth += (options == self.decoy) * np.int32(task.decoy_lift(spec)) + (task.USUAL_WORTH - policy.noise)
        # By option, member and room.
        self.readings: Array = np.empty((len(options), len(spec.agents), len(seeds)), np.int32)
        for seat, agent in enumerate(spec.agents):
            for option, error in enumerate(task.errors(self.seeds, agent.id, policy)):
                self.readings[option, seat] = error
        self.readings += worth[:, None]


def pooled_totals(sums: Array, writers: Array | int, decoy: Array, spec: HiveSpec) -> Array:
    """Summed readings, with each writer's fact laid on every other writer's reading."""
    if not (fact := task.fact_weight(spec)):
        return sums
    totals: Array = sums - (rows(len(sums)) == decoy) * (np.int32(fact) * writers * (writers - 1))
    return totals


NEVER = np.iinfo(np.int16).max


class RoomArrays:
    def __init__(self, spec: HiveSpec, deal: Deal) -> None:
        options, size, rooms = deal.readings.shape
        mask = np.min_scalar_type((1 << size) - 1)
        self.spec = spec
        self.options = rows(options)
        self.seats = rows(size)
        self.bits: Array = np.array([1 << seat for seat in range(size)], mask)
        self.deal = deal

        self.room: Array = np.arange(rooms)  # each column's place in the deal
        self.backers: Array = np.zeros((options, rooms), mask)
        self.silenced: Array = np.zeros((options, rooms), mask)
        self.proposer: Array = np.zeros((options, rooms), mask)
        self.committed: Array = np.zeros((options, rooms), bool)
        self.committing: Array = np.zeros(rooms, bool)
        self.addressed: Array = np.zeros(rooms, mask)
        self.spoken: Array = np.zeros((size, rooms), np.int32)
        self.grounded: Array = np.zeros((size, rooms), np.int32)
        self.writers: Array = np.zeros(rooms, mask)
        self.sums: Array = np.zeros((options if spec.policy.pool else 0, rooms), np.int32)
        # The turn of a member's first message for an option. Rarely read, so it keeps the deal's columns.
        self.first_backed: Array = np.full(deal.readings.shape, NEVER, np.int16)

    def keep(self, columns: Array) -> None:
        for name in (
            "room", "backers", "silenced", "proposer", "committed", "committing",
            "addressed", "spoken", "grounded", "writers", "sums",
        ):  # fmt: skip
            setattr(self, name, getattr(self, name).take(columns, axis=-1))

    def holds(self, mask: Array) -> Array:
        """A mask spread out, with a row for each member."""
        spread: Array = (mask & self.bits[:, None]) != 0
        return spread

    def readings_of(self, speaker: Array) -> Array:
        readings = self.deal.readings
        cells = speaker * np.intp(readings.shape[-1]) + self.room
        return readings.reshape(len(readings), -1).take(cells, axis=1)
