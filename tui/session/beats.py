"""What happened on each tick, in brief: for the metronome bar, and for the chat's dividers and votes."""

from dataclasses import dataclass

from jamroom.engine.core.events import Floor, Message
from jamroom.engine.log.log import Log

CHUNK_TICKS = 32
KEPT_CHUNKS = 64


@dataclass(frozen=True)
class Beat:
    speaker: str = ""
    stage: str = ""  # "" in a room with no stages
    phase: str = ""
    is_downbeat: bool = False
    stances: tuple[tuple[str, int], ...] = ()  # whom the speaker was for (+1) or against (-1) on this tick


class Beats:
    """Works out a few ticks at a time and keeps them, so that a frame costs the same anywhere in a long log."""

    def __init__(self) -> None:
        self._chunks: dict[int, tuple[object, list[Beat]]] = {}

    def at(self, log: Log, tick: int) -> Beat:
        number, place = divmod(tick, CHUNK_TICKS)
        first = number * CHUNK_TICKS
        last = min(first + CHUNK_TICKS - 1, log.head.tick)
        if not first <= tick <= last:
            return Beat()
        # The log's latest tick may still gain events, and a recording's header changes when an agent is renamed.
        version = id(log), id(log.header), last, log.head.messages if last == log.head.tick else None
        if number not in self._chunks or self._chunks[number][0] != version:
            if len(self._chunks) >= KEPT_CHUNKS:
                self._chunks.clear()
            self._chunks[number] = version, _read(log, first, last)
        beats = self._chunks[number][1]
        return beats[place] if place < len(beats) else Beat()


def _read(log: Log, first: int, last: int) -> list[Beat]:
    speakers: dict[int, str] = {}
    for event in log.between(first, last):
        if type(event) is Floor:
            speakers[event.tick] = event.agent
        elif type(event) is Message:
            speakers.setdefault(event.tick, event.author)
    beats = []
    before: dict[tuple[str, str], object] = {}
    for tick, state in enumerate(log.states(max(0, first - 1), last), max(0, first - 1)):
        speaker, phases, sides = speakers.get(tick, ""), state.protocol.phases(state), state.relations.sides
        taken = [
            (whom, side.sign)
            for (who, whom), side in sides.items()
            if who == speaker and before.get((who, whom)) != side
        ]
        before = dict(sides)
        if tick >= first:
            stage = state.stage.name if state.spec.stages else ""
            phase = phases.names[phases.current] if phases.names else ""
            is_downbeat = state.stage_tick % state.stage_spec.policy.ticks_per_turn == 0
            beats.append(Beat(speaker, stage, phase, is_downbeat, tuple(taken)))
    return beats
