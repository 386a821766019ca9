"""Writes files safely: never over an input, a file that another run is writing, or an old file without --force."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO, Literal

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.io.files import STANDARD_INPUT, cause_of

NEVER_READ = (".html", ".htm", ".md", ".markdown", ".svg")  # outputs that are no part of a folder's transcript


class SaveFailed(OSError):
    """A write failed after the work had begun."""


def refuse_to_overwrite(path: Path | None, force: bool, inputs: Iterable[str | PathLike[str]] = ()) -> None:
    """For a check before long work. Not even `force` replaces one of the command's `inputs`."""
    if path is None or not os.path.isfile(path):
        return
    if any(_is_input(source, path) for source in inputs):
        raise BadInput("this command reads that file, so it will not write over it. Choose another name.", file=path)
    if not force:
        raise _already_exists(path)


def _is_input(source: str | PathLike[str], path: Path) -> bool:
    with suppress(OSError, ValueError):  # such as a word of a command, which is no file
        if source == STANDARD_INPUT:
            return os.path.samestat(os.fstat(0), path.stat())
        if os.path.isdir(source):
            return path.suffix.lower() not in NEVER_READ and path.resolve().is_relative_to(Path(source).resolve())
        # A path may lead into an archive.
        return any(os.path.isfile(each) and path.samefile(each) for each in (source, *Path(source).parents))
    return False


def _already_exists(path: Path) -> BadInput:
    return BadInput("it already exists. Choose another name, or give --force.", file=path)


class Output:
    """A file that this process alone may write, until it is closed.

    What replaces an old file goes to a draft beside it, and takes its place only at `publish`.
    A `private` file can be read by its owner alone.
    """

    def __init__(self, path: Path, force: bool = False, private: bool = False) -> None:
        self.path = path
        self._mode = 0o600 if private else 0o666
        self._target = Path(os.path.realpath(path))
        self._draft: Path | None = None
        self._locks = ExitStack()
        self.is_new = not os.path.exists(path)
        self.is_stream = not (self.is_new or os.path.isfile(path))  # such as /dev/stdout
        refuse_to_overwrite(path, force)
        try:
            self.file = self._open_locked()
        except OSError as error:
            self._locks.close()
            raise self._refusal(error) from None

    def _open_locked(self) -> BinaryIO:
        if self.is_stream:
            return self.path.open("wb", buffering=0)
        file = self._create(self._target, "xb" if self.is_new else "ab")
        with ExitStack() as unless_kept:
            unless_kept.enter_context(file)
            self._lock(file)
            if not os.path.samestat(os.fstat(file.fileno()), self._target.stat()):
                raise BlockingIOError  # another run has just put its own file there
            if not self.is_new:
                return self._new_draft()
            unless_kept.pop_all()
        return file

    def _create(self, path: Path, mode: Literal["xb", "ab"]) -> BinaryIO:
        return open(path, mode, buffering=0, opener=lambda name, flags: os.open(name, flags, self._mode))

    def _refusal(self, error: OSError) -> BadInput:
        if isinstance(error, FileExistsError):
            return _already_exists(self.path)
        if isinstance(error, BlockingIOError):
            return BadInput("another run is writing it. Choose another name, or wait for that to end.", file=self.path)
        missing = isinstance(error, FileNotFoundError)
        cause = f"the folder {self.path.parent} does not exist" if missing else cause_of(error)
        return BadInput(f"cannot write it: {cause}.", file=self.path)

    def _lock(self, file: BinaryIO) -> None:
        """Windows needs none: there a file that is open cannot be replaced."""
        if sys.platform != "win32":
            import fcntl

            held = self._locks.enter_context(open(os.dup(file.fileno()), "ab"))  # noqa: SIM115
            try:
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise
            except OSError:  # some network file systems have no locks
                return

    def _new_draft(self) -> BinaryIO:
        draft = self._target.with_name(f".jamroom-{os.urandom(4).hex()}.part")
        file = self._create(draft, "xb")
        with suppress(OSError):
            draft.chmod(self._target.stat().st_mode & self._mode)
        self._drop_draft()
        self._draft = draft
        return file

    def start_over(self) -> None:
        """What has been published stays until the next `publish`."""
        with self.failing():
            file, self.file = self.file, self._new_draft()
            file.close()

    def write(self, data: bytes) -> None:
        with self.failing():
            written = self.file.write(data)
            while written < len(data):
                written += self.file.write(data[written:])

    def publish(self) -> None:
        if self._draft is None:
            return
        with self.failing(), self._locks.pop_all() as old_locks:
            self._lock(self.file)
            self.file.close()  # or Windows could not move it
            try:
                self._draft.replace(self._target)
                self._draft = None
            except OSError:
                self._locks = old_locks.pop_all()
                raise
            finally:
                self.file = (self._draft or self._target).open("r+b", buffering=0)
                self.file.seek(0, os.SEEK_END)

    @contextmanager
    def failing(self) -> Iterator[None]:
        try:
            yield
        except (BrokenPipeError, SaveFailed):
            raise
        except OSError as error:
            raise SaveFailed(f"{self.path}: cannot write it: {cause_of(error)}.") from None

    def _drop_draft(self) -> None:
        if self._draft:
            with suppress(OSError):
                self._draft.unlink()
            self._draft = None

    def close(self) -> None:
        self.file.close()
        self._drop_draft()
        self._locks.close()


@contextmanager
def replacing(path: Path, force: bool = False, private: bool = False) -> Iterator[Output]:
    """A file that appears whole or not at all."""
    with closing(Output(path, force, private)) as output:
        if output.is_new:
            try:
                output.start_over()
            finally:
                path.resolve().unlink()  # or a killed export would leave it empty
        with output.failing():
            yield output
        refuse_to_overwrite(path, force)
        output.publish()
