"""Writing a transcript as its room runs."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from jamroom.engine.events import Event
from jamroom.engine.log.header import Header
from jamroom.rooms.files import SaveFailed, create, write_all
from jamroom.rooms.transcript.codec import encode_events, encode_header


class Writer:
    """Each write is unbuffered and ends with a whole tick, so a killed process loses nothing it has handed over.

    A failed write does not stop the room. It is kept in `failure`, and tried again with the next tick.
    """

    def __init__(self, path: Path, header: Header, force: bool = False) -> None:
        self.path = path
        self.failure: SaveFailed | None = None
        self._file = create(path, force)
        self._saved_bytes = 0
        self._unsaved = bytearray()
        self._retry_size = 0
        self._save(encode_header(header))

    def write(self, events: Sequence[Event]) -> None:
        data = encode_events(events)
        if not self._unsaved:
            self._save(data)
            return
        self._unsaved += data
        # Waiting for the backlog to grow by a quarter keeps retries on a full disk linear.
        if len(self._unsaved) >= self._retry_size:
            self._save(bytes(self._unsaved))

    def _save(self, data: bytes) -> None:
        try:
            write_all(self._file, data)
        except SaveFailed as failure:
            self.failure, self._unsaved, self._retry_size = failure, bytearray(data), len(data) * 5 // 4
            with suppress(OSError):
                self._file.seek(self._saved_bytes)
            return
        self._saved_bytes += len(data)
        if self._unsaved:
            self.failure, self._unsaved = None, bytearray()

    def close(self) -> None:
        if self._unsaved and not self._file.closed:
            self._save(bytes(self._unsaved))
        self._file.close()
