"""The server that a recorded program takes for its model's."""

from collections.abc import AsyncIterator
from secrets import compare_digest, token_hex

import msgspec
from aiohttp import ClientSession, ClientTimeout, DummyCookieJar, TCPConnector, web

from jamroom.engine.llm.api import Api
from jamroom.engine.llm.request import APIS
from jamroom.rooms.recording.bodies import MOST_BYTES, Body
from jamroom.rooms.recording.recorder import Recorder
from jamroom.rooms.recording.relay import AGENT_HEADER, Relay, answer_with
from jamroom.rooms.recording.rerun import ReplayDiverged
from jamroom.rooms.recording.upstream import LOOPBACK, Upstream

LONGEST_HEADER = 64 * 1024
IDLE_SECONDS = 4  # less than servers keep a connection open, so that none is used just as it closes


class Proxy:
    def __init__(self, recorder: Recorder, upstreams: dict[str, Upstream]) -> None:
        self._recorder, self._upstreams = recorder, upstreams
        self._secret = token_hex(16)

    async def start(self) -> str:
        """Gives the URL under which each family of API has its path."""
        self._session = ClientSession(
            connector=TCPConnector(limit=0, keepalive_timeout=IDLE_SECONDS), timeout=ClientTimeout(),
            cookie_jar=DummyCookieJar(), auto_decompress=False, max_field_size=LONGEST_HEADER,
            skip_auto_headers=("Accept", "Accept-Encoding", "User-Agent", "Content-Type"),
        )  # fmt: skip
        server = web.Server(
            self._serve,
            handler_cancellation=True,
            auto_decompress=False,
            access_log=None,
            max_field_size=LONGEST_HEADER,
        )
        self._runner = web.ServerRunner(server, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, LOOPBACK, 0, backlog=1024).start()
        return f"http://{LOOPBACK}:{self._runner.addresses[0][1]}/{self._secret}"

    async def close(self) -> None:
        await self._runner.cleanup()
        await self._session.close()

    async def _serve(self, request: web.BaseRequest) -> web.StreamResponse:
        is_local = request.host.rpartition(":")[0] in (LOOPBACK, "localhost")
        if "Origin" in request.headers or "Sec-Fetch-Site" in request.headers or not is_local:
            return _refusal(403, "jamroom takes no requests from web pages.")
        secret, family, *rest = [*request.rel_url.raw_path.split("/")[1:], "", ""]
        if not compare_digest(secret.encode(errors="replace"), self._secret.encode()) or family not in self._upstreams:
            return _refusal(404, "this is not the URL that jamroom gave out.")
        upstream, tail = self._upstreams[family], "".join(f"/{part}" for part in rest[:-2])
        self._recorder.scrubber.learn(request.headers, request.query)
        if (api := _api_at(request.method, tail)) is None:
            self._recorder.other_path = self._recorder.scrubber.text(f"{request.method} {tail}")
            return await self._pass_unread(request, upstream, tail, b"")
        try:
            return await self._record(request, api, upstream, tail)
        except ReplayDiverged as parted:
            return _refusal(400, f"jamroom: {parted}")

    async def _record(self, request: web.BaseRequest, api: Api, upstream: Upstream, tail: str) -> web.StreamResponse:
        recorder, raw, copy = self._recorder, bytearray(), Body(request.headers.get("Content-Encoding", ""))
        while not copy.unread and len(raw) <= MOST_BYTES and (chunk := await request.content.readany()):
            raw += chunk
            copy.feed(chunk)
        body = None if copy.unread else copy.value()
        if type(body) is not dict:
            recorder.pass_unread(copy.unread or "it is not a JSON object")
        elif admitted := await recorder.admit(api.name, body, request.headers.get(AGENT_HEADER, "")):
            pending, outcome = admitted
            if outcome:
                recorder.end(pending, outcome, is_ours=True)
                return await answer_with(outcome, pending.call.request, request)
            relay = Relay(request, api, lambda outcome: recorder.end(pending, outcome))
            sent = recorder.for_server(pending)
            if sent is pending.asked:
                return await relay.run(self._session, upstream, tail, bytes(raw))
            for name in ("Content-Length", "Content-Encoding"):
                relay.headers.popall(name, None)
            return await relay.run(self._session, upstream, tail, msgspec.json.encode(sent))
        return await self._pass_unread(request, upstream, tail, bytes(raw))

    async def _pass_unread(
        self, request: web.BaseRequest, upstream: Upstream, tail: str, start: bytes
    ) -> web.StreamResponse:
        async def body() -> AsyncIterator[bytes]:
            yield start
            async for chunk in request.content.iter_any():
                yield chunk

        relay = Relay(request, None, lambda outcome: None)
        return await relay.run(self._session, upstream, tail, body() if request.body_exists else None)


def _api_at(method: str, path: str) -> Api | None:
    if method != "POST" or "/threads/" in path:  # a thread's messages are stored, not answered
        return None
    return next((api for api in APIS.values() if path.rstrip("/").endswith(api.path)), None)


def _refusal(status: int, message: str) -> web.Response:
    return web.json_response({"type": "error", "error": {"type": "jamroom", "message": message}}, status=status)
