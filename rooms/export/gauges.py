"""The gauges of every tick, as the screen shows them."""

from collections import deque
from collections.abc import Iterator

from msgspec import Struct

from jamroom.engine.events import Message
from jamroom.engine.harmony import GAUGES, Harmony, Stances, harmony_over
from jamroom.engine.log.log import Log
from jamroom.engine.text.words import COMPARED_MESSAGES, repetition

SHARES = tuple(GAUGES.values())


class Reading(Struct, frozen=True):
    tick: int
    messages: list[Message]  # those of this tick
    run: Harmony  # from the start to this tick
    recent: Harmony
    repetition: float | None  # of the latest message


def readings(log: Log) -> Iterator[Reading]:
    texts: deque[str] = deque(maxlen=COMPARED_MESSAGES + 1)
    seen, repeats = 0, None
    window: tuple[list[Stances], int] | None = None
    for state in log.states(0, log.ticks):
        messages, seen = list(log.messages[seen : state.messages]), state.messages
        if spoken := [message.text for message in messages if message.kind == "message"]:
            texts.extend(spoken)
            repeats = repetition(list(texts))
        previous, window = window, (list(state.recent), len(state.roster.active))
        if window != previous:
            recent = harmony_over(*window).reading()
        yield Reading(state.tick, messages, state.harmony.reading(), recent, repeats)
