"""The controls of a hive bench. Each decides from the same readings, with no room."""

import numpy as np

from jamroom.engine.protocols.hive.kernel.arrays import Array, at, best, rows
from jamroom.engine.protocols.hive.kernel.table import Deal, pooled_totals
from jamroom.engine.protocols.hive.spec import HiveSpec
from jamroom.engine.scoring.outcomes import STOPS, Outcomes


def ladder(spec: HiveSpec, seeds: range) -> Outcomes:
    deal = Deal(spec, seeds)
    return _decided(deal, best(deal.readings[:, 0])[0], 1)


def vote(spec: HiveSpec, seeds: range) -> Outcomes:
    """A tie goes to the earliest voter among those tied."""
    deal = Deal(spec, seeds)
    favourites = [best(deal.readings[:, seat])[0] for seat in range(len(spec.agents))]
    votes: Array = np.add.reduce(
        [rows(len(deal.readings)) == favourite for favourite in favourites], axis=0, dtype=np.int32
    )
    backing = np.array([at(votes, favourite) for favourite in favourites])
    return _decided(deal, at(np.array(favourites), backing.argmax(axis=0)), spec.turn_budget)


def pooled(spec: HiveSpec, seeds: range) -> Outcomes:
    deal = Deal(spec, seeds)
    totals = pooled_totals(deal.readings.sum(axis=1, dtype=np.int32), len(spec.agents), deal.decoy, spec)
    return _decided(deal, best(totals)[0], 0)


def _decided(deal: Deal, decision: Array, turns: int) -> Outcomes:
    rooms = len(decision)
    stops = np.full(rooms, STOPS.index("finished"), np.int8)
    return Outcomes(stops, np.full(rooms, turns), np.ones(rooms, bool), decision == deal.truth)
