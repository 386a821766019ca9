"""Pipes and UTF-16 cannot be read by offset, so they are copied to a temporary file as UTF-8."""

import codecs
import os
import tempfile
import threading
import time
import weakref
from contextlib import suppress
from pathlib import Path

from engine.errors import BadInput
from rooms.files import cause_of, encoding_of

CHUNK_BYTES = 1 << 20
POLL_SECONDS = 0.1


class Spool:
    """Copies from a descriptor, which it then owns. To `tail` is to wait for more at the end of a file."""

    def __init__(self, source: int, name: str, tail: bool = False) -> None:
        target, path = tempfile.mkstemp(prefix="jamroom-")
        self.path = Path(path)
        self.failure: BadInput | None = None
        weakref.finalize(self, _remove, self.path)
        self._copier = threading.Thread(target=self._copy, args=(source, target, name, tail), daemon=True)
        self._copier.start()

    @property
    def running(self) -> bool:
        return self._copier.is_alive()

    def wait(self) -> None:
        self._copier.join()
        if self.failure:
            raise self.failure

    def _copy(self, source: int, target: int, name: str, tail: bool) -> None:
        decoder: codecs.IncrementalDecoder | None = None
        try:
            with open(source, "rb", buffering=0) as reader, open(target, "wb") as writer:
                first = True
                while (chunk := reader.read(CHUNK_BYTES)) or (tail and self.path.exists()):
                    if not chunk:
                        time.sleep(POLL_SECONDS)
                        continue
                    if first and needs_transcoding(chunk):
                        decoder = codecs.getincrementaldecoder(encoding_of(chunk, name))("replace")
                    first = False
                    writer.write(decoder.decode(chunk).encode() if decoder else chunk)
                    writer.flush()
        except OSError as error:
            self.failure = BadInput(f"{name}: cannot copy it to a temporary file: {cause_of(error)}.")


def needs_transcoding(head: bytes) -> bool:
    try:
        return not encoding_of(head, "").startswith("utf-8")
    except BadInput:
        return False


def _remove(path: Path) -> None:
    with suppress(OSError):
        os.unlink(path)
