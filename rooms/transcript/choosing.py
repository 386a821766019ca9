"""The one transcript that a name on the command line stands for."""

from itertools import islice
from os import PathLike
from pathlib import Path

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.importers.importer import Sample
from jamroom.rooms.io.files import STANDARD_INPUT
from jamroom.rooms.transcript.containers import Containers, TranscriptFiles, archive_around, is_container
from jamroom.rooms.transcript.detection import detect


class SeveralTranscripts(BadInput):
    """A folder or an archive was named where one transcript is needed."""


def the_transcript(file: str | PathLike[str], containers: Containers, format: str | None) -> TranscriptFiles:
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
        members = list(islice((member for member in members if _opens(member, format)), 2))
    if len(members) > 1:
        raise SeveralTranscripts(
            f"it holds several transcripts. Name one, such as {members[0].name}. `jamroom report` lists them all.",
            file=path,
        )
    if not members:
        raise BadInput("none of its files is a transcript. `jamroom report` says why of each.", file=path)
    return members[0]


def _opens(member: TranscriptFiles, format: str | None) -> bool:
    try:
        detect(Sample(member.path, member.name, member.more), format)
    except BadInput:
        return False
    return True
