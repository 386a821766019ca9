"""What one tick adds to the gauges."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

Stances = Mapping[str, int]  # +1 or -1 by voice; one with no stance is left out
ShiftKind = Literal["conflict", "agreement", "resolved", "dissipated", "novel", "repeat"]


class GaugeCause(Struct, frozen=True, gc=False):
    """Something that moved a gauge."""

    kind: ShiftKind
    who: str
    whom: str = ""  # the other of a pair
    about: str = ""  # the option at stake, or what was new
    age: int = 0  # of a conflict that has ended, in ticks


class GaugeUpdate(Struct, frozen=True, gc=False):
    tick: int
    agreeing: int  # pairs, as are the next three
    conflicting: int
    could_conflict: int
    pairs: int
    stances: Stances
    turn: bool = False
    novel: bool = False
    sided: bool = False  # this tick's speaker took a side
    decided: bool = False
    changed: bool = False  # a stance or a pair may differ from the tick before
    shifts: tuple[GaugeCause, ...] = ()
    free_text: bool = False  # only the words of this turn could tell its stance
