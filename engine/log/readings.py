"""Every gauge, read tick by tick. The screen, the plots and the exports all take their figures from here."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from math import log as logarithm
from typing import Literal

from msgspec import Struct

from jamroom.engine.core.events import Message
from jamroom.engine.gauges.relations import GaugeCause, Stances
from jamroom.engine.gauges.totals import GaugeTotals, Harmony
from jamroom.engine.log.fold import Fold
from jamroom.engine.log.log import Log
from jamroom.engine.text.words import COMPARED_MESSAGES, repetition

HIGH_REPETITION = 0.7
EVEN_OVER_MESSAGES = 24
WARM_UP_MESSAGES = 60
WHOLE_UP_TO_TICKS = 3000  # a longer run is sampled
SAMPLES = 150


class Gauge(Struct, frozen=True):
    meaning: str
    unit: Literal["share", "tokens", "seconds"] = "share"
    high_is_bad: bool = False


GAUGES = {
    "tension": Gauge("Of the pairs who agree or conflict, the share in conflict.", high_is_bad=True),
    "cohesion": Gauge("The share of those pairs who agree."),
    "novelty": Gauge("The share of turns that brought something new: a fact, an option, a changed vote, new words."),
    "resolved": Gauge("The share of conflict that ended by someone coming round, or by a decision."),
    "productive": Gauge("The mean of novelty and of agreement among all pairs."),
    "repetition": Gauge("How like one of the last eight messages the newest is, by its words.", high_is_bad=True),
    "evenness": Gauge("How evenly the agents share the latest talk: 1 if equally, 0 if one has it all."),
    "tool fails": Gauge("The share of tool calls so far that failed.", high_is_bad=True),
    "context": Gauge("The tokens that the latest call was given.", "tokens"),
    "tokens": Gauge("The tokens spent so far, in and out.", "tokens"),
    "wait": Gauge("How long the latest call took, or the time since the message before.", "seconds", True),
}


class Reading(Struct, frozen=True):
    """Every gauge at one tick."""

    tick: int
    messages: Sequence[Message]  # those of this tick
    run: Harmony  # from the start to this tick
    recent: Harmony
    stances: Stances
    shifts: tuple[GaugeCause, ...]
    measures: dict[str, float]  # the gauges beyond harmony
    phase: str
    stage: str  # "" in a room that has only one

    def harmony(self, whole_run: bool) -> Harmony:
        return self.run if whole_run else self.recent

    def values(self, whole_run: bool = False) -> dict[str, float]:
        """The gauges that have a value."""
        return self.harmony(whole_run).with_signal() | self.measures


class _MessageGauges:
    """The gauges that come from the latest messages alone: repetition, evenness and wait."""

    def __init__(self) -> None:
        self.measures: dict[str, float] = {}
        self._texts: deque[str] = deque(maxlen=COMPARED_MESSAGES + 1)
        self._authors: deque[str] = deque(maxlen=EVEN_OVER_MESSAGES)
        self._time: float | None = None

    def add(self, messages: Sequence[Message], state: Fold) -> None:
        for message in messages:
            if message.kind == "message":
                self._texts.append(message.text)
            if message.kind != "note" and message.author in state.roster.agents:
                self._authors.append(message.author)
            if message.time is not None:
                if self._time is not None:
                    self.measures["wait"] = seconds_between(self._time, message.time)
                self._time = message.time
        if messages and len(self._texts) > 1:
            self.measures["repetition"] = repetition(list(self._texts))
        if messages and (seats := min(len(state.roster.active), len(self._authors))) > 1:
            shares = [count / len(self._authors) for count in Counter(self._authors).values()]
            entropy = sum(share * logarithm(1 / share) for share in shares)
            self.measures["evenness"] = min(1.0, entropy / logarithm(seats))


def seconds_between(earlier: float, later: float) -> float:
    """A clock with no date goes round at midnight."""
    day = 24 * 60 * 60
    return later - earlier + day if later < day and earlier - later > day / 2 else max(0.0, later - earlier)


def _from_calls(state: Fold) -> dict[str, float]:
    measures: dict[str, float] = {}
    if (failed := state.tools.share_failed) is not None:
        measures["tool fails"] = failed
    if call := state.last_call:
        figures = {"context": call.tokens_in, "tokens": state.tokens, "wait": call.millis / 1000}
        measures |= {name: figure for name, figure in figures.items() if figure}
    return measures


def readings(log: Log, states: Iterable[Fold], known: Callable[[int], bool] | None = None) -> Iterator[Reading]:
    """A reading for each state. With `known`, only the messages whose numbers it accepts are read."""
    meter, seen = _MessageGauges(), None
    for state in states:
        count = min(state.messages, len(log.messages))
        new = log.messages[max(0, count - WARM_UP_MESSAGES) if seen is None else seen : count]
        new, seen = [message for message in new if known is None or known(message.seq)], count
        meter.add(new, state)
        update = state.recent[-1] if state.recent else None
        phases = state.protocol.phases(state)
        yield Reading(
            state.tick,
            [message for message in new if message.tick == state.tick],
            state.harmony.reading(),
            GaugeTotals(state.recent).reading(),
            update.stances if update else {},
            update.shifts if update and update.tick == state.tick else (),
            meter.measures | _from_calls(state),
            phases.names[phases.current] if phases.names else "",
            state.stage.name if state.spec.stages else "",
        )


def plotted_ticks(last: int) -> list[tuple[int, int]]:
    """Stretches of ticks: every tick up to `last`, or evenly spaced ones of a long run."""
    ticks = (last * sample // SAMPLES for sample in range(SAMPLES + 1))
    return [(0, last)] if last <= WHOLE_UP_TO_TICKS else [(tick, tick) for tick in ticks]


def whole_run(log: Log, last: int) -> list[Reading]:
    return [reading for stretch in plotted_ticks(last) for reading in readings(log, log.states(*stretch))]


def with_signal(run: Iterable[Reading], whole: bool = False) -> list[str]:
    """The gauges that have a value on any of these ticks, in their usual order."""
    names = {name for reading in run for name in reading.values(whole)}
    return [name for name in GAUGES if name in names]


def bands(run: Sequence[Reading]) -> list[tuple[int, int, str]]:
    """The first tick, the last tick and the name of each stage; in a room with none, of each stretch in one phase."""
    found = []
    for name, group in groupby(run, lambda reading: reading.stage or reading.phase):
        ticks = [reading.tick for reading in group]
        found.append((ticks[0], ticks[-1], name))
    return [band for band in found if band[2]]
