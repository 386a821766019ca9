"""The user's data folder, where watched rooms are saved without asking."""

import os
import re
import time
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.spec import RoomSpec
from jamroom.rooms.io.files import cause_of


def folder() -> Path:
    return Path(os.environ.get("JAMROOM_DATA_DIR") or user_data_path("jamroom", appauthor=False))


def new_path(spec: RoomSpec) -> Path:
    try:
        folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{folder()}: cannot make the folder: {cause_of(error)}.") from None
    name = re.sub(r"\W+", "-", spec.name.lower())[:40].strip("-") or "room"
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (folder() / f"{stem}{f'-{n}' if n > 1 else ''}.jsonl" for n in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def name_and_time(path: Path) -> tuple[str, str]:
    """The two parts of a name that `new_path` made."""
    made = re.fullmatch(r"(.*)-(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)\d\d(?:-\d+)?", path.stem)
    return (made[1], "{}-{}-{} {}:{}".format(*made.groups()[1:])) if made else (path.stem, "")


def recent(most: int = 8) -> list[Path]:
    try:
        return sorted(folder().glob("*.jsonl"), key=lambda path: path.stat().st_mtime, reverse=True)[:most]
    except OSError:
        return []
