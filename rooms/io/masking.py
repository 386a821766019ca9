"""Keeping secrets, and the bytes of images and other files, out of a recording."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import msgspec
from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, media_note
from jamroom.engine.llm.providers import media_field
from jamroom.engine.llm.request import Request
from jamroom.engine.text.wording import well_formed
from jamroom.rooms.io.secrets import MASK, SHORTEST_SURE, Secrets, is_secret

MOST_CACHED_BYTES = 64 * 1024 * 1024
MOST_PLAIN, LONGEST_PLAIN = 10_000, 40  # enough for the keys and roles that every body repeats

_DATA_URL = r"data:([\w.+/-]{1,100})(?:;[\w=-]+)*;base64,([\w+/=-]+)"
_REDACTED = r"\[(?:key|email|phone|card|redacted) \d+]"  # in an exported copy
PLACEHOLDER = re.compile(rf"{re.escape(MASK)}|{_REDACTED}|\[[\w.+/-]{{1,100}}, [\d,]+ bytes]")
_MEDIA_OR_PLACEHOLDER = re.compile(f"({_DATA_URL}|{PLACEHOLDER.pattern})")


class Masker:
    """Each entry of a request is searched once, however many later requests repeat it. So it must not be changed."""

    def __init__(self, keys: Sequence[str] = ()) -> None:
        self._secrets = Secrets(keys)
        self._masked: dict[bytes, tuple[Any, Any]] = {}  # by JSON: the latest such entry, and its masked form
        self._by_id: dict[int, Any] = {}  # the same masked forms, by the ids of those entries
        self._cached_bytes = 0
        self._version = 0  # goes up with each new secret, which makes earlier results stale
        self._seen: set[str] = set()
        self._plain: set[tuple[str, str]] = set()  # short texts with nothing to mask, each with its field's name

    def learn_from(self, headers: Mapping[str, str], query: Mapping[str, str]) -> None:
        """Mask the keys that a request was sent with, should they turn up in a body."""
        keys = [value.rpartition(" ")[2] for name, value in (*headers.items(), *query.items()) if names_a_key(name)]
        cookies = [pair.partition("=")[2] for pair in headers.get("Cookie", "").split(";")]
        self._learn(keys + [cookie for cookie in cookies if len(cookie) >= SHORTEST_SURE])

    def _learn(self, keys: Sequence[str]) -> None:
        if new := [msgspec.json.encode(well_formed(key))[1:-1] for key in self._secrets.learn(keys)]:
            self._version += 1
            self._plain = set()
            self._masked = {entry: masked for entry, masked in self._masked.items() if not any(k in entry for k in new)}
            self._by_id = {id(entry): masked for entry, masked in self._masked.values()}

    def text(self, text: str) -> str:
        return self._without_secrets(well_formed(text), [])

    def command(self, words: Sequence[str]) -> tuple[str, ...]:
        """The words are searched together, since a flag and its value are two."""
        logins = [word for flag, word in pairwise(words) if flag in ("-u", "--user")]
        self._learn([word.partition(":")[2] for word in logins if not word.replace(":", "").isdigit()])
        self.text(joined := "\0".join(words))
        return tuple(self.text(joined).split("\0")) if words else ()

    def masked_request(self, request: Request) -> Request:
        while True:  # a secret may be recognised only after an earlier mention of it
            version = self._version
            body, inherited = self._by_entry(request.body), self._by_entry(request.inherited)
            earlier, added = self._entries(request.earlier), list(map(self.text, request.added))
            withheld, delivered = (tuple(map(self.text, texts)) for texts in (request.withheld, request.delivered))
            if version == self._version:
                return replace(
                    request,
                    body=body,
                    inherited=inherited,
                    earlier=earlier,
                    added=added,
                    withheld=withheld,
                    delivered=delivered,
                )

    def masked_response(self, response: Any) -> tuple[Any, list[tuple[bool, str]]]:
        """Also returns, for each placeholder in it, whether it stands for a secret, and the text."""
        while True:
            version, taken = self._version, list[tuple[bool, str]]()
            masked = self._value(response, taken)
            if version == self._version:
                return masked, taken

    def _by_entry(self, body: Fields) -> Fields:
        masked: Fields = {}
        for key, value in body.items():
            masked |= {key: self._entries(value)} if type(value) is list else self._entry({key: value})
        return masked

    def _entries(self, entries: list[Any]) -> list[Any]:
        return [self._by_id.get(id(entry)) or self._entry(entry) for entry in entries]

    def _entry(self, entry: Any) -> Any:
        key = msgspec.json.encode(entry)
        if key in self._masked:
            earlier, masked = self._masked[key]
            self._by_id.pop(id(earlier), None)
            self._masked[key], self._by_id[id(entry)] = (entry, masked), masked
            return masked
        if self._cached_bytes > MOST_CACHED_BYTES:
            self._masked, self._by_id, self._cached_bytes = {}, {}, 0
        version, masked = self._version, self._value(entry, [])
        if version == self._version:
            self._masked[key], self._by_id[id(entry)] = (entry, masked), masked
            self._cached_bytes += len(key)
        return masked

    def _value(self, value: Any, taken: list[tuple[bool, str]], name: str = "") -> Any:
        """Adds to `taken`, for each placeholder in order: whether it stands for a secret, and the text."""
        if type(value) is list:
            return [self._value(each, taken) for each in value]
        if type(value) is dict:
            media_key, media_type = media_field(value) or (None, "")
            masked = {}
            for key, each in value.items():
                masked_key = self._value(key, taken)
                if key == media_key and type(each) is str and not PLACEHOLDER.fullmatch(each):
                    taken.append((False, each))
                    masked[masked_key] = _note(media_type, each)
                else:
                    masked[masked_key] = self._value(each, taken, key)
            return masked
        if type(value) is not str or (name, value) in self._plain:
            return value
        count, text = len(taken), self._string(value, taken, name)
        if len(taken) == count and len(name) + len(value) <= LONGEST_PLAIN and len(self._plain) < MOST_PLAIN:
            self._plain.add((name, value))
        return text

    def _string(self, value: str, taken: list[tuple[bool, str]], name: str) -> str:
        if (
            name
            and len(value) < 2000
            and is_secret(name, secret := value.removeprefix("Bearer "))
            and " " not in secret
        ):
            return value.removesuffix(secret) + self._take(secret, taken)
        text, *rest = _MEDIA_OR_PLACEHOLDER.split(value)
        pieces = [self._without_secrets(text, taken)]
        for found, media_type, data, text in zip(*[iter(rest)] * 4, strict=True):
            taken.append((False, found))
            pieces += [_note(media_type, data) if data else found, self._without_secrets(text, taken)]
        return "".join(pieces)

    def _without_secrets(self, text: str, taken: list[tuple[bool, str]]) -> str:
        pieces, at = [], 0
        for start, end in self._secrets.spans(text):
            pieces += [text[at:start], self._take(text[start:end], taken)]
            at = end
        return "".join(pieces) + text[at:]

    def _take(self, secret: str, taken: list[tuple[bool, str]]) -> str:
        if secret not in self._seen:
            self._seen.add(secret)
            self._learn([secret] if len(secret) >= 8 else [])
        taken.append((True, secret))
        return MASK


def names_a_key(name: str) -> bool:
    """Whether a header or a query parameter of this name may hold a key."""
    return bool(re.search("(?i)(?<!idempotency-)(?<!websocket-)key|token|secret|auth|sig|password|^code$", name))


def _note(media_type: str, base64: str) -> str:
    return media_note(re.sub(r"[^\w.+/-]", "-", media_type)[:100] or "file", len(base64.rstrip("=")) * 3 // 4)
