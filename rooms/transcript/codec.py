"""Our own format: a header line, then one event a line."""

from functools import cache, reduce
from operator import or_
from typing import Any

import msgspec

from jamroom.engine.errors import BadInput
from jamroom.engine.events import CORE_EVENTS, Event
from jamroom.engine.log.header import Header, Origin, Source
from jamroom.engine.protocols.registry import protocol_named, spec_from

FORMAT = "jamroom"
VERSION = 1

ENCODER = msgspec.json.Encoder()


class _HeaderLine(msgspec.Struct, omit_defaults=True):
    format: str
    version: int
    seed: int
    room: dict[str, Any]
    forks: tuple[Origin, ...] = ()
    source: Source | None = None
    folder: str = ""


def encode_header(header: Header) -> bytes:
    room = msgspec.to_builtins(header.room)
    line = _HeaderLine(FORMAT, VERSION, header.room.seed, room, header.forks, header.source, header.folder)
    return ENCODER.encode(line) + b"\n"


def is_header(record: object) -> bool:
    return isinstance(record, dict) and record.get("format") == FORMAT


def decode_header(record: dict[str, Any]) -> Header:
    version = record.get("version")
    if isinstance(version, int) and version > VERSION:
        raise BadInput(
            f"it is in format version {version}, and this jamroom reads up to version {VERSION}. Upgrade jamroom."
        )
    try:
        line = msgspec.convert(record, _HeaderLine)
        header = Header(spec_from(line.room), line.forks, line.source, line.folder)
    except msgspec.ValidationError as error:
        raise BadInput(f"its header, on the first line, is damaged: {error}.") from None
    return header


@cache
def event_decoder(protocol: str) -> "msgspec.json.Decoder[Event]":
    return msgspec.json.Decoder(reduce(or_, (*CORE_EVENTS, *protocol_named(protocol).events)))
