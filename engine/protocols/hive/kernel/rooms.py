"""Stepping every room at once: `protocol.py` and `bids.py`, as arrays."""

import numpy as np

from jamroom.engine.core import dice
from jamroom.engine.protocols.hive import bids
from jamroom.engine.protocols.hive.kernel import moves
from jamroom.engine.protocols.hive.kernel.arrays import Array, best, count
from jamroom.engine.protocols.hive.kernel.moves import Choice
from jamroom.engine.protocols.hive.kernel.table import NEVER, Deal, RoomArrays
from jamroom.engine.protocols.hive.spec import HiveSpec
from jamroom.engine.scoring.outcomes import STOPS, Outcomes

UNDECIDED = -1


def run(spec: HiveSpec, seeds: range) -> Outcomes:
    deal = Deal(spec, seeds)
    stops, turns, decision = deliberate(spec, deal)
    return Outcomes(stops, turns, decision != UNDECIDED, decision == deal.truth)


def deliberate(spec: HiveSpec, deal: Deal) -> tuple[Array, Array, Array]:
    """Each room's stop, its turns, and the option that it chose."""
    table, rooms = RoomArrays(spec, deal), len(deal.seeds)
    stops = np.full(rooms, STOPS.index("exhausted"), np.int8)
    turns = np.full(rooms, spec.turn_budget, np.int32)
    decision = np.full(rooms, UNDECIDED, np.int32)
    words = np.array([dice.word(agent.id) for agent in spec.agents], np.uint64)
    critics = np.array([agent.role == "critic" for agent in spec.agents])
    blind_turns = len(spec.agents) if spec.policy.blind else 0

    for turn in range(spec.turn_budget):
        support = np.bitwise_count(table.backers).astype(np.int8)
        carrying = support >= spec.quorum
        carried = count(carrying)
        table.committing |= carried == 1
        if turn < blind_turns:
            _blind_turn(table, turn, _moving(spec.policy.prose, deal.seeds, words[turn], turn))
            continue

        converged = (carried == 1) & (carrying & table.committed).any(axis=0)
        all_committed = np.bitwise_or.reduce(table.backers * carrying, axis=0) == table.bits.sum()
        if (ended := converged | ((carried > 1) & all_committed)).any():
            columns, going_on = np.flatnonzero(ended), np.flatnonzero(~ended)
            done, won = table.room[columns], converged[columns]
            turns[done] = turn
            stops[done] = np.where(won, STOPS.index("converged"), STOPS.index("deadlocked"))
            decision[done] = np.where(won, best(carrying.take(columns, axis=1))[0], UNDECIDED)
            if not len(going_on):
                break
            table.keep(going_on)
            support = support.take(going_on, axis=1)

        speaker = _highest_bidder(table, support)
        me, readings = table.bits.take(speaker), table.readings_of(speaker)
        moving = _moving(spec.policy.prose, deal.seeds.take(table.room), words.take(speaker), turn)
        choice = Choice(moving)
        if spec.policy.pool:
            _write_readings(table, me, readings, moving)
            moves.pooled(table, me, support, choice)
        else:
            moves.opinion(table, me, critics.take(speaker), readings, support, choice)
        _play(table, turn, speaker, me, choice)
    return stops, turns, decision


def _moving(prose: float, seeds: Array, word: Array, turn: int) -> Array:
    """Where the speaker writes a marker, and not plain prose."""
    moving: Array = ~dice.chance(dice.key(seeds, word, turn + 1), "prose", prose)
    return moving


def _blind_turn(table: RoomArrays, seat: int, moving: Array) -> None:
    """Whoever has not spoken outbids whoever has, so members go in desk order, and each proposes its favourite."""
    me, readings = table.bits[seat], table.deal.readings[:, seat]
    proposed = (table.options == best(readings)[0]) & moving
    table.proposer |= (proposed & (table.proposer == 0)) * me
    table.backers |= proposed * me
    table.first_backed[:, seat] -= proposed * np.int16(NEVER - seat)
    table.spoken[seat] = 1
    if table.spec.policy.pool:
        _write_readings(table, me, readings, moving)


def _write_readings(table: RoomArrays, me: Array, readings: Array, moving: Array) -> None:
    writes = moving & ((table.writers & me) == 0)
    table.sums += readings * writes
    table.writers |= writes * me


def _highest_bidder(table: RoomArrays, support: Array) -> Array:
    leading = (support == support.max(axis=0)) & (support > 0)
    dissenting = ~np.bitwise_or.reduce(table.backers * leading, axis=0) * (count(leading) > 1)
    bonus = np.maximum(
        table.holds(table.addressed) * np.int32(bids.BONUS["addressed"]),
        table.holds(dissenting) * np.int32(bids.BONUS["dissent"]),
    )
    if table.grounded.any():
        shares = table.grounded * table.holds(np.bitwise_or.reduce(table.backers, axis=0))
        dominant = shares * 100 > shares.sum(axis=0, dtype=np.int32) * table.spec.policy.dominance_cap
        quiet = (table.seats == best(-shares)[0]) & dominant.any(axis=0)
        bonus = np.maximum(bonus, quiet * np.int32(bids.BONUS["quiet"])) - dominant * np.int32(bids.DOMINANCE_PENALTY)
    return best(bonus - table.spoken * (bids.SPEAKING_COST + bids.WAITING_CREDIT))[0]


def _play(table: RoomArrays, turn: int, speaker: Array, me: Array, choice: Choice) -> None:
    verb, topic = choice.verb, choice.topic
    on_topic, speaking = table.options == topic, table.seats == speaker
    cites_proposal = (verb == moves.SUPPORT) | (verb == moves.EVIDENCE)
    advocates = (verb == moves.PROPOSE) | (verb == moves.SUPPORT)

    table.spoken += speaking
    table.grounded += speaking & (cites_proposal | (verb == moves.OBJECT))
    table.addressed |= np.bitwise_or.reduce(table.proposer * (on_topic & cites_proposal), axis=0) & ~me
    table.committed |= on_topic & (verb == moves.COMMIT)
    table.proposer |= (on_topic & (verb == moves.PROPOSE)) * me
    table.backers |= (on_topic & advocates) * me & ~table.silenced

    columns = np.flatnonzero(advocates)
    cells = topic[columns], speaker[columns], table.room[columns]
    table.first_backed[cells] = np.minimum(table.first_backed[cells], turn)

    columns = np.flatnonzero(verb == moves.OBJECT)
    aimed = topic[columns], columns
    since = table.first_backed[topic[columns], :, table.room[columns]].T
    target = table.bits.take(best(-since, table.holds(table.backers[aimed] & ~me[columns]))[0])
    table.backers[aimed] &= ~target
    table.silenced[aimed] |= target
    table.addressed[columns] |= target
