"""Unpacks an untrusted archive into a temporary folder: regular files only, up to the size limits."""

import sys
from pathlib import Path, PurePosixPath
from typing import IO

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput

CHUNK_BYTES = limits.MEGABYTE
_ZIP, _GZIP, _ZSTD, _TAR = (b"PK\3\4", b"PK\5\6"), b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"ustar"
HEAD_BYTES = 262  # a tar's mark ends here


def holds_files(head: bytes) -> bool:
    return head.startswith(_ZIP) or (head[257:HEAD_BYTES] == _TAR and b"\0" in head[:100])


def is_packed(head: bytes) -> bool:
    return head.startswith((_GZIP, _ZSTD)) or holds_files(head)


class Unpacker:
    """Archives within an archive share its limits."""

    def __init__(self) -> None:
        self._bytes = self._files = 0

    def unpack(self, path: Path, head: bytes, into: Path) -> list[BadInput]:
        """`into` becomes a folder, or a file if this is one compressed file. Returns what could not be unpacked."""
        import gzip  # these are slow to import, and few transcripts need them
        import lzma
        import zlib

        if sys.version_info >= (3, 14):
            import tarfile
            import zipfile

            from compression import zstd
        else:
            from backports import zstd
            from backports.zstd import tarfile, zipfile  # Inspect packs its logs with Zstandard

        damaged = (
            OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zstd.ZstdError,
            zipfile.BadZipFile, tarfile.TarError,
        )  # fmt: skip
        faults = []
        try:
            if head.startswith(_ZIP):
                into.mkdir()
                with zipfile.ZipFile(path) as archive:
                    files = [file for file in archive.infolist() if not file.is_dir()]
                    self._check(sum(file.file_size for file in files), len(files))
                    for file in files:
                        try:
                            with archive.open(file) as packed:
                                self._copy(packed, _place(into, file.filename))
                        except limits.OverLimit:
                            raise
                        except damaged as error:
                            _place(into, file.filename).unlink(missing_ok=True)
                            cause = "it needs a password" if file.flag_bits & 1 else error
                            faults.append(BadInput(f"it cannot be unpacked: {cause}.", file=file.filename))
            elif holds_files(head):
                into.mkdir()
                with tarfile.open(path) as tar:
                    for entry in tar:
                        self._check(entry.size, 1)
                        if entry.isfile() and (content := tar.extractfile(entry)):
                            self._copy(content, _place(into, entry.name))
            else:
                with gzip.open(path) if head.startswith(_GZIP) else zstd.open(path) as stream:
                    self._copy(stream, into)  # type: ignore[arg-type]
        except limits.OverLimit:
            raise
        except damaged as error:
            raise BadInput(f"it is damaged or cut short, and cannot be unpacked: {error}.") from None
        return faults

    def _copy(self, packed: IO[bytes], to: Path) -> None:
        self._files += 1
        to.parent.mkdir(parents=True, exist_ok=True)
        with to.open("wb") as file:
            while chunk := packed.read(CHUNK_BYTES):
                self._check(len(chunk), 0)
                self._bytes += len(chunk)
                file.write(chunk)

    def _check(self, more_bytes: int, more_files: int) -> None:
        if self._bytes + more_bytes > limits.UNPACKED_BYTES:
            most = limits.UNPACKED_BYTES // limits.MEGABYTE
            raise limits.OverLimit(f"it unpacks to more than the limit of {most:,} MB. Unpack it yourself first.")
        if self._files + more_files > limits.ARCHIVED_FILES:
            raise limits.OverLimit(f"it holds more than the limit of {limits.ARCHIVED_FILES:,} files.")


def _place(folder: Path, name: str) -> Path:
    """Inside the folder, whatever the name says."""
    steps = PurePosixPath(name.replace("\\", "/").replace(":", "_")).parts
    return folder.joinpath(*[step for step in steps if step.strip("/. ")] or ["unnamed"])
