"""Writing a transcript as its room runs, without the keys that a person typed into a task, a brief or a message."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from jamroom.engine.core.events import Event, Message, SpecChanged
from jamroom.engine.log.header import Header
from jamroom.rooms.io.escaping import escaped_json
from jamroom.rooms.io.outputs import Output, SaveFailed
from jamroom.rooms.io.secrets import MASK, Secrets
from jamroom.rooms.transcript.codec import encode_events, encode_header


class TranscriptWriter:
    """Each write is unbuffered and ends with a whole tick, so a killed process loses nothing it has handed over.

    A failed write does not stop the room. It is kept in `failure`, and tried again with the next tick.
    An old file of the same name stays until the first events are safely written.
    """

    def __init__(self, path: Path, header: Header, force: bool = False) -> None:
        self.path = path
        self.failure: SaveFailed | None = None
        self._output = Output(path, force, private=header.has_prompts)
        self._begin(header)

    def _begin(self, header: Header) -> None:
        self._saved_bytes = self._retry_size = 0
        self._unsaved = bytearray()
        self._has_events = False
        self._encoder = MaskingEncoder(header)
        self._save(self._encoder.header)

    def start_over(self, header: Header) -> None:
        """Raises SaveFailed if there can be no draft, and then nothing has changed."""
        self._output.start_over()
        self._begin(header)

    def write(self, events: Sequence[Event]) -> None:
        data, self._has_events = self._encoder.events(events), self._has_events or bool(events)
        if not self._unsaved:
            self._save(data)
            return
        self._unsaved += data
        # Waiting for the backlog to grow by a quarter keeps retries on a full disk linear.
        if len(self._unsaved) >= self._retry_size:
            self._save(bytes(self._unsaved))

    def _save(self, data: bytes) -> None:
        try:
            self._output.write(data)
            if self._has_events:
                self._output.publish()
        except SaveFailed as failure:
            self.failure, self._unsaved, self._retry_size = failure, bytearray(data), len(data) * 5 // 4
            with suppress(OSError):
                self._output.file.seek(self._saved_bytes)
            return
        self._saved_bytes += len(data)
        if self.failure:
            self.failure, self._unsaved = None, bytearray()

    def close(self) -> None:
        if self._unsaved and not self._output.file.closed:
            self._save(bytes(self._unsaved))
        self._output.close()


_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"(:?)')  # a field's name is followed by a colon


class MaskingEncoder:
    """Seats mask their own replies, and simulated agents only repeat what was typed. So until a key has been typed,
    only people's words are searched. A recording is left alone: it is masked call by call, and refers to offsets.
    """

    def __init__(self, header: Header) -> None:
        self._secrets, self._agents = Secrets(), set(() if header.source else header.room.ids)
        self._is_a_recording, self._has_keys = header.has_requests, False
        self.header = encode_header(header) if self._is_a_recording else self._masked(encode_header(header))

    def events(self, events: Sequence[Event]) -> bytes:
        if not (self._is_a_recording or self._has_keys):
            self._masked(encode_events([event for event in events if self._may_be_typed(event)]))
        if not self._has_keys:
            return encode_events(events)
        return self._masked(encode_events([self._with_mentions_moved(event) for event in events]))

    def _may_be_typed(self, event: Event) -> bool:
        return event.author not in self._agents if type(event) is Message else type(event) is SpecChanged

    def _masked(self, data: bytes) -> bytes:
        if not self._secrets.spans(data.decode()):
            return data
        for found in _JSON_STRING.finditer(data):  # a key may be recognised only after an earlier mention of it
            self._masked_string(found)
        return _JSON_STRING.sub(self._masked_string, data)

    def _masked_string(self, found: re.Match[bytes]) -> bytes:
        if found[1] or not (spans := self._secrets.spans(text := msgspec.json.decode(found[0]))):
            return found[0]
        self._has_keys = True
        self._secrets.learn(text[start:end] for start, end in spans if end - start >= 8)
        return escaped_json(msgspec.json.encode(self._secrets.hidden(text)))

    def _with_mentions_moved(self, event: Event) -> Event:
        if type(event) is not Message or not event.spans:
            return event
        keys, moved = self._secrets.spans(event.text), []
        for mention in event.spans:
            if not any(start < mention.end and mention.start < end for start, end in keys):
                shift = sum(len(MASK) - (end - start) for start, end in keys if end <= mention.start)
                moved.append(replace(mention, start=mention.start + shift, end=mention.end + shift))
        return replace(event, spans=tuple(moved))
