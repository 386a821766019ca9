"""One request on its way upstream, and its answer on the way back."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable, Mapping

import msgspec
from aiohttp import ClientError, ClientResponse, ClientSession, web
from multidict import CIMultiDict

from jamroom.engine.llm.api import Api, error_in
from jamroom.engine.llm.content import fields_of
from jamroom.engine.llm.request import Request
from jamroom.engine.provenance.transcriber import CallOutcome
from jamroom.engine.text.wording import excerpt
from jamroom.rooms.recording.bodies import ENCODINGS, EVENT_STREAM, Body, Stream, event_bytes
from jamroom.rooms.recording.upstream import Upstream

AGENT_HEADER = "X-Jamroom-Agent"
_HUNG_UP = "the program hung up before the answer was whole"
_FOR_ONE_HOP = {
    "connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "trailer", "transfer-encoding",
    "upgrade", "host", "expect", AGENT_HEADER.lower(),
}  # fmt: skip


def passed_on(headers: Mapping[str, str]) -> CIMultiDict[str]:
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in _FOR_ONE_HOP)


class Relay:
    """`done` is called once, before the client can know that the answer is whole."""

    def __init__(self, request: web.BaseRequest, api: Api | None, done: Callable[[CallOutcome], None]) -> None:
        self._request, self._api = request, api
        self._done: Callable[[CallOutcome], None] | None = done
        self._started = time.monotonic()
        self._status = 0
        self._copy: Body | None = None
        self.headers = passed_on(request.headers)
        if api and (accepted := self.headers.get("Accept-Encoding")):
            readable = [each for each in accepted.split(",") if each.partition(";")[0].strip() in ENCODINGS]
            self.headers["Accept-Encoding"] = ",".join(readable).strip() or "identity"

    async def run(
        self, session: ClientSession, upstream: Upstream, tail: str, body: bytes | AsyncIterator[bytes] | None
    ) -> web.StreamResponse:
        request, base = self._request, upstream.base
        url = upstream.url(tail, request.rel_url.raw_query_string)
        if base.user and "Authorization" not in self.headers:
            url = url.with_user(base.user).with_password(base.password)
        try:
            async with session.request(
                request.method, url, headers=self.headers, data=body, allow_redirects=False, proxy=upstream.proxy
            ) as answer:
                return await self._pass_back(answer)
        except asyncio.CancelledError:
            self._finish(_HUNG_UP)
            raise
        except (ClientError, OSError) as error:
            if request.transport is None or request.transport.is_closing():
                self._finish(_HUNG_UP)
            elif self._status:
                self._finish("the server broke off its answer")
            else:
                self._finish(f"no answer from {base.origin()}: {_cause(error)}")
            return hang_up(request)

    async def _pass_back(self, answer: ClientResponse) -> web.StreamResponse:
        self._status, encoding = answer.status, answer.headers.get("Content-Encoding", "")
        if self._api:
            self._copy = Stream(encoding, self._api) if answer.content_type == EVENT_STREAM else Body(encoding)
        response = web.StreamResponse(status=answer.status, reason=answer.reason, headers=passed_on(answer.headers))
        if answer.content.at_eof():
            self._finish()
        await response.prepare(self._request)
        async for chunk in answer.content.iter_any():
            if self._copy and self._done:
                self._copy.feed(chunk)
                if self._copy.has_ended or answer.content.at_eof():
                    self._finish()
            await response.write(chunk)
        self._finish()
        await response.write_eof()
        return response

    def _finish(self, error: str = "") -> None:
        done, self._done, copy = self._done, None, self._copy
        if done is None:
            return
        whole = copy.value() if copy and not copy.unread else None
        said = excerpt(error_in(whole), 300) if whole else ""
        if self._status >= 300:
            error = f"HTTP {self._status}{': ' if said else ''}{said}"
        elif copy and (copy.unread or type(whole) is not dict):
            error = error or f"the answer passed unread: {copy.unread or 'it is not a JSON object'}"
        millis = round((time.monotonic() - self._started) * 1000)
        done(CallOutcome(whole, self._status, error or said, millis))


async def answer_with(outcome: CallOutcome, asked: Request, request: web.BaseRequest) -> web.StreamResponse:
    """Answer in the server's place, as it would have. A recorded failure fails again."""
    status, whole = outcome.status, outcome.response
    broken = status < 300 and bool(outcome.error) and not (type(whole) is dict and error_in(whole))
    if status and status < 300 and asked.body.get("stream"):
        response = web.StreamResponse(status=status, headers={"Content-Type": EVENT_STREAM})
        await response.prepare(request)
        for event in asked.api.streamed(fields_of(whole), asked.body):
            if not (broken and asked.api.ends(event)):
                await response.write(event_bytes(event))
        return hang_up(request) if broken else response
    if broken:
        return hang_up(request)
    headers = {"Retry-After-Ms": "1"} if status >= 400 else {}
    if type(whole) is str:
        return web.Response(status=status, text=whole, headers=headers)
    return web.Response(
        status=status, body=msgspec.json.encode(whole), content_type="application/json", headers=headers
    )


def hang_up(request: web.BaseRequest) -> web.StreamResponse:
    """So that the program meets the failure that it would have met without the proxy."""
    if request.transport:
        request.transport.close()
    return web.Response()


def _cause(error: Exception) -> str:
    """Without the URL that some of these errors quote, which may hold a key."""
    if isinstance(error, OSError) and error.errno and error.errno > 1:
        return os.strerror(error.errno).lower()
    return getattr(error, "strerror", None) or getattr(error, "message", None) or type(error).__name__
