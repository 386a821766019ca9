"""Sending a request to its model's server. The address and the key never come from a transcript."""

import asyncio
import os
import threading
from concurrent.futures import CancelledError, Future

import msgspec

from jamroom.engine.core.errors import BadInput
from jamroom.engine.llm.api import error_in
from jamroom.engine.llm.content import Fields
from jamroom.engine.llm.providers import ENDPOINTS
from jamroom.engine.llm.request import Request
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import excerpt, named
from jamroom.rooms.io.bodies import BodyReader
from jamroom.rooms.io.files import cause_of
from jamroom.rooms.io.secrets import Secrets
from jamroom.rooms.recording.upstream import Upstream
from jamroom.rooms.seats.background import MODELS
from jamroom.rooms.why.experiment import OutOfCalls, TrialFailed

TIMEOUT_SECONDS = 600
LONGEST_WAIT = 30  # seconds, whatever a server's Retry-After asks for


class RequestRefused(TrialFailed):
    """The server will not take this body, though it may take another."""


def destinations(log: Log, upstream: str | None) -> str:
    """Where a recorded program's calls would go if it ran now."""
    endpoints = (ENDPOINTS[kind] for kind in sorted({call.request.kind for call in log.calls}))
    return named(dict.fromkeys(_address(Upstream(each.provider, each.url_variable, upstream)) for each in endpoints))


def _address(upstream: Upstream) -> str:
    """Without a password or a query, which may hold a key."""
    return f"{upstream.base.origin()}{upstream.base.path.rstrip('/')}"


class Sender:
    def __init__(self, request: Request, upstream: str | None) -> None:
        self._api, endpoint = request.api, ENDPOINTS[request.kind]
        self._upstream = Upstream(endpoint.provider, endpoint.url_variable, upstream)
        base, key = self._upstream.base, os.environ.get(endpoint.key_variable, "").strip()
        if not key and str(base).rstrip("/") == endpoint.provider.default_url:
            raise BadInput(
                f"sending the request again needs a key in ${endpoint.key_variable}, or --upstream URL for a server "
                "of your own. A recording does not say where its calls went."
            )
        self._headers = {"Content-Type": "application/json", **endpoint.headers}
        if key:
            self._headers[endpoint.key_header] = f"Bearer {key}" if endpoint.key_header == "Authorization" else key
        self._path = endpoint.path
        self._secrets = Secrets([key, *self._upstream.keys])
        self.destination = _address(self._upstream)
        self._sending: set[Future[Fields]] = set()
        self._lock, self._is_closed = threading.Lock(), False

    def send(self, body: Fields) -> Fields:
        """Blocks until the response is whole. Several threads may call it at once."""
        with self._lock:
            if self._is_closed:
                raise OutOfCalls
            answer = MODELS.run(asyncio.wait_for(self._post(body), TIMEOUT_SECONDS))
            self._sending.add(answer)
        answer.add_done_callback(self._sending.discard)
        try:
            return answer.result()
        except CancelledError:
            raise OutOfCalls from None
        except TrialFailed:
            raise
        except Exception as error:  # a SOCKS proxy's errors have no base class in common with aiohttp's
            cause = cause_of(error) if isinstance(error, OSError) and error.errno else type(error).__name__
            raise TrialFailed(f"no answer from {self.destination}: {self._secrets.hidden(cause)}") from None

    async def _post(self, body: Fields) -> Fields:
        path, body = self._api.to_wire(self._path, body)
        url, data = self._upstream.url(path, "", "Authorization" in self._headers), msgspec.json.encode(body)
        async with self._upstream.session.post(url, data=data, headers=self._headers, allow_redirects=False) as got:
            reader = BodyReader(got.headers.get("Content-Encoding", ""))
            while not reader.unread and (chunk := await got.content.readany()):
                reader.feed(chunk)
        response = reader.value()
        reported = excerpt(self._secrets.hidden(error_in(response)), 300) if response else ""
        if got.status < 300 and type(response) is dict and not reported and self._api.reply(response).items:
            return response
        why = f"HTTP {got.status}: {reported or 'the answer holds no reply'}"
        if got.status in (400, 413, 422):
            raise RequestRefused(why, permanent=True)
        wait = got.headers.get("Retry-After", "")
        is_retryable = got.status < 300 or got.status in (408, 409, 429) or got.status >= 500
        raise TrialFailed(why, not is_retryable, min(LONGEST_WAIT, float(wait)) if wait.isdecimal() else 0)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for answer in list(self._sending):
            answer.cancel()
        MODELS.run(self._upstream.close()).result()
