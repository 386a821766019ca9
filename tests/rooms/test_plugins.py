"""Importers and kinds of finding from another package."""

import json
import os
import subprocess
import sys

import pytest

PLUGIN = """
import jamroom

def read(sample):
    for line in sample.text.splitlines()[1:]:
        author, text = line.split("|")
        yield jamroom.Record(author, text)

PIPES = jamroom.Importer("pipes", lambda sample: sample.opening.startswith("PIPES"), read)

class Shouting(jamroom.Detector):
    kind, advice = "shouting", "Ask for calm."

    def __init__(self, state):
        super().__init__(state)
        self.loud = []

    def read(self, batch):
        self.loud += [message for message in batch.speech if message.text.isupper()]

    def findings(self):
        return [self.found(m.tick, m.tick, [m.author], "It shouts.", m.tick) for m in self.loud]

class Faulty(Shouting):
    kind = "faulty"

    def read(self, batch):
        raise KeyError("oops")

class Unsure(Shouting):
    kind, can_be_withdrawn = "unsure", True
"""
POINTS = """
[jamroom.importers]
pipes = extras:PIPES
absent = no_such_module:IMPORTER
csv = extras:PIPES
[jamroom.findings]
shouting = extras:Shouting
faulty = extras:Faulty
wrong = extras:read
"""


def install_extras(folder, points):
    (info := folder / "extras-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: extras\nVersion: 1\n")
    (info / "entry_points.txt").write_text(points)
    (folder / "extras.py").write_text(PLUGIN)


@pytest.fixture
def jamroom_with_extras(tmp_path):
    install_extras(tmp_path, POINTS)

    def run(text, *arguments):
        (tmp_path / "chat.txt").write_text(text)
        command = [sys.executable, "-m", "jamroom", *arguments, "chat.txt"]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def test_they_are_used_and_each_that_fails_is_named_once_and_skipped(jamroom_with_extras):
    done = jamroom_with_extras("PIPES\nada|Hello there\nbo|STOP THAT\n", "report", "--json", "--fail-on", "shouting")
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["format"], summary["findings"][0]["who"]) == (1, "pipes", ["bo"])
    for words in ("No module named 'no_such_module'", "name is taken", "'oops' (extras.py, line 28)", "not a subclass"):
        assert done.stderr.count(words) == 1
    assert all(line.startswith("jamroom: ") for line in done.stderr.splitlines())


def test_a_finding_can_be_withdrawn_if_its_detector_says_so(tmp_path):
    install_extras(tmp_path, POINTS + "unsure = extras:Unsure\n")
    (tmp_path / "chat.txt").write_text("PIPES\nada|Hello there\nbo|STOP THAT\n")
    script = """
import jamroom
from jamroom.engine.log.detector_runner import can_be_withdrawn
with jamroom.open_transcript("chat.txt") as log:
    print(sorted((found.kind, can_be_withdrawn(found)) for found in log.findings))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == "[('shouting', False), ('unsure', True)]"


def test_an_importer_that_fails_on_a_file_is_named(jamroom_with_extras):
    done = jamroom_with_extras("PIPES\nno bar here\n", "show")
    assert done.returncode == 2 and "(extras:PIPES) could not read it: ValueError" in done.stderr
