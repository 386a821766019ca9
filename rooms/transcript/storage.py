"""The bytes of a transcript, read by offset. The file stays open only between `hold` and `release`."""

import os
import weakref
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.io.files import reading

KEPT_BYTES = 1 << 20  # a file no larger is kept in memory after `release`


class Storage:
    """It starts out held. Once released, a large file is opened for each read, and must still be the same file."""

    def __init__(self, source: Path | bytes) -> None:
        self.owner: object = None  # what keeps a temporary file from being deleted
        self._path = source.absolute() if isinstance(source, Path) else None
        self._file: BinaryIO | None = BytesIO(source) if isinstance(source, bytes) else None
        self._identity: tuple[int, bytes] | None = None
        self.hold()

    def hold(self) -> None:
        if self._file is None:
            self._file = self._open()
            self._close = weakref.finalize(self, self._file.close)

    def release(self) -> None:
        file = self._file
        if file is None or isinstance(file, BytesIO):
            return
        small = file.seek(0, os.SEEK_END) <= KEPT_BYTES
        self._identity = _identity(file)
        self._file = BytesIO(self.read(0, KEPT_BYTES)) if small else None
        self._close()

    def read(self, start: int, size: int) -> bytes:
        if self._file is not None:
            return _seek(self._file, start).read(size)
        with self._open() as file:
            return _seek(file, start).read(size)

    def read_line(self, start: int, most: int) -> bytes:
        """Only for a file that is held."""
        assert self._file is not None
        return _seek(self._file, start).readline(most)

    def _open(self) -> BinaryIO:
        assert self._path is not None
        with reading(self._path) as file:
            if self._identity not in (None, _identity(file)):
                raise BadInput("it was replaced after it was opened. Open it again.", file=self._path)
            return open(os.dup(file.fileno()), "rb")


def _seek(file: BinaryIO, start: int) -> BinaryIO:
    file.seek(0, os.SEEK_END)  # drops the buffer, which would hide a change to the file
    file.seek(start)
    return file


def _identity(file: BinaryIO) -> tuple[int, bytes]:
    """What stays the same when a file only grows: its place on the disk, and its start."""
    return os.fstat(file.fileno()).st_ino, _seek(file, 0).read(4096)
