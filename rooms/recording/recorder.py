"""The hook that turns calls into a log, and keeps its file up to date."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from jamroom.engine.core.events import Event, StopReason
from jamroom.engine.log.header import Header
from jamroom.engine.provenance.transcriber import CallTranscriber
from jamroom.rooms.io.files import cause_of
from jamroom.rooms.io.outputs import Output, SaveFailed
from jamroom.rooms.recording.flow import Flow, Hook
from jamroom.rooms.transcript.codec import encode_events, encode_header
from jamroom.rooms.transcript.writer import TranscriptWriter


class Snapshot(NamedTuple):
    """The log so far, for another thread: the first `length` of `events`."""

    header: Header
    events: Sequence[Event]
    length: int


class Recorder(Hook):
    def __init__(self, header: Header, transcriber: CallTranscriber, saver: "Saver") -> None:
        self.transcriber, self.saver = transcriber, saver
        self.snapshot = Snapshot(header, transcriber.events, 0)
        self.on_change: Callable[[], None] = lambda: None
        self.unread: list[str] = []  # the reason for each call that could not be recorded
        self._has_calls = False

    async def request(self, flow: Flow) -> None:
        self.edited(flow)

    def edited(self, flow: Flow) -> None:
        self.transcriber.begin(flow.call)
        self._publish()

    def response(self, flow: Flow) -> None:
        self.transcriber.end(flow.call, flow.saved_outcome._replace(time=time.time()))
        self._has_calls = True
        self._publish()

    def note_unread(self, why: str) -> None:
        self.unread.append(why)
        self.transcriber.remark(f"a call passed unread: {why}")
        self._publish()

    def stop(self, reason: StopReason, detail: str, last_events: Sequence[Event] = ()) -> None:
        self.transcriber.stop(reason, detail, last_events)
        self._publish()
        self.saver.close()

    def _publish(self) -> None:
        header, events = self.snapshot.header, self.transcriber.events
        if header.room is not self.transcriber.room:
            header = replace(header, room=self.transcriber.room)
        self.snapshot = Snapshot(header, events, len(events))
        if self._has_calls or not self.saver.replaces_a_file:
            self.saver.save(self.snapshot)
        self.on_change()


class Saver:
    """Adds to the file, and writes it again when an agent joins or is renamed.

    A failure is kept in `failure` and never raised, because it must not cost the program a call.
    """

    def __init__(self, path: Path, header: Header, force: bool) -> None:
        self.path, self.replaces_a_file = path, path.is_file()
        is_pipe = path.exists() and not self.replaces_a_file  # it cannot be written again, so it waits for the end
        self._file = Output(path, force) if is_pipe else TranscriptWriter(path, header, force)
        self._latest: Snapshot | None = None
        self._saved = Snapshot(header, (), 0)
        self._failure = ""

    @property
    def failure(self) -> str:
        return self._failure or str(getattr(self._file, "failure", None) or "")

    def save(self, snapshot: Snapshot) -> None:
        self._latest = snapshot
        if isinstance(self._file, Output):
            return
        start = self._saved.length
        if snapshot.events is not self._saved.events:
            try:
                self._file.start_over(snapshot.header)
            except SaveFailed as error:
                self._failure = str(error)
                return
            start, self._failure = 0, ""
        if snapshot.length > start:
            self._file.write(snapshot.events[start : snapshot.length])
        self._saved = snapshot

    def close(self) -> None:
        if self._latest is None:
            self._failure = f"no call was recorded, so {self.path} is left as it was."
        elif isinstance(self._file, Output):
            try:
                self._file.write(encode_header(self._latest.header) + encode_events(self._latest.events))
            except OSError as error:
                self._failure = cause_of(error)
        self._file.close()
