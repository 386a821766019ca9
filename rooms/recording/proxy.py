"""The server that a recorded program takes for its model's. It makes a flow of each call, and passes on the rest."""

import socket
import time
from collections.abc import AsyncIterator, Callable, Sequence
from secrets import compare_digest, token_hex
from typing import Any, NamedTuple

import msgspec

from jamroom.engine.llm.api import Api
from jamroom.engine.llm.content import fields_of, name_of
from jamroom.engine.llm.parsing import RequestParser
from jamroom.engine.llm.request import APIS
from jamroom.engine.provenance.transcriber import CallOutcome
from jamroom.rooms.io.bodies import MOST_BYTES, BodyReader
from jamroom.rooms.io.jsontext import parse_json
from jamroom.rooms.recording.flow import CallRefused, Flow, Pipeline
from jamroom.rooms.recording.masking import MaskingHook
from jamroom.rooms.recording.other_requests import OtherRequests, is_replayable
from jamroom.rooms.recording.relay import Refuse, Relay, answer_with
from jamroom.rooms.recording.server import HttpCall, HttpServer
from jamroom.rooms.recording.upstream import LOOPBACK, Upstream

AGENT_HEADER, SESSION_HEADER = "X-Jamroom-Agent", "X-Jamroom-Session"


class Address(NamedTuple):
    port: int  # 0 is any that is free
    secret: str

    @classmethod
    def unused(cls) -> "Address":
        with socket.create_server((LOOPBACK, 0)) as probe:
            return cls(probe.getsockname()[1], token_hex(16))

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/{self.secret}"


