"""Read our own transcript after a tool such as jq has reformatted it: as an array, indented, or with CR line ends."""

import re

from jamroom.rooms.importers.importer import Sample
from jamroom.rooms.importers.records import Damaged
from jamroom.rooms.transcript.codec import ENCODER, decode_header, is_header
from jamroom.rooms.transcript.page_decoders import NativePageDecoder
from jamroom.rooms.transcript.paged import FilePages
from jamroom.rooms.transcript.storage import Storage

_NOT_LINES = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:\[|\{[ \t\r]*+\n|\{[^\r\n]*+\r++[^\n])")
_OURS = re.compile(rb'"format"\s*:\s*"jamroom"')


def reformatted_pages(sample: Sample) -> FilePages | None:
    """None for any other file."""
    if not (_NOT_LINES.match(sample.head) and _OURS.search(sample.head, 0, 4096)):
        return None
    values = [each for value in sample.values for each in (value if type(value) is list else [value])]
    if not (values and is_header(values[0])):
        return None
    lines = ENCODER.encode_lines([value for value in values[1:] if type(value) is not Damaged])
    pages = FilePages(Storage(lines), NativePageDecoder(decode_header(values[0])), line=1)
    pages.damage += sample.damage
    return pages
