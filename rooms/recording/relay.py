"""Passing a request to the server and its answer back, or answering in the server's place."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable, Mapping
from typing import TYPE_CHECKING

import msgspec
from multidict import CIMultiDict
from yarl import URL

from jamroom.engine.llm.api import Api, StreamEvent, error_in
from jamroom.engine.llm.content import Fields, fields_of
from jamroom.engine.llm.stream import STREAM_CUT
from jamroom.engine.provenance.transcriber import CallOutcome
from jamroom.engine.text.wording import excerpt
from jamroom.rooms.io.bodies import ENCODINGS, BodyReader
from jamroom.rooms.recording.server import HttpCall
from jamroom.rooms.recording.upstream import Upstream

if TYPE_CHECKING:
    from aiohttp import ClientResponse

EVENT_STREAM = "text/event-stream"
UPLOAD_URL = "X-Goog-Upload-URL"  # Google's client sends a file to this path, but on the host of its base URL
_UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket"}
_HUNG_UP = "the program hung up before the answer was whole"
_NOT_PASSED_ON = (
    "connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "trailer", "transfer-encoding",
    "upgrade", "host", "expect",
)  # fmt: skip

Refuse = Callable[[str], Exception]  # given a request's method and path, it makes the error


def _passed_on(headers: Mapping[str, str]) -> CIMultiDict[str]:
    return CIMultiDict(
        (name, value)
        for name, value in headers.items()
        if name.lower() not in _NOT_PASSED_ON and not name.lower().startswith("x-jamroom-")
    )


class Relay:
    """One request's trip to the server. `path` is what follows the base URL. With `refuse`, nothing is sent."""

    def __init__(self, request: HttpCall, upstream: Upstream, path: str, refuse: Refuse | None) -> None:
        self.request, self.path, self._upstream, self._refuse = request, path, upstream, refuse
        self._headers = _passed_on(request.headers)
        self._api: Api | None = None
        self._done: Callable[[CallOutcome], None] | None = None
        self._reader: BodyReader | None = None
        self._status, self._started = 0, 0.0

    def _url(self) -> URL:
        """Nothing reaches the server without asking for this."""
        if self._refuse:
            raise self._refuse(f"{self.request.method} {self.path}")
        return self._upstream.url(self.path, self.request.url.raw_query_string, "Authorization" in self._headers)

    def read_answer(self, api: Api | None, done: Callable[[CallOutcome], None]) -> None:
        """Have `done` called once with the outcome, before the client can know that the answer is whole."""
        self._api, self._done = api, done
        if accepted := self._headers.get("Accept-Encoding"):
            readable = [each for each in accepted.split(",") if each.partition(";")[0].strip() in ENCODINGS]
            self._headers["Accept-Encoding"] = ",".join(readable).strip() or "identity"

    async def send_instead(self, path: str, body: Fields) -> None:
        self.path = path
        for name in ("Content-Length", "Content-Encoding"):
            self._headers.popall(name, None)
        await self.send(msgspec.json.encode(body))

    async def send(self, body: bytes | AsyncIterator[bytes] | None) -> None:
        """If the server fails, the answer is left unfinished, so the program fails as it would without the proxy."""
        request, url, self._started = self.request, self._url(), time.monotonic()
        try:
            session = self._upstream.session
            self._started = time.monotonic()  # making the first session is slow, and is no part of the call
            async with session.request(
                request.method, url, headers=self._headers, data=body, allow_redirects=False
            ) as answer:
                await (self._join(answer) if answer.status == 101 else self._pass_back(answer))
        except asyncio.CancelledError:
            self._finish(_HUNG_UP)
            raise
        except Exception as error:  # a SOCKS proxy's errors have no base class in common with aiohttp's
            if request.is_abandoned:
                self._finish(_HUNG_UP)
            elif self._status:
                self._finish("the server broke off its answer")
            else:
                self._finish(f"no answer from {self._upstream.base.origin()}: {_cause(error)}")

    async def _pass_back(self, answer: "ClientResponse") -> None:
        self._status, form = answer.status, self._api and self._api.stream_form(self.path, self.request.url.query, {})
        is_stream = answer.content_type == EVENT_STREAM or (form == "array" and answer.status < 300)
        reader = self._reader = BodyReader(answer.headers.get("Content-Encoding", ""), self._api if is_stream else None)
        headers = _passed_on(answer.headers)
        if upload := headers.get(UPLOAD_URL):
            headers[UPLOAD_URL] = self._through_proxy(URL(upload, encoded=True))
        if answer.content.at_eof():
            self._finish()
        self.request.start(answer.status, headers.items(), answer.reason or "")
        async for chunk in answer.content.iter_any():
            if self._done:
                reader.feed(chunk)
                if (reader.stream and reader.stream.has_ended) or answer.content.at_eof():
                    self._finish()
            await self.request.write(chunk)
        self._finish()
        self.request.end()

    def _through_proxy(self, url: URL) -> str:
        own = self.request.url.raw_path.removesuffix(self.path)
        rest = url.raw_path_qs.removeprefix(self._upstream.base.raw_path.rstrip("/"))
        return f"http://{self.request.headers['Host']}{own}{rest}"

    def _finish(self, error: str = "") -> None:
        done, self._done, reader = self._done, None, self._reader
        if done is None:
            return
        response = reader.value() if reader else None
        reported = excerpt(error_in(response), 300) if response else ""
        if self._status >= 300:
            error = f"HTTP {self._status}{': ' if reported else ''}{reported}"
        elif reader and type(response) is not dict:
            error = error or f"the answer passed unread: {reader.unread or 'it is not a JSON object'}"
        elif reader and reader.stream and not reader.stream.is_complete:
            error = error or reported or STREAM_CUT
        done(CallOutcome(response, self._status, error or reported, round((time.monotonic() - self._started) * 1000)))

    async def tunnel(self) -> None:
        """Open a WebSocket, and pass its bytes both ways until either side closes."""
        self._headers.update(_UPGRADE)
        await self.send(None)

    async def _join(self, answer: "ClientResponse") -> None:
        server = answer.connection
        assert server and server.transport and server.protocol is not None
        headers = [*_passed_on(answer.headers).items(), *_UPGRADE.items()]
        pipe = _Pipe(await self.request.switch_protocols(headers, server.transport))
        server.protocol.set_parser(pipe, None)
        await pipe.closed.wait()


