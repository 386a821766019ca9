"""The sizes beyond which input is refused."""

from jamroom.engine.core.errors import BadInput

MEGABYTE = 1024 * 1024

ROOM_FILE_BYTES = 4 * MEGABYTE
MESSAGE_BYTES = 16 * MEGABYTE
DOCUMENT_BYTES = 512 * MEGABYTE
UNPACKED_BYTES = 1024 * MEGABYTE
ARCHIVED_FILES = 100_000
AGENTS = 256
OPTIONS = 26
STAGES = 32
PITCH_CHARACTERS = 400  # that one stage hands to the next
RIFF_LISTS = 64
COUNTED_VOTES = 1000  # the messages over which a hive works out its standings on each turn
SIMULATED_VIEW = 1000  # the latest messages of its view that a simulated agent reads
FACTS = 10_000
SPEAKERS = 10_000
NESTING = 100


class OverLimit(BadInput):
    """Unlike a damaged line, this ends the reading of a file."""


def check_message(text: str) -> None:
    # A character is at most four bytes, so short texts need no encoding.
    if len(text) > MESSAGE_BYTES // 4 and len(text.encode(errors="replace")) > MESSAGE_BYTES:
        raise OverLimit(f"a message is over the limit of {MESSAGE_BYTES // MEGABYTE} MB.")


def too_deep() -> OverLimit:
    return OverLimit(f"its data is nested beyond the limit of {NESTING} levels.")
