"""A place in a log, and how it moves. Watching is replaying a log that still grows."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from jamroom.engine.core.events import Message
from jamroom.engine.core.turn import Turn
from jamroom.engine.log.log import Log
from jamroom.engine.log.readings import seconds_between
from jamroom.rooms.run.room import Room
from jamroom.tui.session.breakpoint import Breakpoint

if TYPE_CHECKING:  # a watched room does not wait for the readers to load
    from jamroom.rooms.recording.flow import Flow
    from jamroom.rooms.recording.recording import Recording
    from jamroom.rooms.transcript.reader import Progress, TranscriptReader

DEFAULT_BPM = 45
TEMPOS = (15, 30, 45, 60, 90, 120, 180, 300, 600, 1500, 6000, math.inf)
SHORTEST_WAIT, LONGEST_WAIT = 0.15, 10.0  # seconds between messages, at a log's own pace
REPLAYED_AT_ONCE = 1000  # ticks


class Playback:
    def __init__(
        self, source: "Room | TranscriptReader | None", playing: bool = False, bpm: float = DEFAULT_BPM,
        recording: "Recording | None" = None,
    ) -> None:  # fmt: skip
        """It plays `source`, or else a program that is being recorded."""
        self.room = source if isinstance(source, Room) else None
        self.reader = None if isinstance(source, Room) else source
        self.recording = recording
        played = source or recording
        assert played
        self._source = played
        self._held: list[Flow] = []
        self.tick = self.room.tick if self.room else 0
        self.playing = playing
        self.bpm = bpm
        self.own_pace = False  # that of the log's timestamps, in place of the tempo
        self.rushing = False  # at top tempo until the next pause
        self.destination = math.inf  # the tick at which a rush ends
        self.breakpoint: Breakpoint | None = None
        self.on_break: Callable[[bool], None] = lambda hit: None  # False: the end came first
        self.progress: Progress | None = None
        self.streamed = ""
        self.save_error = ""

    @property
    def log(self) -> Log:
        return self._source.log

    @property
    def last_tick(self) -> int:
        return self.room.tick if self.room else self.log.ticks

    @property
    def at_end(self) -> bool:
        return self.tick >= self.last_tick

    @property
    def is_read(self) -> bool:
        """It is a transcript, and no more of it is to come."""
        return self.reader is not None and not (self.following or self.progress)

    @property
    def is_reading_calls(self) -> bool:
        """A recording's chats and findings depend on its later calls, so they wait until its file is read."""
        return self.progress is not None and self.log.header.has_requests and not self.following

    @property
    def thinking(self) -> str | None:
        """The participant whose reply is awaited. A speaker rule, a tool or a scorer is no participant."""
        if self.recording:
            return next((pending.call.seat for pending in self.recording.pipeline.in_flight), None)
        turn = self.room.asking if self.room else None
        return turn.agent if turn and turn.agent in self.log.head.roster.names else None

    @property
    def held(self) -> "list[Flow]":
        """The program's calls that wait to be let through, if this is its latest tick."""
        return [flow for flow in self._held if flow in self.recording.held] if self.recording and self.at_end else []

    @property
    def your_turn(self) -> Turn | None:
        """The turn that waits for the person at the keyboard."""
        turn = self.room.asking if self.room else None
        return turn if self.room and turn and self.room.seats[turn.agent].at_keyboard else None

    @property
    def waiting(self) -> bool:
        """The room is quiet and open, and this is its latest tick."""
        return self.room is not None and self.at_end and not self.room.stop and not self.room.can_go_on

    @property
    def following(self) -> bool:
        """The log is written elsewhere, and may still grow."""
        if self.recording:
            return self.log.head.stop is None
        return self.reader is not None and self.reader.follow

    @property
    def path(self) -> Path | None:
        if self.recording:
            return self.recording.recorder.saver.path if self.log.ticks else None
        return self.room.writer.path if self.room and self.room.writer else None

    @property
    def name(self) -> str:
        return self.reader.name if self.reader else str(self.path or self.log.header.room.name)

    @property
    def unsaved(self) -> str:
        """Why the transcript is not on disk, if it should be."""
        writer = self.recording.recorder.saver if self.recording else self.room.writer if self.room else None
        return str((writer and writer.failure) or self.save_error)

    def close(self) -> None:
        if running := self.room or self.recording:
            running.close()

    def catch_up(self) -> None:
        """Take in what the recorded program has done."""
        assert self.recording
        last, watching = self.last_tick, self.at_end
        # A tick gains lines when the next call shows what its tools returned.
        hit_already = self.breakpoint is not None and self.breakpoint.first_hit(self.log, last, last) is not None
        self._held = self.recording.held  # before the log is read, so that none goes on ahead of its lines
        if self.recording.catch_up() and watching:
            self.seek(self.last_tick)
            self.check_breakpoint(last + 1 if hit_already else last)

    def pause(self) -> None:
        self.playing = self.rushing = False
        self.destination = math.inf

    @property
    def can_rush(self) -> bool:
        """Live seats may cost money, so they are never run at top speed."""
        return self.room is not None and self.room.can_go_on and all(seat.is_free for seat in self.room.seats.values())

    def rush(self, destination: float = math.inf) -> None:
        self.playing = self.rushing = True
        self.destination = destination

    def seek(self, tick: int) -> None:
        self.tick = max(0, min(tick, self.last_tick))

    @property
    def seconds_a_tick(self) -> float:
        if self.rushing:
            return 0.0
        if self.own_pace:
            events = self.log.between(self.tick, self.tick + 1)
            times = {event.tick: event.time for event in events if type(event) is Message and event.time is not None}
            gap = seconds_between(*times.values()) if len(times) == 2 else 0.0
            return min(LONGEST_WAIT, max(SHORTEST_WAIT, gap))
        return 60 / self.bpm

    def change_tempo(self, faster: bool) -> None:
        self.own_pace = False
        beyond = [tempo for tempo in TEMPOS if (tempo > self.bpm if faster else tempo < self.bpm)]
        self.bpm = beyond[0 if faster else -1] if beyond else self.bpm

    def step(self) -> bool:
        """Go on one tick, playing it first if it is new. False if there is none to be had yet."""
        if self.at_end and self.room and self.room.can_go_on and not self.room.asking:
            self.room.begin()
        if self.recording and self.held:
            self.recording.release(self.held[0])
        if self.at_end:
            return False
        self.tick += 1
        if self.log.header.has_requests:  # one chat of a program has nothing on the ticks of the others
            self.tick = next((event.tick for event in self.log.between(self.tick, self.log.ticks)), self.tick)
        return True

    def play(self, ticks: float, seconds: float) -> None:
        """Go on by up to `ticks` within `seconds`, and pause at a breakpoint or at the very end."""
        deadline, ticks = time.monotonic() + seconds, min(ticks, self.destination - self.tick)
        while ticks > 0 and time.monotonic() < deadline:
            start = self.tick
            # A room is played a tick at a time, so that it never runs past its breakpoint.
            if self.at_end:
                self.step()
            else:
                self.seek(min(start + int(min(ticks, REPLAYED_AT_ONCE)), self._last_checkable_tick))
            if self.tick == start or self.check_breakpoint(start + 1):
                break
            ticks -= self.tick - start
        if self.at_end and (self.room.stop if self.room else not (self.following or self.progress)):
            if self.playing and self.breakpoint:
                self.on_break(False)
            self.pause()
        elif self.tick >= self.destination:
            self.pause()
        elif self.waiting:
            self.rushing, self.destination = False, math.inf

    @property
    def _last_checkable_tick(self) -> int:
        """While a file is being read, its next page may go on with the last tick, or withdraw a finding."""
        if self.breakpoint and self.progress and self.breakpoint.on_findings:
            return self.tick
        indexing = self.progress is not None and self.progress.doing == "indexing"
        return max(self.tick, self.last_tick - 1 if indexing else self.last_tick)

    def check_breakpoint(self, since: int) -> bool:
        hit = self.breakpoint.first_hit(self.log, since, self.tick) if self.breakpoint else None
        if hit is not None:
            self.tick = hit
            self.pause()
            self.on_break(True)
        return hit is not None