class _Pipe:
    """Takes the place of aiohttp's parser, and passes on the bytes as they come."""

    def __init__(self, target: asyncio.WriteTransport) -> None:
        self._target, self.closed = target, asyncio.Event()

    def feed_data(self, data: bytes) -> tuple[bool, bytes]:
        self._target.write(data)
        return False, b""

    def feed_eof(self) -> None:
        self.closed.set()


async def answer_with(outcome: CallOutcome, api: Api, body: Fields, request: HttpCall) -> None:
    """Answer as the server would have. A recorded failure fails again."""
    status, saved = outcome.status, outcome.response
    broken = status < 300 and bool(outcome.error) and not (type(saved) is dict and error_in(saved))
    if 0 < status < 300 and (form := api.stream_form(request.url.path, request.url.query, body)):
        events = [event for event in api.streamed(fields_of(saved), body) if not (broken and api.finishes(event))]
        request.start(status, [("Content-Type", EVENT_STREAM if form == "events" else "application/json")])
        for data in map(_event_bytes, events) if form == "events" else [msgspec.json.encode(events)]:
            await request.write(data)
        if not broken or outcome.error == STREAM_CUT:
            request.end()
    elif not broken:
        headers = [("Retry-After-Ms", "1")] if status >= 400 else []
        if type(saved) is str:
            request.answer(status, saved.encode(), "text/plain; charset=utf-8", headers)
        else:
            request.answer(status, msgspec.json.encode(saved), headers=headers)


def _event_bytes(event: StreamEvent) -> bytes:
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return b"%sdata: %s\n\n" % (name.encode(), msgspec.json.encode(event))


def _cause(error: Exception) -> str:
    """It leaves out the URL that some of these errors quote, which may hold a key."""
    if isinstance(error, OSError) and error.errno and error.errno > 1:
        return os.strerror(error.errno).lower()
    return getattr(error, "strerror", None) or getattr(error, "message", None) or type(error).__name__
