"""Opening a transcript of any format, a little at a time. Opening runs nothing."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from msgspec import Struct

from engine.errors import BadInput
from engine.log import Log
from rooms.files import SNIFFED_BYTES, cause_of, reading
from rooms.importers.importer import Sample
from rooms.importers.records import Damaged
from rooms.transcript.detection import start_log
from rooms.transcript.paged import FilePages
from rooms.transcript.spool import POLL_SECONDS, Spool, needs_transcoding

STANDARD_INPUT = "-"
LISTED_DAMAGE = 5
SURVEY_SHARE = 0.25  # of the time that reading takes


class Progress(Struct, frozen=True):
    doing: str
    done: float


class Reader:
    """`log` can be shown at once; call `read_on` until it returns None to fill it in."""

    def __init__(self, file: str | PathLike[str], format: str | None = None, follow: bool = False) -> None:
        self.name = "standard input" if file == STANDARD_INPUT else str(file)
        self.follow = follow
        self._format = format and format.lower()
        self._spool = _spool_for(file, self.name, follow)
        self._path = self._spool.path if self._spool else Path(file)
        if self._spool and not follow:
            self._spool.wait()
        while follow and self._growing and not self._has_a_line():
            time.sleep(POLL_SECONDS)
        self._start()

    def _has_a_line(self) -> bool:
        with reading(self._path) as file:
            return any(line.strip() and line.endswith(b"\n") for line in file) or file.tell() > 64

    @property
    def _growing(self) -> bool:
        return self.follow and (self._spool is None or self._spool.running)

    def _start(self) -> None:
        sample = Sample(self._path, self.name)
        with self._named():
            self._size = self._path.stat().st_size
            self.log, self._damage = start_log(sample, self._format)
            pages = self.log.pages
            if isinstance(pages, FilePages) and pages.index_next(self._growing):
                pages.survey_next()
                self.log.start_over(pages.lines.header)
            self.log.notices = _notices(self._damage, self.name)

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            named = str(error).startswith(self.name)
            raise BadInput(str(error) if named else f"{self.name}: {error}") from None
        except OSError as error:
            raise BadInput(f"{self.name}: cannot read it: {cause_of(error)}.") from None

    def read_on(self) -> Progress | None:
        """Do a few milliseconds of the work. None means that all there is has been read."""
        with self._named():
            pages = self.log.pages
            if self.follow and self._was_rewritten(pages):
                return self._start_again()
            return self._read_pages(pages) if isinstance(pages, FilePages) else None

    def _was_rewritten(self, pages: object) -> bool:
        size = self._path.stat().st_size
        return size != self._size and (not isinstance(pages, FilePages) or size < pages.offsets[-1])

    def _start_again(self) -> Progress | None:
        try:
            self._start()
        except BadInput:
            return None  # caught half written: keep what is showing until the file changes again
        return Progress("reading", 0.0)

    def _read_pages(self, pages: FilePages) -> Progress | None:
        if pages.index_next(self._growing):
            return Progress("indexing", 0.0)
        total = len(pages.first_ticks)
        if pages.surveyed_pages < total:
            pages.survey_next()
            self.log.notices = _notices(self._damage, self.name)
            return Progress("finding speakers", SURVEY_SHARE * pages.surveyed_pages / total)
        if pages.lines.header.room is not self.log.header.room:
            pages.decoded.cache_clear()
            self.log.start_over(pages.lines.header)
        if self.log.folded_pages < total:
            try:
                self.log.fold_next_page()
            except (LookupError, ArithmeticError):
                raise BadInput(f"its events contradict its header near tick {self.log.head.tick}.") from None
            return Progress("reading", SURVEY_SHARE + (1 - SURVEY_SHARE) * self.log.folded_pages / total)
        return None

    def finish(self) -> Log:
        while self.read_on():
            pass
        return self.log


def open_transcript(path: str | PathLike[str], format: str | None = None) -> Log:
    """Read a transcript, ours or another framework's. Damaged lines are listed in its `notices`."""
    return Reader(path, format).finish()


def _spool_for(file: str | PathLike[str], name: str, follow: bool) -> Spool | None:
    if file == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise BadInput("- reads standard input, but nothing is piped in. Pipe a transcript, or name a file.")
        return Spool(os.dup(sys.stdin.fileno()), name)
    path = Path(file)
    with reading(path) as source:
        if not path.is_file():
            return Spool(os.dup(source.fileno()), name)
        if needs_transcoding(source.read(SNIFFED_BYTES)):
            return Spool(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), name, tail=follow)
    return None


def _notices(damage: list[Damaged], name: str) -> list[str]:
    notices = [
        f"{name}: line {fault.line} is damaged or cut short, and was left out: {fault.cause}."
        for fault in damage[:LISTED_DAMAGE]
    ]
    if len(damage) > LISTED_DAMAGE:
        later = ", ".join(str(fault.line) for fault in damage[LISTED_DAMAGE : LISTED_DAMAGE + 20])
        more = len(damage) - LISTED_DAMAGE
        notices.append(f"{name}: {more:,} more lines were left out: {later}{', …' if more > 20 else '.'}")
    return notices
