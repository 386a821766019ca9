import signal
import subprocess
import sys
from pathlib import Path

import pytest
from openai import OpenAI

import jamroom
from jamroom.rooms.recording.recording import Recording, RecordingPlan
from tests.recording import team
from tests.recording.model import Model

JAMROOM = Path(sys.executable).with_name("jamroom")
TEAM = [sys.executable, team.__file__]
KEY = "sk-test-abcdef0123456789"


@pytest.fixture
def model(monkeypatch, tmp_path, own_folders):
    with Model() as model:
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url.removesuffix("/v1"))
        yield model
        model.shutdown()


class Session:
    """A recording whose program is the test itself."""

    def __init__(self, **plan):
        self.path = Path("run.jsonl")
        self.recording = Recording(RecordingPlan(command=[], save=self.path, force=True, **plan))
        self.url = self.recording.variables["OPENAI_BASE_URL"]
        self.client = OpenAI(base_url=self.url, api_key=KEY, max_retries=0)

    def ask(self, system, *lines, stream=False):
        return team.ask(self.client, "chat", stream, system, *lines)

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


def command(*arguments, **options):
    return subprocess.run([JAMROOM, *map(str, arguments)], capture_output=True, text=True, timeout=90, **options)


def said(log):
    return [(message.author, message.text) for message in log.messages]


def seats(log):
    return [exchange.seat for exchange in log.calls.exchanges]
