"""The proxy takes HTTP in each of the ways that programs' clients speak it."""

import json
import socket
from contextlib import closing
from http.client import HTTPConnection, HTTPResponse

import pytest
from aiohttp import web
from yarl import URL

from tests.recording.test_upstream import HELLO, serving

BODY = json.dumps(HELLO).encode()


def connect(session):
    url = URL(session.url)
    return closing(HTTPConnection(url.host, url.port, timeout=20)), url.path


def head_of(url, *lines, version="1.1"):
    start = f"POST {url.path}/chat/completions HTTP/{version}", f"Host: {url.authority}"
    return "\r\n".join([*start, f"Content-Length: {len(BODY)}", *lines, "", ""]).encode()


def test_one_connection_serves_calls_of_every_form_and_outlasts_a_refusal(start):
    session = start()
    opened, path = connect(session)
    requests = [
        (path, BODY, {}),
        (path, iter([BODY[:9], BODY[9:]]), {}),  # in chunks
        (path, BODY, {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c"}),  # as Java's client sends
        ("/wrong", b" " * 5_000_000, {}),
        (path, BODY, {"X-Title": "café".encode()}),
    ]
    statuses, sockets = [], set()
    with opened as connection:
        for base, body, headers in requests:
            connection.request("POST", f"{base}/chat/completions", body, headers)
            response = connection.getresponse()
            statuses.append((response.status, "choices" in json.load(response)))
            sockets.add(connection.sock)
    assert statuses == [(200, True)] * 3 + [(404, False), (200, True)]
    assert len(sockets) == 1 and session.end().ticks == 4


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_client_that_waits_to_be_asked_for_its_body_is_asked(start, version):
    url = URL(start().url)
    with socket.create_connection((url.host, url.port), timeout=20) as client:
        client.sendall(head_of(url, "Expect: 100-continue", version=version))
        assert version == "1.0" or client.recv(99).startswith(b"HTTP/1.1 100")
        client.sendall(BODY)
        with HTTPResponse(client) as response:
            response.begin()
            assert "choices" in json.load(response)


def test_what_is_not_http_costs_only_its_own_connection(start):
    session = start()
    url = URL(session.url)
    with socket.create_connection((url.host, url.port), timeout=20) as client:
        client.sendall(b"\x16\x03\x01\x02\x00\x01\r\n\r\n")  # a client that was told to use https
        assert client.recv(99) == b""
    assert session.post("Hello.")[0] == 200


@pytest.mark.parametrize(("method", "status", "size"), [("PUT", 200, 9_000_000), ("HEAD", 200, 0), ("DELETE", 204, 0)])
def test_other_requests_pass_whole(start, method, status, size):
    async def echo(request):
        return web.Response(status=status, body=await request.content.read(), headers={"X-Path": request.raw_path})

    with serving(echo) as url:
        opened, path = connect(start(upstream=url))
        with opened as connection:
            for _ in range(2):
                connection.request(method, f"{path}/files/a%2Fb?x=1+%2B", b"x" * size or None)
                response = connection.getresponse()
                assert (response.status, len(response.read())) == (status, size)
                assert response.headers["X-Path"] == "/v1/files/a%2Fb?x=1+%2B"