class Proxy:
    """With `refuse`, nothing is sent on."""

    def __init__(
        self, pipeline: Pipeline, masking: MaskingHook, upstreams: Sequence[Upstream], address: Address | None = None,
        others: OtherRequests | None = None, refuse: Refuse | None = None,
    ) -> None:  # fmt: skip
        self.others, self._refuse = others or OtherRequests(masking), refuse
        self.other_request = ""  # the latest that was not a call to a model
        self._pipeline, self._masking = pipeline, masking
        self._upstreams = {each.variable.lower(): each for each in upstreams}
        self._port, self._secret = address or Address(0, token_hex(16))
        self._server = HttpServer(self._serve)
        self._parsers = {name: RequestParser([api.history], parse_json) for name, api in APIS.items()}
        self._queued: dict[str, tuple[Flow, float]] = {}  # calls whose reply is fetched later, and when each began
        self._answered: dict[str, CallOutcome] = {}  # replies that the server never gave, and so cannot be fetched

    async def start(self) -> str:
        """Returns the URL under which each upstream has its path."""
        return Address(await self._server.start(LOOPBACK, self._port), self._secret).url

    async def close(self) -> None:
        await self._server.close()
        for upstream in self._upstreams.values():
            await upstream.close()

    async def _serve(self, request: HttpCall) -> None:
        is_local = request.headers.get("Host", "").rpartition(":")[0] in (LOOPBACK, "localhost")
        if "Origin" in request.headers or "Sec-Fetch-Site" in request.headers or not is_local:
            return _reject(request, 403, "jamroom takes no requests from web pages.")
        secret, name, *rest = [*request.url.raw_path.split("/")[1:], "", ""]
        if not compare_digest(secret.encode(errors="replace"), self._secret.encode()) or name not in self._upstreams:
            return _reject(request, 404, "this is not the URL that jamroom gave out.")
        upstream = self._upstreams[name]
        path = "".join(f"/{part}" for part in rest[:-2]).removeprefix(upstream.provider.base_path)
        self._masking.learn_from(request.headers, request.url.query)
        try:
            return await self._route(Relay(request, upstream, path, self._refuse))
        except CallRefused as refused:
            return _reject(request, 400, f"jamroom: {refused}")

    async def _route(self, relay: Relay) -> None:
        request, path = relay.request, relay.path
        if request.method == "POST" and (api := next((each for each in APIS.values() if each.serves(path)), None)):
            return await self._call(relay, api)
        self.other_request = self._masking.text(f"{request.method} {path}")
        if request.headers.get("Upgrade", "").lower() == "websocket":
            self._pipeline.on_unread(f"it is a WebSocket, at {path}")
            return await relay.tunnel()
        if is_replayable(f"{request.method} {path}"):
            return await self._other(relay, f"{request.method} {path}")
        for api in APIS.values():
            if request.method == "POST" and api.stores_entries(path):
                return await self._store(relay, api)
            if (id := api.fetched_id(path)) in self._answered:
                return await answer_with(self._answered[id], api, {}, request)
            if id in self._queued:
                return await self._fetch(relay, api, id)
        return await _pass_unread(relay, b"")

    async def _call(self, relay: Relay, api: Api) -> None:
        request, pipeline = relay.request, self._pipeline
        raw, body, unread = await _read(request, self._parsers[api.name].parse)
        if unread:
            pipeline.on_unread(unread)
        else:
            body = api.from_wire(relay.path, body)
        agent, session = (request.headers.get(name, "") for name in (AGENT_HEADER, SESSION_HEADER))
        flow = None if unread else await pipeline.begin(api.name, body, agent, session)
        if flow is None:
            return await _pass_unread(relay, raw)
        if outcome := flow.outcome:
            pipeline.end(flow, outcome)
            if id := name_of(fields_of(outcome.response).get("id")):
                self._answered[id] = outcome
            return await answer_with(outcome, api, body, request)
        relay.read_answer(api, lambda outcome: self._end_or_queue(flow, outcome))
        sent = pipeline.history.for_server(api.name, flow.request.body)
        return await (relay.send(raw) if sent is flow.original else relay.send_instead(*api.to_wire(relay.path, sent)))

    def _end_or_queue(self, flow: Flow, outcome: CallOutcome) -> None:
        response = fields_of(outcome.response)
        if not outcome.error and flow.request.api.is_queued(response) and (id := name_of(response.get("id"))):
            self._queued[id] = flow, time.monotonic() - outcome.millis / 1000
        else:
            self._pipeline.end(flow, outcome)

    async def _fetch(self, relay: Relay, api: Api, id: str) -> None:
        """A queued call ends when the program fetches its finished reply."""

        def fetched(outcome: CallOutcome) -> None:
            response = fields_of(outcome.response)
            if id in self._queued and name_of(response.get("id")) == id and not api.is_queued(response):
                flow, began = self._queued.pop(id)
                self._pipeline.end(flow, outcome._replace(millis=round((time.monotonic() - began) * 1000)))

        relay.read_answer(api, fetched)
        return await _pass_unread(relay, b"")

    async def _other(self, relay: Relay, name: str) -> None:
        raw, body, unread = await _read(relay.request)
        if not (raw and unread):
            if (reply := self.others.reply_to(name, body)) is not None and self._refuse:
                return relay.request.answer(200, reply.encode())
            relay.read_answer(None, lambda outcome: self.others.keep(name, body, outcome))
        return await _pass_unread(relay, raw)

    async def _store(self, relay: Relay, api: Api) -> None:
        """Messages that the program puts in a conversation on the server are part of its later calls."""
        raw, body, _ = await _read(relay.request)

        def stored(outcome: CallOutcome) -> None:
            if not outcome.error:
                self._pipeline.history.store(api, relay.path, fields_of(body), fields_of(outcome.response))

        relay.read_answer(api, stored)
        return await _pass_unread(relay, raw)


async def _read(request: HttpCall, parse: Callable[[bytes], Any] = parse_json) -> tuple[bytes, Any, str]:
    """The bytes that were read, their JSON object, and the reason if there is none."""
    chunks, size, reader = [], 0, BodyReader(request.headers.get("Content-Encoding", ""))
    while not reader.unread and size <= MOST_BYTES and (chunk := await request.read()):
        chunks.append(chunk)
        size += len(chunk)
        reader.feed(chunk)
    body = reader.value(parse)
    return b"".join(chunks), body, "" if type(body) is dict else reader.unread or "it is not a JSON object"


async def _pass_unread(relay: Relay, already_read: bytes) -> None:
    async def body() -> AsyncIterator[bytes]:
        yield already_read
        while chunk := await relay.request.read():
            yield chunk

    await relay.send(body() if relay.request.has_body else None)


def _reject(request: HttpCall, status: int, message: str) -> None:
    request.answer(status, msgspec.json.encode({"type": "error", "error": {"type": "jamroom", "message": message}}))
