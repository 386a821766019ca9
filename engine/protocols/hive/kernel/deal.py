"""The simulated task for a run of seeds."""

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
