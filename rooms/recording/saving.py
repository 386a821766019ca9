"""Keeping a recording's file up to date. It is added to, and written anew when an agent joins or is renamed."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from jamroom.engine.errors import BadInput
from jamroom.engine.events import Event
from jamroom.engine.log.header import Header
from jamroom.rooms.files import cause_of, create, write_all
from jamroom.rooms.transcript.codec import encode_events, encode_header
from jamroom.rooms.transcript.writer import Writer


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
        self._pipe = create(path, force) if once else None
        self._writer = None if once else Writer(path, header, force)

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

    def _write_anew(self, old: Writer) -> None:
        target = self.path.resolve()
        draft, writer = target.with_name(f".jamroom-{token_hex(4)}"), None
        try:
            writer = Writer(draft, self._header)
            writer.write(self._events)
            if writer.failure:
                raise writer.failure
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)
        except (OSError, BadInput) as error:
            self._trouble = str(error).replace(str(draft), str(self.path))
            if writer:
                writer.close()
                draft.unlink(missing_ok=True)
            return
        old.close()
        self._writer, self._saved, self._trouble = writer, self._events, ""

    def close(self) -> None:
        if self._writer:
            self._writer.close()
        elif self._pipe:
            with self._pipe as pipe:
                try:
                    write_all(pipe, encode_header(self._header) + encode_events(self._events))
                except OSError as error:
                    self._trouble = cause_of(error)
