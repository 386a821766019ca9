"""Keeping a recording's file up to date. It is added to, and written anew when an agent joins or is renamed."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from jamroom.engine.core.events import Event
from jamroom.engine.log.header import Header
from jamroom.rooms.io.files import cause_of
from jamroom.rooms.io.outputs import Output, SaveFailed
from jamroom.rooms.transcript.codec import encode_events, encode_header
from jamroom.rooms.transcript.writer import TranscriptWriter


class Saver:
    """A failure is kept in `failure`, and never raised: it must not cost the program a call."""

    def __init__(self, path: Path, header: Header, force: bool) -> None:
        self.path = path
        self._trouble = ""
        self._header: Header = header
        self._events: Sequence[Event] = ()
        self._saved: Sequence[Event] | None = None  # the list of which the file holds the start
        self._count = 0
        once = path.exists() and not path.is_file()  # a pipe or a device cannot be written anew
        self._pipe = Output(path, force) if once else None
        self._writer = None if once else TranscriptWriter(path, header, force)

    @property
    def failure(self) -> str:
        return self._trouble or str((self._writer and self._writer.failure) or "")

    def save(self, header: Header, events: Sequence[Event]) -> None:
        self._header, self._events = header, events
        if self._writer and events is not self._saved:
            self._write_anew(self._writer)
        elif self._writer and len(events) > self._count:
            self._writer.write(events[self._count :])
        self._count = len(events)

    def _write_anew(self, writer: TranscriptWriter) -> None:
        try:
            writer.start_over(self._header)
        except SaveFailed as error:
            self._trouble = str(error)
            return
        writer.write(self._events)
        self._saved, self._trouble = self._events, ""

    def close(self) -> None:
        if self._writer:
            self._writer.close()
        elif self._pipe:
            with closing(self._pipe) as pipe:
                try:
                    pipe.write(encode_header(self._header) + encode_events(self._events))
                except OSError as error:
                    self._trouble = cause_of(error)
