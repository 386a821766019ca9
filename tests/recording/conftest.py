import json
import os
import signal
import ssl
import subprocess
import sys
import urllib.error
import urllib.request
from functools import cached_property
from pathlib import Path

import pytest
from openai import DefaultHttpxClient, OpenAI

import jamroom
from jamroom.rooms.recording.forking import ProgramFork
from jamroom.rooms.recording.recording import Recording, RecordingPlan
from jamroom.rooms.roomfile.change import Change
from tests.recording import team
from tests.recording.model import Model

JAMROOM = Path(sys.executable).with_name("jamroom")
TEAM = [sys.executable, team.__file__]
KEY = "sk-test-abcdef0123456789"
NO_TRUST = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # the proxy speaks plain HTTP, and certificates are slow to load


@pytest.fixture
def model(monkeypatch, tmp_path, own_folders):
    with Model() as model:
        monkeypatch.chdir(tmp_path)
        for name in [name for name in os.environ if name.lower().endswith(("_proxy", "_api_base", "_api_url"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url.removesuffix("/v1"))
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", model.url.removesuffix("/v1"))
        yield model
        model.shutdown()


class Session:
    """A recording whose program is the test itself."""

    def __init__(self, **plan):
        self.path = Path("fork.jsonl" if "fork" in plan else "run.jsonl")
        self.recording = Recording(RecordingPlan(command=[], save=self.path, force=True, **plan))
        self.url = self.recording.variables["OPENAI_BASE_URL"]

    @cached_property
    def client(self):
        return OpenAI(base_url=self.url, api_key=KEY, max_retries=0, http_client=DefaultHttpxClient(verify=NO_TRUST))

    def ask(self, system, *lines, stream=False):
        return team.ask(self.client, "chat", stream, system, *lines)

    def post(self, *messages, **fields):
        """Makes a call with no client library. Returns the status, and the reply's message or the error."""
        messages = [{"role": "user", "content": each} if type(each) is str else each for each in messages]
        status, answer = post_json(f"{self.url}/chat/completions", {"model": "m", "messages": messages, **fields})
        return status, answer["choices"][0]["message"] if status == 200 else answer["error"]["message"]

    def end(self):
        """Gives the log as it is read back from the file."""
        self.recording.send(signal.SIGINT)
        self.recording.wait()
        return jamroom.open_transcript(self.path)


@pytest.fixture
def start(model):
    sessions = []

    def start(**plan):
        sessions.append(Session(**plan))
        return sessions[-1]

    yield start
    for session in sessions:
        session.recording.close()


def post_json(url, body):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(url, json.dumps(body).encode(), timeout=20) as response:
            return response.status, json.load(response)
    except urllib.error.HTTPError as error:
        with error:
            return error.code, json.load(error)


def fork_of(log, tick=None):
    return ProgramFork(log, "parent.jsonl", Change(tick=log.ticks if tick is None else tick))


def command(*arguments, **options):
    return subprocess.run([JAMROOM, *map(str, arguments)], capture_output=True, text=True, timeout=90, **options)


def said(log):
    return [(message.author, message.text) for message in log.messages]


def seats(log):
    return [exchange.seat for exchange in log.calls.exchanges]
