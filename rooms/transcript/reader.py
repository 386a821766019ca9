"""Opening a transcript of any format, a little at a time. Opening runs nothing."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Literal

from msgspec import Struct

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.limits import OverLimit
from jamroom.engine.log.log import Log
from jamroom.rooms.importers.importer import Sample
from jamroom.rooms.importers.records import ChatStart, Damaged
from jamroom.rooms.io.files import STANDARD_INPUT, cause_of, reading
from jamroom.rooms.transcript.containers import Containers, TranscriptFiles, single_transcript
from jamroom.rooms.transcript.detection import PagedFile, detect, start_log
from jamroom.rooms.transcript.page_decoders import NativePageDecoder
from jamroom.rooms.transcript.paged import FilePages
from jamroom.rooms.transcript.spool import POLL_SECONDS, spool_for
from jamroom.rooms.transcript.whole import WholeFileImport

LISTED_DAMAGE = 5
OPENING_PAGES = 2  # read before anything is shown; most speakers have appeared by then
PIPE_PATIENCE_SECONDS = 1.0


class Progress(Struct, frozen=True):
    doing: Literal["indexing", "finding speakers", "reading"]
    done: float


class TranscriptReader:
    """`log` can be shown at once; call `read_more` until it returns None to fill it in.

    With `waiting`, a pipe that stays open is followed instead of read to its end first, and
    `waiting` is called once if there is nothing to show yet. Without `folding`, which is most of the
    work, the log has its events but no gauges, views or findings. For `measured`, see `Log`.
    """

    def __init__(
        self, file: str | PathLike[str] | TranscriptFiles, format: str | None = None, follow: bool = False,
        waiting: Callable[[str], None] | None = None, folding: bool = True, chat: int | None = None,
        names: Sequence[tuple[str, str]] = (), measured: bool = True,
    ) -> None:  # fmt: skip
        self._format, self._chat, self._names = format and format.lower(), chat, names
        self._containers = Containers()
        member = file if isinstance(file, TranscriptFiles) else single_transcript(file, self._containers, self._format)
        self.name, self._more = member.name, member.more
        file = STANDARD_INPUT if file == STANDARD_INPUT else member.path
        self._folds, self._measured = folding, measured
        self._piped = file == STANDARD_INPUT or not os.path.isfile(file)
        self._spool = spool_for(file, self.name, follow)
        self._path = self._spool.path if self._spool else Path(file)
        if self._spool:
            self._spool.wait(PIPE_PATIENCE_SECONDS if self._piped and (follow or waiting) else None)
        self.follow = self._spool.running if self._spool else follow
        while not self._try_start():
            if waiting:
                waiting(self.name)
                waiting = None
            while self._growing and self._stamp == self._stamp_now():
                time.sleep(POLL_SECONDS)

    @property
    def has_chats_to_choose(self) -> bool:
        """Our own format keeps the chats of an import, but only to be read one after another."""
        pages = self.log.pages
        is_ours = isinstance(pages, FilePages) and isinstance(pages.lines, NativePageDecoder)
        return self.log.head.chats > 1 and not (is_ours or self._piped)

    @property
    def _growing(self) -> bool:
        return self.follow and (self._spool is None or self._spool.running)

    def _stamp_now(self) -> tuple[int, int, int]:
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _try_start(self) -> bool:
        """False if the file cannot be read yet, but is still being written."""
        growing = self._growing
        with self._errors_with_name():
            self._stamp = self._stamp_now()
        try:
            self._start()
        except BadInput as error:
            if not growing or isinstance(error.__context__, OverLimit):
                raise
            with reading(self._path) as file:
                unfinished = self._piped or not any(line.strip() and line.endswith(b"\n") for line in file)
            if unfinished:
                return False
            raise
        return True

    def _start(self) -> None:
        with self._errors_with_name():
            sample = Sample(self._path, self.name, self._more)
            log, self._damage, self._file_notices = start_log(sample, self._format, self._chat)
            if isinstance(pages := log.pages, FilePages):
                pages.storage.owner = self._spool, self._containers
                while pages.parsed_pages < OPENING_PAGES and pages.index_next(self._growing):
                    pages.parse_next()
                log = Log(pages.lines.header, pages, self._measured)
                for _ in range(pages.parsed_pages):
                    log.load_next_page()
            if log.header.has_requests and not (self._growing and self._chat is None):
                from jamroom.rooms.transcript.recordings import as_requested  # slow to import, and most files have none

                log = as_requested(log, self._chat if isinstance(pages, FilePages) else None, self._names)
            if self._names and not log.header.has_requests:
                raise BadInput("--name needs a recording or a trace, which holds each request.")
            self.log = log
            self._roster_grew = self._outdated = self._busy = False
            self._note_damage()

    @contextmanager
    def _errors_with_name(self) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            raise BadInput(error.cause, file=error.file or self.name) from None
        except OSError as error:
            raise BadInput(f"cannot read it: {cause_of(error)}.", file=self.name) from None

    def read_more(self) -> Progress | None:
        """Do a few milliseconds of the work. None means that all is read."""
        growing = self._growing
        with self._errors_with_name():
            if self.follow and self._was_rewritten():
                return self._start_again()
            pages = self.log.pages
            progress = self._read_pages(pages, growing) if isinstance(pages, FilePages) else None
        self._busy = progress is not None
        if progress is None and not growing:
            self.follow = False
            if self._spool and self._spool.failure:
                raise self._spool.failure
        return progress

    def _was_rewritten(self) -> bool:
        """Any change counts for a format that is read whole; JSON Lines may grow."""
        try:
            before, self._stamp = self._stamp, self._stamp_now()
        except FileNotFoundError:
            return False  # between a delete and a new file of its name
        pages = self.log.pages
        grew = self._stamp[0] == before[0] and self._stamp[1] > before[1]
        return self._stamp != before and not (
            isinstance(pages, FilePages) and grew and not self._outdated and pages.intact
        )

    def _start_again(self) -> Progress | None:
        try:
            self._start()
        except BadInput:
            self._outdated = True  # caught half written: keep what is showing until the file changes again
            return None
        return Progress("reading", 0.0)

    def _read_pages(self, pages: FilePages, growing: bool) -> Progress | None:
        if self._outdated:
            return None
        # Chasing a busy writer would make a page of every line, and leave no time to read any.
        if not (growing and pages.at_the_end and self._busy) and pages.index_next(growing):
            return Progress("indexing", 0.0)
        if self._folds and not self._roster_grew and self.log.loaded_pages < pages.parsed_pages:
            self.log.load_next_page()
        elif not self._parse_more(pages):
            return None
        done = self.log.loaded_pages if self._folds and not self._roster_grew else pages.parsed_pages
        return Progress("finding speakers" if self._roster_grew else "reading", done / len(pages.first_ticks))

    def _parse_more(self, pages: FilePages) -> bool:
        """A new speaker changes what earlier mentions mean, so after one the rest is only parsed, and then the fold
        starts over. False if nothing is left to do."""
        if pages.parsed_pages < len(pages.first_ticks):
            pages.parse_next()
            self._note_damage()
            self._roster_grew = self._roster_grew or pages.lines.header.room is not self.log.header.room
        elif self._roster_grew:
            pages.decoded.cache_clear()
            self.log.start_over(pages.lines.header)
            self._roster_grew = False
        else:
            return False
        return True

    def _note_damage(self) -> None:
        self.log.notices = _notices(self.name, self._file_notices(), self._damage)
        self.log.is_damaged = bool(self._damage)

    def finish(self) -> Log:
        while self.read_more():
            pass
        return self.log


def open_transcript(path: str | PathLike[str], format: str | None = None, chat: int | None = None) -> Log:
    """Read a transcript, ours or another framework's. Damaged lines and warnings are listed in its `notices`.

    Of a file that holds several chats, `chat` takes one, counted from 1.
    """
    with TranscriptReader(path, format, chat=chat).finish() as log:
        return log


def chats_apart(member: TranscriptFiles, format: str | None) -> Iterator[tuple[ChatStart | None, Log]]:
    """A log for each chat of a file, with None in place of the chat if there is only one."""
    format = format and format.lower()
    spool = spool_for(member.path, member.name, follow=False)  # converts it to UTF-8
    if spool:
        spool.wait(None)
    sample = Sample(spool.path if spool else member.path, member.name, member.more)
    found = detect(sample, format)
    if isinstance(found, PagedFile):
        log = TranscriptReader(member, format).finish()
        if found.importer is None or log.head.chats == 1:
            yield None, log
            return
        found = WholeFileImport(sample, found.importer)
    for chat, _ in found.chats:
        log = found.log(chat.number)
        log.notices = _notices(member.name, found.notices, found.damage)
        log.is_damaged = bool(found.damage)
        yield chat if len(found.chats) > 1 else None, log


def _notices(name: str, remarks: list[str], damage: list[Damaged]) -> list[str]:
    notices = [f"{name}: {remark}" for remark in remarks]
    notices += [
        f"{name}: before line {fault.line}, {fault.cause}."
        if fault.is_gap
        else f"{name}: line {fault.line} is damaged or cut short, and was left out: {fault.cause}."
        for fault in damage[:LISTED_DAMAGE]
    ]
    if len(damage) > LISTED_DAMAGE:
        later = ", ".join(str(fault.line) for fault in damage[LISTED_DAMAGE : LISTED_DAMAGE + 20])
        more = len(damage) - LISTED_DAMAGE
        notices.append(f"{name}: {more:,} more lines were left out: {later}{', …' if more > 20 else '.'}")
    return notices
