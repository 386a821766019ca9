"""Which messages moved a gauge."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from jamroom.engine.gauges.relations import GaugeCause
from jamroom.engine.log.readings import HIGH_REPETITION, Reading
from jamroom.engine.text.wording import excerpt

_KINDS = {
    "tension": ("conflict",),
    "cohesion": ("agreement",),
    "novelty": ("novel", "repeat"),
    "resolved": ("resolved", "dissipated"),
    "productive": ("novel", "agreement"),
}
MARKED_RISE = 0.25  # of a gauge's highest value


class GaugeMove(Struct, frozen=True):
    tick: int
    words: str


def movers(gauge: str, run: Sequence[Reading]) -> list[GaugeMove]:
    """`run` has a reading for each of some ticks in a row."""
    return list(_shifts(gauge, run) if gauge in _KINDS else _messages(gauge, run))


def _shifts(gauge: str, run: Sequence[Reading]) -> Iterator[GaugeMove]:
    fates: dict[frozenset[str], str] = {}
    found = []
    for reading in reversed(run):  # so that the end of a conflict is known when its start is met
        for shift in reversed(reading.shifts):
            pair = frozenset((shift.who, shift.whom))
            fate = fates.pop(pair, "still open") if shift.kind == "conflict" else ""
            if shift.kind in ("resolved", "dissipated"):
                fates[pair] = f"{shift.kind} at {reading.tick:,}"
            if shift.kind in _KINDS[gauge]:
                found.append(GaugeMove(reading.tick, _worded(shift, reading.tick, fate)))
    return reversed(found)


def _worded(shift: GaugeCause, tick: int, fate: str) -> str:
    who, whom, at = shift.who, shift.whom, f"at {tick:,}"
    backing = f", backing {shift.about}" if shift.about else ""
    return {
        "conflict": f"{who} against {whom} {at}{backing}, {fate}",
        "agreement": f"{who} with {whom} {at}{backing}",
        "resolved": f"{who} and {whom} settled it {at}",
        "dissipated": f"{who} and {whom} let it drop {at}",
        "novel": f"{who} brought {shift.about} {at}",
        "repeat": f"{who} brought nothing new {at}",
    }[shift.kind]


def _messages(gauge: str, run: Sequence[Reading]) -> Iterator[GaugeMove]:
    top = max((reading.measures.get(gauge, 0) for reading in run), default=0)
    before = None
    for reading in run:
        value = reading.measures.get(gauge)
        if gauge == "tool fails":
            moved = [message for message in reading.messages if message.failed]
        elif gauge == "repetition":
            moved = [m for m in reading.messages if m.kind == "message" and (value or 0) > HIGH_REPETITION]
        else:
            jumped = value is not None and before is not None and abs(value - before) >= MARKED_RISE * top > 0
            moved = list(reading.messages[:1]) if jumped else []
        for message in moved:
            yield GaugeMove(reading.tick, f"{message.author} at {reading.tick:,}: {excerpt(message.text)}")
        before = value
