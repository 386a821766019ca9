"""Requests that are not calls of a model, but that a program needs answered if it is to run again with no server."""

import re
from hashlib import sha256
from typing import Any

import msgspec

from jamroom.engine.core.events import OtherRequest
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.transcriber import CallOutcome
from jamroom.rooms.recording.masking import MaskingHook

MOST_BYTES_OF_ONE, MOST_BYTES = 8 * 1024 * 1024, 64 * 1024 * 1024

# These change nothing on the server, and their replies hold figures and no text that would need masking.
_REPLAYABLE = re.compile(
    r"POST .*(?:/embeddings|/moderations|/count_tokens|/input_tokens|:(?:embedContent|batchEmbedContents|countTokens))"
    r"|GET .*/models(?:/[^/]+)?"
)


def is_replayable(request: str) -> bool:
    """`request` is a method and a path."""
    return bool(_REPLAYABLE.fullmatch(request))


class OtherRequests:
    """The replies, by a digest of each request. It starts with those of `recorded`."""

    def __init__(self, masking: MaskingHook, recorded: Log | None = None) -> None:
        events = recorded.between(recorded.ticks, recorded.ticks) if recorded else ()
        self._kept = {event.digest: event for event in events if type(event) is OtherRequest}
        self._masking, self._bytes = masking, 0

    def _digest(self, request: str, body: Any) -> str:
        text = self._masking.text(f"{request} {msgspec.json.encode(body, order='sorted').decode()}")
        return sha256(text.encode()).hexdigest()[:32]

    def reply_to(self, request: str, body: Any) -> str | None:
        kept = self._kept.get(self._digest(request, body))
        return kept.response if kept else None

    def keep(self, request: str, body: Any, outcome: CallOutcome) -> None:
        if outcome.status != 200 or outcome.error:
            return
        response, digest = msgspec.json.encode(outcome.response), self._digest(request, body)
        if digest not in self._kept and len(response) <= min(MOST_BYTES_OF_ONE, MOST_BYTES - self._bytes):
            self._kept[digest] = OtherRequest(0, self._masking.text(request), digest, response.decode())
            self._bytes += len(response)

    def events(self, tick: int) -> list[OtherRequest]:
        return [msgspec.structs.replace(event, tick=tick) for event in self._kept.values()]
