"""What a recording leaves out: keys, and the bytes of images and other files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from jamroom.engine.llm.content import media_note
from jamroom.engine.llm.request import Request
from jamroom.engine.text.wording import well_formed
from jamroom.rooms.recording.upstream import is_secret
from jamroom.rooms.seats.secrets import SHORTEST_SURE, Secrets

MOST_KEYS = 200  # the latest; some programs sign each call afresh

_KEY_FIELD = re.compile(r'"(?:[\w-]*api[_-]?key|authorization(?:_token)?)":"(?:Bearer )?([^"]+)"', re.IGNORECASE)
_KEY_ARGUMENT = re.compile(r"(?:api[_-]?key|token|secret|password)[=\0]([^\0&\s]+)", re.IGNORECASE)
_DATA_URL = re.compile(r"data:([\w.+/-]+)(?:;[\w=-]+)*;base64,([\w+/=-]+)")
_MAY_HOLD_MEDIA = ("base64", '"data":"', "image_generation_call")


class Scrubber:
    def __init__(self, keys: Iterable[str], command: Sequence[str]) -> None:
        self._lasting = [*keys, *_KEY_ARGUMENT.findall("\0".join(command))]
        self._met: list[str] = []
        self._secrets = Secrets(self._lasting)

    def learn(self, headers: Mapping[str, str], query: Mapping[str, str]) -> None:
        named = [value for name, value in (*headers.items(), *query.items()) if is_secret(name)]
        cookies = [pair.partition("=")[2] for pair in headers.get("Cookie", "").split(";")]
        self._add([value.rpartition(" ")[2] for value in named] + [c for c in cookies if len(c) >= SHORTEST_SURE])

    def _add(self, keys: Iterable[str]) -> None:
        if new := [key for key in keys if key not in self._met]:
            self._met = [*self._met, *new][-MOST_KEYS:]
            self._secrets = Secrets([*self._lasting, *self._met])

    def text(self, text: str) -> str:
        return self._secrets.hidden(well_formed(text))

    def request(self, request: Request) -> Request:
        self._add(_KEY_FIELD.findall(msgspec.json.encode([request.settings, request.tools]).decode()))
        body, earlier, added = self.value([request.body, request.earlier, request.added])
        return Request(request.kind, body, earlier, added)

    def value(self, value: Any) -> Any:
        text = msgspec.json.encode(value).decode()
        has_media = any(clue in text for clue in _MAY_HOLD_MEDIA)
        return self._cleaned(value) if has_media or self._secrets.hidden(text) != text else value

    def _cleaned(self, value: Any) -> Any:
        if type(value) is str:
            return self._secrets.hidden(_DATA_URL.sub(lambda found: _note(*found.groups()), value))
        if type(value) is list:
            return [self._cleaned(each) for each in value]
        if type(value) is dict:
            return {self._cleaned(key): self._cleaned(each) for key, each in (value | _notes_for(value)).items()}
        return value


def _notes_for(fields: dict[str, Any]) -> dict[str, str]:
    """For the parts that hold a file's bytes in a field of their own."""
    if fields.get("type") == "base64":
        key, media_type = "data", fields.get("media_type")
    elif fields.get("type") == "image_generation_call":
        key, media_type = "result", "image"
    elif "format" in fields or "transcript" in fields:
        key, media_type = "data", "audio"
    else:
        return {}
    return {key: _note(str(media_type), fields[key])} if type(fields.get(key)) is str else {}


def _note(media_type: str, base64: str) -> str:
    return media_note(media_type, len(base64.rstrip("=")) * 3 // 4)
