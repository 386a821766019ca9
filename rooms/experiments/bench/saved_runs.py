"""A bench's transcripts on disk, so that each run can be opened and a second start need not play it again."""

import re
from hashlib import blake2b
from pathlib import Path

import msgspec
from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.header import Header
from jamroom.engine.log.log import Log
from jamroom.rooms.io.files import cause_of
from jamroom.rooms.seats.seating import files_named
from jamroom.rooms.seats.server import address_of
from jamroom.rooms.transcript import data_folder
from jamroom.rooms.transcript.reader import open_transcript

CODE_SUFFIXES = ("", ".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl")


def default_folder(room: str) -> Path:
    return data_folder.folder() / "benches" / _slug(Path(room).stem)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot make this folder for the runs: {cause_of(error)}.", file=folder) from None


def path_of_run(folder: Path, row: str, header: Header) -> Path:
    """The name holds a hash of what decides the run, so a changed room neither reuses nor replaces an old one."""
    spec = header.room
    servers = [address_of(seat) for seat in spec.live_seats().values() if seat.model]
    code = [path.read_bytes() for path in files_named(spec, header.folder) if path.suffix in CODE_SUFFIXES]
    played = replace(spec, about="", cases="", score="", score_timeout=1.0)
    digest = blake2b(msgspec.json.encode([played, servers, code]), digest_size=5).hexdigest()
    case = "" if spec.case_number is None else f"case-{spec.case_number}-"
    return folder / _slug(row) / f"{case}seed-{spec.seed}-{digest}.jsonl"


def finished_run(path: Path) -> Log | None:
    """None unless it is whole. A run in which a call failed says nothing of the model, so it is played again."""
    try:
        log = open_transcript(path) if path.exists() else None
    except BadInput:
        return None
    if log is None or log.is_damaged or log.head.stop is None or log.head.stop.reason in ("interrupted", "failed"):
        return None
    return None if any(used.failures for used in log.head.usage.values()) else log


def _slug(name: str) -> str:
    return re.sub(r"[^\w+=.-]+", "-", name)[:60].strip("-.") or "room"
