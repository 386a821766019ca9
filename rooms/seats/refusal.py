"""An error from a model's server: what it says, and what could get past it."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

import msgspec

from jamroom.rooms.seats.seat import Failure

_CONTEXT_FULL = re.compile(
    r"exceed_context_size|context.(?:length|size|window|limit)|maximum (?:context|(?:model |sequence )?length)"
    r"|(?:prompt|input|messages?|request) (?:is |are )?too (?:long|large)|too many (?:input )?tokens"
    r"|input token count[ (),\d]*exceeds",
    re.IGNORECASE,
)
_ABOUT_LENGTH = re.compile(r"context|tokens\b|length|too long", re.IGNORECASE)
_RETRY_DELAY = re.compile(r"retryDelay\W{1,12}(\d{1,9}(?:\.\d+)?)s")  # Gemini's, in the body


class Refusal(Failure):
    """It came as a status, or in the middle of a stream."""

    def __init__(self, status: int | None, body: object, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(f"the server {f'answered {status}' if status else 'reported an error'}: {_words(body)}")
        if status == 404 and _words(body) == "Resource not found":  # Azure's words, under any name of its host
            self.args = (f"{self}. For Azure, base_url must end in /openai/v1",)
        self.status, self.body, self._headers = status, _without_echo(body), headers or {}

    @property
    def context_full(self) -> bool:
        if self.status in (401, 403, 429, 502, 503, 504):
            return False
        detail = self.body.get("detail") if isinstance(self.body, dict) else None
        bare = isinstance(detail, str) and _ABOUT_LENGTH.search(detail)
        return bool(self.status == 413 or bare or _CONTEXT_FULL.search(str(self.body)))

    def rejects(self, parameter: str) -> bool:
        return self.status in (400, 422) and parameter in str(self.body)

    @property
    def is_retryable(self) -> bool:
        """Whether the same request is worth sending again."""
        if told := self._headers.get("x-should-retry"):
            return told == "true"
        passing = self.status is not None and (self.status in (408, 409, 429) or self.status >= 500)
        return passing and not self.context_full and "insufficient_quota" not in str(self.body)

    @property
    def wait(self) -> float | None:
        """The seconds that the server asked for."""
        with suppress(KeyError, ValueError):
            return max(0.0, float(self._headers["retry-after-ms"]) / 1000)
        with suppress(KeyError, ValueError):
            return max(0.0, float(self._headers["retry-after"]))
        with suppress(KeyError, ValueError, OverflowError):
            return max(0.0, parsedate_to_datetime(self._headers["retry-after"]).timestamp() - time.time())
        return float(found[1]) if (found := _RETRY_DELAY.search(str(self.body))) else None


class Unreachable(Refusal):
    def __init__(self, cause: str) -> None:
        super().__init__(503, "")  # which may pass, and says nothing of the request
        self.args = (cause,)


def _without_echo(body: object, depth: int = 8) -> object:
    """A validation error may quote the request, and the words of the chat must not be taken for the server's."""
    if depth and isinstance(body, dict):
        return {key: _without_echo(value, depth - 1) for key, value in body.items() if key not in ("input", "body")}
    return [_without_echo(item, depth - 1) for item in body] if depth and isinstance(body, list) else body


def parsed(body: bytes | str) -> object:
    text = body if isinstance(body, str) else body.decode(errors="replace")
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return text.strip()


def _words(body: object, depth: int = 8) -> str:
    if depth and isinstance(body, list) and body:
        return _words(body[0], depth - 1)
    if depth and isinstance(body, dict):
        # OpenRouter says only "Provider returned error", and keeps the provider's own words here.
        if isinstance(about := body.get("metadata"), dict) and (raw := about.get("raw")):
            return _words(parsed(raw) if isinstance(raw, str) else raw, depth - 1)
        inner = (body[key] for key in ("error", "message", "detail") if body.get(key))
        return next((_words(each, depth - 1) for each in inner), str(body))
    return str(body or "no reason given")
