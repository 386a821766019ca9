"""A call reaches the server as it would have without jamroom. Every server and proxy here is on loopback."""

import asyncio
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager

import aiohttp
import pytest
from aiohttp import web

from tests.recording.conftest import fork_of, post_json, said
from tests.recording.model import Model

HELLO = {"model": "m", "messages": [{"role": "user", "content": "Hello."}]}


@pytest.mark.parametrize(
    ("variable", "value", "exempt", "is_used"),
    [
        ("ALL_PROXY", "http://{proxy}", "", True),
        ("HTTP_PROXY", "{proxy}", "", True),
        ("HTTP_PROXY", "http://{proxy}", "127.0.0.1:{port}", False),
        ("HTTP_PROXY", "http://{proxy}", "127.0.0.1:1", True),
    ],
)
def test_the_proxy_variables_are_followed(start, model, monkeypatch, variable, value, exempt, is_used):
    with Model() as proxy:
        monkeypatch.setenv(variable, value.format(proxy=f"127.0.0.1:{proxy.server_port}"))
        monkeypatch.setenv("NO_PROXY", exempt.format(port=model.server_port))
        assert start().post("Hello.")[0] == 200
        proxy.shutdown()
    assert proxy.paths == ([f"{model.url}/chat/completions"] if is_used else [])


def test_a_proxy_that_cannot_be_used_is_recorded_as_the_cause(start, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks9://127.0.0.1:1")
    session = start()
    with pytest.raises(ConnectionError):
        session.post("Hello.")
    assert session.end().calls.exchanges[0].error.startswith("no answer from http://127.0.0.1")


def test_a_socks_proxy_is_followed(start, model, monkeypatch):
    asked = []

    class Socks(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(99)
            self.request.sendall(b"\5\0")
            asked.append(int.from_bytes(self.request.recv(99)[-2:]))
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            model.finish_request(self.request, self.client_address)

    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as socks:
        threading.Thread(target=socks.handle_request, daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5h://127.0.0.1:{socks.server_address[1]}")
        assert start().post("Hello.")[0] == 200 and asked == [model.server_port]


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"])
def test_a_certificate_that_the_program_trusts_is_trusted(start, model, monkeypatch, variable):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    subprocess.run(
        [*make.split(), "-subj", "/CN=a", "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    monkeypatch.setattr(model, "get_request", lambda: (context.wrap_socket(model.socket.accept()[0], True), None))
    untrusting = start(upstream=model.url.replace("http", "https"))
    with pytest.raises(ConnectionError):
        untrusting.post("Hello.")
    assert "certificate" in untrusting.end().calls.exchanges[0].error.lower()
    monkeypatch.setenv(variable, "cert.pem")
    assert start(upstream=model.url.replace("http", "https")).post("Hello.")[0] == 200


@pytest.mark.parametrize(
    ("variable", "base", "asked", "path"),
    [
        ("ANTHROPIC_API_URL", "/gateway", "/v1/messages", "/gateway/v1/messages"),
        ("ANTHROPIC_API_BASE", "/gateway/v1/messages", "/v1/messages", "/gateway/v1/messages"),
        ("ANTHROPIC_BASE_URL", "", "/messages", "/v1/messages"),
        ("ANTHROPIC_BASE_URL", "/v1", "/messages", "/v1/messages"),
        ("OPENAI_API_BASE", "/other", "/chat/completions", "/other/chat/completions"),
    ],
)
def test_each_variable_leads_where_it_did(start, model, monkeypatch, variable, base, asked, path):
    monkeypatch.setenv(variable, model.url.removesuffix("/v1") + base)
    session = start()
    assert post_json(session.recording.variables[variable] + asked, HELLO)[0] == 200
    assert model.paths == [path] and session.end().ticks == 1


@contextmanager
def serving(handler):
    """Yields the URL of a server for which `handler` answers."""
    loop, listener = asyncio.new_event_loop(), socket.create_server(("127.0.0.1", 0))
    runner = web.ServerRunner(web.Server(handler, loop=loop))
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.SockSite(runner, listener).start())
    (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()
    yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
    asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def test_a_websocket_passes_both_ways(start):
    async def echo(request):
        await (server := web.WebSocketResponse(protocols=["realtime"])).prepare(request)
        await server.send_str(f"{request.path_qs} {request.headers['Authorization']}")
        await server.send_str(await server.receive_str())
        await server.close(code=4000, message=b"bye")
        return server

    async def talk(url):
        options = {"protocols": ["other", "realtime"], "headers": {"Authorization": "Bearer x"}}
        async with aiohttp.ClientSession() as http, http.ws_connect(url, **options) as client:
            greeting = await client.receive_str()
            await client.send_str(long)
            return client.protocol, greeting, await client.receive_str(), tuple(await client.receive())[1:]

    long = "hello " * 500_000
    with serving(echo) as url:
        session = start(upstream=url)
        heard = asyncio.run(talk(f"{session.url}/realtime?model=m"))
        session.end()
    assert heard == ("realtime", "/v1/realtime?model=m Bearer x", long, (4000, "bye"))
    assert "WebSocket" in session.recording.recorder.unread[0]


def test_a_websocket_that_the_server_refuses_gets_the_refusal(start):
    async def refuse(request):
        return web.Response(status=426)

    async def connect(url):
        async with aiohttp.ClientSession() as http:
            await http.ws_connect(url)

    with serving(refuse) as url, pytest.raises(aiohttp.WSServerHandshakeError, match="426"):
        asyncio.run(connect(f"{start(upstream=url).url}/responses"))


def test_a_background_call_ends_when_its_reply_is_fetched_and_replays(start):
    done = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Soup."}]}]
    states = [("queued", []), ("in_progress", []), ("completed", done)]

    async def answer(request):
        status, output = states.pop(0)
        return web.json_response({"id": "resp_1", "object": "response", "status": status, "output": output})

    def run(session):
        response = session.client.responses.create(model="m", input="Supper?", background=True)
        while (response := session.client.responses.retrieve(response.id)).status != "completed":
            pass
        return response.output_text, session.end()

    with serving(answer) as url:
        text, log = run(start(upstream=url))
        assert [words for _, words in said(log)] == ["Supper?", text] == ["Supper?", "Soup."]
        assert run(start(upstream=url, fork=fork_of(log)))[0] == "Soup."


def test_a_stream_that_closes_early_is_recorded_as_cut(start):
    async def answer(request):
        event = 'data: {"choices": [{"index": 0, "delta": {"content": "Half"}}]}\n\n'
        return web.Response(text=event, content_type="text/event-stream")

    with serving(answer) as url:
        session = start(upstream=url)
        assert session.ask("You are cook.", "Supper?", stream=True) == "Half"
        log = session.end()
        assert "cut" in log.calls.exchanges[0].error
        assert start(upstream=url, fork=fork_of(log)).ask("You are cook.", "Supper?", stream=True) == "Half"
