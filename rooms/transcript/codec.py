"""Our own format: a header line, then one event a line."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import Any

import msgspec

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.events import CORE_EVENTS, Count, Event, Passed, Unknown
from jamroom.engine.core.spec import RoomSpec
from jamroom.engine.log.header import OUR_FORMAT, ForkOrigin, Header, RecordedProgram, Source
from jamroom.engine.protocols.registry import protocol_named
from jamroom.engine.stages.kinds import spec_from
from jamroom.rooms.io.escaping import escaped_json

VERSION = 4

_BLANK_DETAIL = "it replied with nothing"  # all that the first release wrote of a blank reply
ENCODER = msgspec.json.Encoder()


class _HeaderLine(msgspec.Struct, omit_defaults=True):
    format: str
    version: int
    seed: int
    room: dict[str, Any]
    forks: tuple[ForkOrigin, ...] = ()
    source: Source | None = None
    folder: str = ""
    program: RecordedProgram | None = None


def encode_header(header: Header) -> bytes:
    room = msgspec.to_builtins(header.room)
    line = _HeaderLine(
        OUR_FORMAT, VERSION, header.room.seed, room, header.forks, header.source, header.folder, header.program
    )
    return escaped_json(ENCODER.encode(line)) + b"\n"


def is_header(record: object) -> bool:
    return isinstance(record, dict) and record.get("format") == OUR_FORMAT


def decode_header(record: dict[str, Any]) -> Header:
    version = record.get("version")
    if isinstance(version, int) and version > VERSION:
        raise BadInput(
            f"it is in format version {version}, and this jamroom reads up to version {VERSION}. Upgrade jamroom."
        )
    try:
        line = msgspec.convert(record, _HeaderLine)
        return Header(spec_from(line.room), line.forks, line.source, line.folder, line.program)
    except msgspec.ValidationError as error:
        raise BadInput(f"its header, on the first line, is damaged: {error}.") from None


def encode_events(events: Sequence[Event]) -> bytes:
    return escaped_json(ENCODER.encode_lines([msgspec.Raw(e.line) if type(e) is Unknown else e for e in events]))


class _AnyEvent(msgspec.Struct):
    type: str
    tick: Count | None = None


class EventDecoder:
    def __init__(self, room: RoomSpec) -> None:
        types = (*CORE_EVENTS, *(event for stage in room.programme for event in protocol_named(stage.protocol).events))
        self._tags = {each.__struct_config__.tag for each in types}
        self._decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(reduce(or_, types))

    def decode(self, line: bytes, tick: int) -> Event:
        """`tick` is that of the event before. Raises ValueError for a damaged line."""
        try:
            event = self._decoder.decode(line)
        except msgspec.ValidationError:
            found = msgspec.json.decode(line, type=_AnyEvent)
            if found.type in self._tags:
                raise
            return Unknown(tick if found.tick is None else found.tick, line.decode())
        return _mark_blank(event) if type(event) is Passed else event

    def decode_all(self, lines: Iterable[bytes]) -> list[Event] | None:
        """None unless every line is an event of this release."""
        try:
            return [_mark_blank(e) if type(e) is Passed else e for e in map(self._decoder.decode, lines)]
        except (ValueError, RecursionError):
            return None


def _mark_blank(event: Passed) -> Passed:
    return msgspec.structs.replace(event, blank=True) if event.detail == _BLANK_DETAIL else event
