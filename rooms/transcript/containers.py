"""The transcripts in a folder or an archive. One inside an archive is named as if that were a folder."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import count, islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput
from jamroom.rooms.importers.importer import Sample
from jamroom.rooms.importers.registry import IMPORTERS
from jamroom.rooms.io.files import STANDARD_INPUT, cause_of, reading
from jamroom.rooms.transcript.archives import HEAD_BYTES, Unpacker, holds_files, is_packed
from jamroom.rooms.transcript.detection import detect

MAX_DEPTH = 4  # archives within archives
_JUNK = ("__MACOSX", "__pycache__", "node_modules", "Thumbs.db")
_SIDE_FILES = ("-wal", "-shm", "-journal")  # of an SQLite database


class TranscriptFiles(NamedTuple):
    """One transcript, which may be kept in several files."""

    name: str
    path: Path
    more: tuple[Path, ...] = ()


def is_container(path: Path) -> bool:
    return os.path.isdir(path) or (os.path.isfile(path) and is_packed(_head(path)))


def holds_many(path: Path) -> bool:
    """A folder, a zip or a tar, however few files it holds."""
    return os.path.isdir(path) or (os.path.isfile(path) and holds_files(_head(path)))


def archive_around(path: Path) -> Path | None:
    """The archive that a path leads into, as in `runs.zip/monday.json`."""
    outer = next(filter(os.path.exists, (path, *path.parents)), path)
    return outer if outer != path and os.path.isfile(outer) and is_container(outer) else None


def _head(path: Path) -> bytes:
    with reading(path) as file:
        return file.read(HEAD_BYTES)


class Containers:
    """Lists folders and archives. Unpacked files are deleted when it is closed."""

    def __init__(self) -> None:
        self._numbers = count()

    @cached_property
    def _folder(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="jamroom-", ignore_cleanup_errors=True)

    def close(self) -> None:
        if "_folder" in vars(self):
            self._folder.cleanup()

    def members(self, path: Path) -> list[TranscriptFiles | BadInput]:
        """In the order of their names, with an error for each that cannot be read."""
        archive = archive_around(path)
        found = list(dict.fromkeys(self._within(archive or path, str(archive or path), None, 0)))
        if archive:
            found = [
                each for each in found if Path(_name_of(each)).is_relative_to(path) or _name_of(each) == str(archive)
            ]
        return found or [BadInput("there is no such file." if archive else "it holds no files.", file=path)]

    def _within(
        self, path: Path, name: str, unpacker: Unpacker | None, depth: int
    ) -> Iterator[TranscriptFiles | BadInput]:
        try:
            if path.is_dir():
                yield from self._in_folder(path, name, unpacker, depth)
            elif is_packed(head := _head(path)):
                yield from self._in_archive(path, head, name, unpacker or Unpacker(), depth + 1)
            else:
                yield TranscriptFiles(name, path)
        except BadInput as error:
            if depth and isinstance(error, limits.OverLimit):
                raise
            yield BadInput(error.cause, file=name)
        except OSError as error:
            yield BadInput(f"cannot read it: {cause_of(error)}.", file=name)

    def _in_archive(
        self, path: Path, head: bytes, name: str, unpacker: Unpacker, depth: int
    ) -> list[TranscriptFiles | BadInput]:
        if depth > MAX_DEPTH:
            raise limits.OverLimit(f"it has archives within archives, beyond the limit of {MAX_DEPTH} levels.")
        into = Path(self._folder.name, str(next(self._numbers)))
        faults = [BadInput(each.cause, file=f"{name}/{each.file}") for each in unpacker.unpack(path, head, into)]
        return [*self._within(into, name, unpacker, depth), *faults]

    def _in_folder(
        self, folder: Path, name: str, unpacker: Unpacker | None, depth: int
    ) -> Iterator[TranscriptFiles | BadInput]:
        for importer in IMPORTERS.values():
            if importer.in_folder and (transcripts := importer.in_folder(folder)) is not None:
                for known_as, (path, *more) in transcripts.items():
                    yield TranscriptFiles(
                        os.path.normpath(Path(name, os.path.relpath(known_as, folder))), path, tuple(more)
                    )
                return
        for path in sorted(folder.iterdir()):
            is_junk = path.name.startswith(".") or path.name in _JUNK or path.name.endswith(_SIDE_FILES)
            # A link to a folder may lead round in a circle, and a pipe may never end.
            if not is_junk and (path.is_file() or (path.is_dir() and not path.is_symlink())):
                yield from self._within(path, str(Path(name, path.name)), unpacker, depth)


def _name_of(found: TranscriptFiles | BadInput) -> str:
    return found.name if isinstance(found, TranscriptFiles) else str(found.file)


class SeveralTranscripts(BadInput):
    """A folder or an archive was named where one transcript is needed."""


def single_transcript(file: str | PathLike[str], containers: Containers, format: str | None) -> TranscriptFiles:
    """The one transcript that a name on the command line stands for."""
    path = Path(file)
    if file == STANDARD_INPUT:
        return TranscriptFiles("standard input", path)
    if not (is_container(path) or archive_around(path)):
        return TranscriptFiles(str(file), path)
    found = containers.members(path)
    members = [each for each in found if isinstance(each, TranscriptFiles)]
    if faults := [] if members else [each for each in found if isinstance(each, BadInput)]:
        raise faults[0]
    if len(members) > 1:
        members = list(islice((member for member in members if _is_transcript(member, format)), 2))
    if len(members) > 1:
        raise SeveralTranscripts(
            f"it holds several transcripts. Name one, such as {members[0].name}. `jamroom report` lists them all.",
            file=path,
        )
    if not members:
        raise BadInput("none of its files is a transcript. `jamroom report` says why of each.", file=path)
    return members[0]


def _is_transcript(member: TranscriptFiles, format: str | None) -> bool:
    try:
        detect(Sample(member.path, member.name, member.more), format)
    except BadInput:
        return False
    return True
