"""The state of every room that is still deliberating."""

import numpy as np

from jamroom.engine.protocols.hive.kernel.arrays import Array, rows
from jamroom.engine.protocols.hive.kernel.deal import Deal
from jamroom.engine.protocols.hive.spec import HiveSpec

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
