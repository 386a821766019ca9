"""The run loop: a conductor, the seats that answer it, and the transcript that it writes."""

import sys
import weakref
from collections.abc import Mapping
from pathlib import Path

import msgspec

from jamroom.engine.conductor import Conductor
from jamroom.engine.core.dice import Dice
from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.events import GENERAL, OPERATOR, Event, Scored, Stop
from jamroom.engine.core.limits import check_message
from jamroom.engine.core.spec import Cue
from jamroom.engine.core.turn import SCORING, Reply, Turn
from jamroom.engine.log.header import Header
from jamroom.engine.log.log import Log
from jamroom.engine.seats import Tick
from jamroom.engine.text.wording import well_formed
from jamroom.rooms.seats.seat import Seat
from jamroom.rooms.transcript.writer import TranscriptWriter

# Ticks that no seat and no screen waits for are seen nowhere but in the file, so they can share a write.
TICKS_PER_WRITE = 256


class Room:
    """A room in play. `step` and `run` wait for live seats; `begin` and `answer` leave that to the caller."""

    def __init__(self, log: Log, seats: Mapping[str, Seat] | None = None, patient: bool = False) -> None:
        self.log = log
        self.seats = seats or {}
        for seat in self.seats.values():
            seat.attach(log)
        # A room that waited for a person would never stop, and so never be scored.
        self.conductor = Conductor(log, self.seats, patient and log.head.spec.score not in self.seats)
        self._closed = False
        self.writer: TranscriptWriter | None = None
        self.asking: Turn | None = None
        self._unfinished: Tick | None = None
        self._written = 0
        # A quiet chat keeps its seats after its stop, in case it is woken. They must not outlive the room.
        self._close_seats = weakref.finalize(self, _close_all, self.seats)

    @classmethod
    def open(
        cls, header: Header, seats: Mapping[str, Seat] | None = None, patient: bool = False, measured: bool = True
    ) -> "Room":
        """A new room, with its task said at tick 0."""
        room = cls(Log(header, measured=measured), seats, patient)
        room.conductor.open()
        return room

    @property
    def tick(self) -> int:
        """The last tick that is finished."""
        return self.asking.tick - 1 if self.asking else self.log.head.tick

    @property
    def stop(self) -> Stop | None:
        return None if self.can_go_on else self.log.head.stop

    @property
    def can_go_on(self) -> bool:
        return self.conductor.can_go_on or self._awaits_score

    @property
    def _awaits_score(self) -> bool:
        state = self.log.head
        is_over = state.stop is not None and not self.conductor.can_go_on
        return is_over and state.spec.score in self.seats and state.score is None and not self._closed

    def _scoring(self) -> Tick:
        """The score belongs to the last tick, and follows its stop."""
        state, seat = self.log.head, self.log.head.spec.score
        reply = yield Turn(seat, state.tick + 1, SCORING, state.protocol.briefing(state, seat), (), Dice(0))
        self.log.append(msgspec.json.decode(reply.text or "", type=Scored))

    @property
    def played_by_hand(self) -> str | None:
        """The agent that the person at the keyboard answers for, if there is just one."""
        agents = [who for who, seat in self.seats.items() if seat.at_keyboard and who in self.log.head.roster.agents]
        return agents[0] if len(agents) == 1 else None

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write the transcript so far, and each tick from now on."""
        self.writer, self._written = TranscriptWriter(Path(path), self.log.header, force), 0
        self._save_new_events()

    def say(self, text: str, desk: str = GENERAL, to: tuple[str, ...] = (), author: str = OPERATOR) -> None:
        """Say a line on the next tick. It wakes a chat that has stopped only because nobody had more to say."""
        roster = self.log.head.roster
        if self.stop and not self.conductor.can_be_woken:
            raise BadInput(
                f"the room has stopped ({self.stop.reason}). Say it before the stop, or fork the transcript."
            )
        if desk not in roster.desks:
            raise unknown("desk", desk, roster.desks)
        check_message(text)
        author, readers = roster.participant(author), tuple(map(roster.participant, to))
        had_stopped = self.stop is not None
        self.conductor.interject(Cue(author=author, desk=desk, to=readers, text=well_formed(text)))
        if had_stopped and self.writer:  # the stop closed the file
            self.save(self.writer.path, force=True)

    def begin(self, tick: Tick | None = None) -> Turn | None:
        """Play a tick as far as its first live turn, which is returned. None means that the tick is over."""
        self._unfinished = tick or (self._scoring() if self._awaits_score else self.conductor.tick())
        self.asking = next(self._unfinished, None)
        if self.asking is None:
            self._save_new_events()
        return self.asking

    def answer(self, reply: Reply) -> Turn | None:
        """Go on with the turn that was asked for. A reply that comes after the room has closed is dropped."""
        if self.asking is None or self._unfinished is None:
            return None
        try:
            self.asking = self._unfinished.send(reply)
        except StopIteration:
            self.asking = None
            self._save_new_events()
        return self.asking

    def _play(self) -> None:
        turn = self.asking or self.begin()
        while turn is not None:
            turn = self.answer(self.seats[turn.agent].answer(turn, lambda text: None))

    def step(self) -> list[Event]:
        """Play one tick and return its events; there are none once the room has stopped."""
        if not self.can_go_on:
            return []
        seen = self.log.appended
        self._play()
        if self._awaits_score:
            self._play()
        return self.log.take_new(seen)

    def run(self, ticks: int | None = None) -> Log:
        """Play to the stop, or for `ticks` more ticks."""
        left = sys.maxsize if ticks is None else ticks
        while left > 0 and self.can_go_on:
            if self.seats:
                self.step()
                left -= 1
            else:
                self.conductor.play_alone(min(left, TICKS_PER_WRITE))
                self._save_new_events()
                left -= TICKS_PER_WRITE
        return self.log

    def close(self) -> None:
        """Stop the room if it is still going, and close its seats and its file."""
        self.asking, self._closed = None, True
        self.conductor.close()
        self._save_new_events()

    def _save_new_events(self) -> None:
        if self.writer and (events := self.log.take_new(self._written)):
            self._written += len(events)
            self.writer.write(events)
        if self.stop:
            if not self.conductor.can_be_woken:
                self._close_seats()
            if self.writer:
                self.writer.close()


def _close_all(seats: Mapping[str, Seat]) -> None:
    for seat in seats.values():
        seat.close()
