"""What goes wrong upstream reaches the program as it is; and what is private stays so."""

import base64
import json
import socket
import threading
import urllib.error
import urllib.request

import openai
import pytest

from jamroom.rooms.io.bodies import MOST_BYTES
from tests.recording.conftest import KEY, said


def post(url, text="Hello.", **headers):
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": text}]}).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(url, body, headers)) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def test_a_retry_after_429_is_recorded_and_says_nothing_twice(start, model):
    session, model.faults = start(), [429, 429]
    session.client = session.client.with_options(max_retries=2)
    reply = session.ask("You are cook.", "What is for supper?")
    log = session.end()
    assert said(log) == [("user", "What is for supper?"), ("cook", reply)]
    assert [wire.status for wire in log.calls.wires] == [429, 429, 200]


def test_an_upstream_that_is_down_fails_the_call_as_it_would(start):
    with socket.socket() as unlistened:
        unlistened.bind(("127.0.0.1", 0))
        session = start(upstream=f"http://127.0.0.1:{unlistened.getsockname()[1]}/v1")
        with pytest.raises(openai.APIConnectionError):
            session.ask("You are cook.", "Hello?")
    assert session.end().calls.exchanges[0].error


def test_a_cut_stream_is_cut_for_the_program_too(start, model):
    session, model.faults = start(), ["cut"]
    with pytest.raises(Exception, match=r"(?i)incomplete|connection"):
        session.ask("You are cook.", "Hello?", stream=True)
    log = session.end()
    assert log.calls.exchanges[0].error and said(log)[1] == ("cook", "This is reply nu")


def test_a_slow_upstream_times_the_program_out(start, model):
    session, late = start(), threading.Event()
    model.reply = lambda body: str(late.wait(9))
    session.client = session.client.with_options(timeout=0.5)
    with pytest.raises(openai.APITimeoutError):
        session.ask("You are cook.", "Hello?")
    log = session.end()
    late.set()
    assert log.calls.exchanges[0].error and len(log.messages) == 1


def test_a_stream_is_not_buffered(start, model):
    session, arrived, in_time = start(), threading.Event(), []
    model.after_first_piece = lambda: in_time.append(arrived.wait(9))
    for _ in session.client.chat.completions.create(
        model="m", messages=[{"role": "user", "content": "Hi"}], stream=True
    ):
        arrived.set()
    assert in_time == [True]


def test_no_key_reaches_the_transcript(start, model):
    secrets = [KEY, "query-secret-123456", "cookie-secret-123456", "header-secret-123456", "upstream-secret-123456"]
    session, model.faults = start(upstream=f"{model.url}?code={secrets[4]}"), [401]
    session.client = session.client.with_options(
        default_query={"key": secrets[1]}, default_headers={"Cookie": f"id={secrets[2]}", "X-Api-Key": secrets[3]}
    )
    with pytest.raises(openai.AuthenticationError, match=KEY):
        session.ask("You are cook.", "Hello?")
    model.reply = lambda body: f"Your key is {KEY}."
    assert KEY in session.ask("You are cook.", f"Mine are {KEY}, {secrets[1]} and {secrets[3]}.")
    session.end()
    assert secrets[1] in model.paths[1] and secrets[4] in model.paths[1] and model.headers[1]["X-Api-Key"] == secrets[3]
    saved = session.path.read_text()
    assert [secret for secret in (*secrets, session.url.split("/")[3]) if secret in saved] == []


def test_a_web_page_or_a_guessed_path_is_refused(start, model):
    session = start()
    url = f"{session.url}/chat/completions"
    assert post(url, Origin="https://example.com") == post(url, Host="example.com:80") == 403
    assert post(url.replace(url.split("/")[3], "guess")) == 404
    assert model.bodies == [] and post(url) == 200


def test_other_paths_and_huge_bodies_pass_unread(start, model):
    session = start()
    assert [each.id for each in session.client.models.list()] == ["m"]
    assert post(f"{session.url}/chat/completions", "x" * MOST_BYTES) == post(f"{session.url}/chat/completions") == 200
    assert len(model.bodies[0]["messages"][0]["content"]) == MOST_BYTES
    assert session.end().ticks == 1 and "32 MB" in session.recording.recorder.unread[0]


def test_an_image_is_kept_as_its_type_and_size(start, model):
    session, data = start(), base64.b64encode(bytes(30_000)).decode()
    session.ask("You are cook.", [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}])
    session.end()
    saved = session.path.read_text()
    assert data in str(model.bodies[0]) and "AAAAAAAA" not in saved and "image/png" in saved and "30" in saved
