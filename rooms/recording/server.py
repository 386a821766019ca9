"""The proxy's side of the program's connections. h11 reads and writes the HTTP.

aiohttp has a server too, but importing it takes a quarter of a whole replay, which needs no client.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from http import HTTPStatus
from typing import cast

import h11
from multidict import CIMultiDict
from yarl import URL

LONGEST_HEAD = 256 * 1024
READ_AHEAD = 1024 * 1024  # so that reading does not pause several times in each long history

_REASONS = {each.value: each.phrase for each in HTTPStatus}

Headers = Iterable[tuple[str, str]]


class HttpCall:
    """One request from the program, and the answer to it. To leave the answer unfinished is to hang up."""

    def __init__(self, head: h11.Request, connection: "_Connection") -> None:
        self._connection, self._http = connection, connection.http
        self.method = head.method.decode()
        path, _, query = head.target.decode().partition("?")
        self.url = URL.build(path=path, query_string=query, encoded=True)
        self.headers = CIMultiDict((_text(name), _text(value)) for name, value in head.headers.raw_items())
        self.has_body = "Transfer-Encoding" in self.headers or self.headers.get("Content-Length", "0") != "0"

    @property
    def is_abandoned(self) -> bool:
        return self._connection.transport.is_closing()

    async def read(self) -> bytes:
        """The next piece of the body, or nothing at its end."""
        while self._http.their_state is h11.SEND_BODY:
            if isinstance(event := await self._connection.next_event(), h11.Data) and event.data:
                return event.data
        return b""

    def start(self, status: int, headers: Headers, reason: str = "") -> None:
        self._connection.send(_head(status, headers, reason))

    async def write(self, data: bytes) -> None:
        self._connection.send(h11.Data(data))
        await self._connection.writable.wait()

    def end(self) -> None:
        self._connection.send(h11.EndOfMessage())

    def answer(self, status: int, body: bytes, content_type: str = "application/json", headers: Headers = ()) -> None:
        head = _head(status, [*headers, ("Content-Type", content_type), ("Content-Length", str(len(body)))])
        self._connection.send(head, h11.Data(b"" if self.method == "HEAD" else body), h11.EndOfMessage())

    async def switch_protocols(self, headers: Headers, other: asyncio.WriteTransport) -> asyncio.WriteTransport:
        """From now on the program's bytes go to `other` unread. Returns the way back to the program."""
        await self._connection.next_event()  # the end of the request
        self._connection.send(h11.InformationalResponse(status_code=101, headers=_encoded(headers)))
        other.write(self._http.trailing_data[0])
        self._connection.tunnel = other
        return self._connection.transport


Handler = Callable[[HttpCall], Awaitable[None]]


class HttpServer:
    """A handler is cancelled if its client hangs up."""

    def __init__(self, handler: Handler) -> None:
        self._handler = handler
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self, host: str, port: int) -> int:
        """Returns the port."""
        self._server = await asyncio.get_running_loop().create_server(
            lambda: _Connection(self._handler, self._tasks), host, port, backlog=1024
        )
        return int(self._server.sockets[0].getsockname()[1])

    async def close(self) -> None:
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


class _Connection(asyncio.Protocol):
    def __init__(self, handler: Handler, tasks: set[asyncio.Task[None]]) -> None:
        self.http = h11.Connection(h11.SERVER, LONGEST_HEAD)
        self.tunnel: asyncio.WriteTransport | None = None
        self.writable, self._readable = asyncio.Event(), asyncio.Event()
        self._handler, self._tasks, self._unread = handler, tasks, 0
        self.writable.set()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._task = asyncio.create_task(self._serve())
        self._tasks.add(self._task)
        self._task.add_done_callback(self._tasks.remove)
        self._task.add_done_callback(lambda _: transport.close())

    def connection_lost(self, error: Exception | None) -> None:
        self._task.cancel()

    def data_received(self, data: bytes) -> None:
        if self.tunnel:
            self.tunnel.write(data)
            return
        self.http.receive_data(data)
        self._readable.set()
        self._unread += len(data)
        if self._unread > READ_AHEAD:
            self.transport.pause_reading()

    def pause_writing(self) -> None:
        self.writable.clear()

    def resume_writing(self) -> None:
        self.writable.set()

    async def next_event(self) -> object:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            if self.http.they_are_waiting_for_100_continue:
                self.send(h11.InformationalResponse(status_code=100, headers=[]))
            self._unread = 0
            self._readable.clear()
            self.transport.resume_reading()
            await self._readable.wait()
        return event

    def send(self, *events: h11.Event) -> None:
        data = b"".join(self.http.send(event) or b"" for event in events)
        if not self.transport.is_closing():
            self.transport.write(data)

    async def _serve(self) -> None:
        with suppress(h11.RemoteProtocolError):  # what is not HTTP gets no answer
            while isinstance(head := await self.next_event(), h11.Request):
                await self._handler(call := HttpCall(head, self))
                if self.http.our_state not in (h11.DONE, h11.MUST_CLOSE):
                    return
                while await call.read():  # a client reads no answer until it has sent all of its request
                    pass
                if (self.http.our_state, self.http.their_state) != (h11.DONE, h11.DONE):
                    return
                self.http.start_next_cycle()


def _head(status: int, headers: Headers, reason: str = "") -> h11.Response:
    reason = reason or _REASONS.get(status, "")
    return h11.Response(status_code=status, headers=_encoded(headers), reason=reason.encode(errors="replace"))


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _encoded(headers: Headers) -> list[tuple[bytes, bytes]]:
    return [(name.encode(), value.strip().encode(errors="surrogateescape")) for name, value in headers]
