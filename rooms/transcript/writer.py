"""Writing a transcript as its room runs."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from jamroom.engine.core.events import Event
from jamroom.engine.log.header import Header
from jamroom.rooms.io.outputs import Output, SaveFailed
from jamroom.rooms.transcript.typed_keys import MaskingEncoder


class TranscriptWriter:
    """Each write is unbuffered and ends with a whole tick, so a killed process loses nothing it has handed over.

    A failed write does not stop the room. It is kept in `failure`, and tried again with the next tick.
    An old file of the same name stays until the first events are safely written.
    """

    def __init__(self, path: Path, header: Header, force: bool = False) -> None:
        self.path = path
        self.failure: SaveFailed | None = None
        self._output = Output(path, force, private=header.has_prompts)
        self._begin(header)

    def _begin(self, header: Header) -> None:
        self._saved_bytes = self._retry_size = 0
        self._unsaved = bytearray()
        self._has_events = False
        self._encoder = MaskingEncoder(header)
        self._save(self._encoder.header)

    def start_over(self, header: Header) -> None:
        """Raises SaveFailed if there can be no draft, and then nothing has changed."""
        self._output.start_over()
        self._begin(header)

    def write(self, events: Sequence[Event]) -> None:
        data, self._has_events = self._encoder.events(events), self._has_events or bool(events)
        if not self._unsaved:
            self._save(data)
            return
        self._unsaved += data
        # Waiting for the backlog to grow by a quarter keeps retries on a full disk linear.
        if len(self._unsaved) >= self._retry_size:
            self._save(bytes(self._unsaved))

    def _save(self, data: bytes) -> None:
        try:
            self._output.write(data)
            if self._has_events:
                self._output.publish()
        except SaveFailed as failure:
            self.failure, self._unsaved, self._retry_size = failure, bytearray(data), len(data) * 5 // 4
            with suppress(OSError):
                self._output.file.seek(self._saved_bytes)
            return
        self._saved_bytes += len(data)
        if self.failure:
            self.failure, self._unsaved = None, bytearray()

    def close(self) -> None:
        if self._unsaved and not self._output.file.closed:
            self._save(bytes(self._unsaved))
        self._output.close()
