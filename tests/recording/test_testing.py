"""`jamroom test`, the pytest fixture, and `diff` on two runs of a program."""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import jamroom
from jamroom.rooms.export.registry import export
from jamroom.rooms.recording.recording import Recording, RecordingPlan
from jamroom.rooms.recording.testing import STAND_IN_KEY
from tests.engine.test_threads import Program, user
from tests.recording import clerk

CLERK = [sys.executable, "-S", clerk.__file__]
OTHER_ACCOUNT = "00000000-1b2c-4d3e-8f90-123456789abc"


@pytest.fixture
def record(model, monkeypatch):
    model.reply = lambda body: f"Dear {body['messages'][1]['content'][5:8]}, this is reply {len(body['messages'])}."
    monkeypatch.setattr("jamroom.rooms.recording.schedule.WAIT_SECONDS", 0.05)

    def record(name="run.jsonl", **settings):
        with monkeypatch.context() as patch:
            for key, value in settings.items():
                patch.setenv(key, value)
            Recording(RecordingPlan(command=CLERK, save=Path(name))).wait()

    return record


@pytest.fixture
def check(cli, model, monkeypatch):
    """Runs `test`, and makes sure that the model heard nothing of it."""

    def check(*flags, **settings):
        calls = len(model.bodies)
        with monkeypatch.context() as patch:
            for key, value in settings.items():
                patch.setenv(key, value)
            status, out, err = cli("test", "run.jsonl", *flags, "--", *CLERK)
        assert "--update" in flags or len(model.bodies) == calls
        return status, out + err

    return check


def test_an_unchanged_program_passes_in_any_order_and_nothing_is_saved(record, check):
    record()
    saved = Path("run.jsonl").read_bytes()
    assert check() == (0, "passed run.jsonl: 4 calls, as recorded.\n")
    assert check(WORKERS="1", CUSTOMERS="Bob Ann")[0] == 0
    assert [(each.name, each.read_bytes()) for each in Path().iterdir()] == [("run.jsonl", saved)]
    assert not Path(os.environ["JAMROOM_DATA_DIR"]).exists()


@pytest.mark.parametrize(
    ("setting", "shown"),
    [
        (
            {"LIMIT": "200"},
            "system message\n    - Refund up to 100 euros.\n    + Refund up to 200 euros.\nIf you meant",
        ),
        ({"UNIT": "cents"}, "the tool pay"),
        ({"ACCOUNT": OTHER_ACCOUNT}, "test --learn run.jsonl"),
        ({"ACCOUNT": OTHER_ACCOUNT, "CUSTOMERS": "Bob"}, "- I am Bob."),
        ({"ACCOUNT": OTHER_ACCOUNT, "CUSTOMERS": "Ann"}, "- I am Ann."),
        ({"TURNS": "1"}, "with 2 recorded calls not made"),
        ({"CUSTOMERS": "Ann Bob Cy", "WORKERS": "1"}, "another call after the 4 recorded calls"),
        ({"STATUS": "3"}, "exited with status 3"),
        ({"ALSO": "/files"}, "POST /files, which cannot be replayed"),
        ({"ALSO": "/embeddings"}, "POST /embeddings, which cannot be replayed"),
        ({"ALSO": "/chat/completions"}, "it has no messages"),
    ],
)
def test_a_change_fails_and_is_shown(record, check, setting, shown):
    record()
    status, printed = check(**setting)
    assert status == 1 and shown in printed


def test_the_program_gets_no_real_key(record, check):
    record()
    assert check(OPENAI_API_KEY="sk-real-0123456789abcdef", KEY_FILE="key")[0] == 0
    assert Path("key").read_text() == STAND_IN_KEY


def test_embeddings_are_replayed_and_left_out_of_a_redacted_copy(record, check, cli):
    record(ALSO="/embeddings")
    assert check(ALSO="/embeddings")[0] == 0
    assert check(ALSO="/embeddings", INPUT="teapot")[0] == 1
    cli("export", "run.jsonl", "--redact", "-o", "copy.jsonl")
    assert "0.125" in Path("run.jsonl").read_text() and "other_request" not in Path("copy.jsonl").read_text()


def test_learning_allows_only_what_varied_and_outlasts_an_update(record, check, model):
    record(UUID="1")
    assert check(UUID="1")[0] == 1
    assert "Nothing was learned" in check("--learn", UUID="1", UNIT="cents")[1]
    assert "in 1 place" in check("--learn", UUID="1")[1]
    assert check(UUID="1")[0] == 0
    assert check(UUID="1", ACCOUNT=OTHER_ACCOUNT)[0] == 1
    assert check("--update", UUID="1", LIMIT="200")[0] == 0 and len(model.bodies) == 8
    assert check(UUID="1", LIMIT="200")[0] == 0


def test_ignored_text_may_differ_or_be_missing(record, check):
    record()
    assert check("--ignore", r"(?i)(?<=UP TO )\d+", "--ignore", " P.S. .*", LIMIT="5", MORE=" P.S. Hurry")[0] == 0
    assert check("--ignore", " P.S. .*", LIMIT="5")[0] == 1
    assert check("--ignore", "(")[0] == 2


def test_an_update_keeps_the_names_that_were_given(cli, model, check):
    closing = cli("record", "--save", "run.jsonl", "--name", "till=Refund up to", "--", *CLERK)[2]
    assert "till: 4 calls" in closing and "harmony" not in closing
    assert check("--update", LIMIT="200")[0] == 0
    assert jamroom.open_transcript("run.jsonl").participants() == ["till"]


GEMINI_PROGRAM = """
import json, os, urllib.request
tool = {"name": "read", "parameters": {"type": "OBJECT", "properties": {os.environ.get("UNIT", "kiln"): {}}}}
body = {"contents": [{"role": "user", "parts": [{"text": "Is it hot?"}]}], "tools": [{"functionDeclarations": [tool]}]}
url = os.environ["GOOGLE_GEMINI_BASE_URL"] + "/v1beta/models/flash:streamGenerateContent?alt=sse"
assert b"It is hot." in urllib.request.urlopen(url, json.dumps(body).encode()).read()
"""


def test_a_gemini_program_is_tested(cli, model, monkeypatch):
    Path("app.py").write_text(GEMINI_PROGRAM)
    model.reply = lambda body: "It is hot."
    cli("record", "--save", "run.jsonl", "--", sys.executable, "-S", "app.py")
    assert cli("test", "run.jsonl", "--trust")[0] == 0
    monkeypatch.setenv("UNIT", "oven")
    status, out, _ = cli("test", "run.jsonl", "--trust")
    assert (status, len(model.bodies)) == (1, 1) and "the tool read" in out and "oven" in out


def test_a_failed_update_keeps_the_old_recording(record, check, model):
    record()
    saved, model.faults = Path("run.jsonl").read_bytes(), [401, 401]
    status, printed = check("--update")
    assert status == 1 and "left as it was" in printed and Path("run.jsonl").read_bytes() == saved


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: None, "no such recording"),
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: [*lines[:3], lines[3][:30] + "\n", *lines[4:]], "damaged"),
        (lambda lines: [line.replace("Refund up", "Refund UP") for line in lines], "damaged or edited"),
        (lambda lines: [lines[0].replace('"version":4', '"version":99'), *lines[1:]], "Upgrade jamroom"),
        (lambda lines: [next((Path(__file__).parents[1] / "fixtures/v1").glob("*.jsonl")).read_text()], "a transcript"),
    ],
)
def test_an_unusable_recording_is_refused(record, check, damage, cause):
    record()
    path = Path("run.jsonl")
    lines = damage(path.read_text().splitlines(keepends=True))
    path.write_text("".join(lines)) if lines else path.unlink()
    status, printed = check()
    assert status == 2 and cause in printed and printed.startswith("jamroom: run.jsonl: ")


def test_a_cassette_is_replayed_but_never_rewritten(model, check):
    settings = {"CUSTOMERS": "Ann", "TURNS": "1", "ACCOUNT": "7"}
    messages = [{"role": "system", "content": "You are clerk.\nIt is noon\nRefund up to 100 euros."}]
    messages.append({"role": "user", "content": "I am Ann. Pay account 7."})
    tools = [{"type": "function", "function": {"name": "pay", "parameters": {"euros": "number"}}}]
    body = json.dumps({"model": "m", "messages": messages, "tools": tools})
    reply = json.dumps({"choices": [{"message": {"role": "assistant", "content": "Paid."}}]})
    request = {"method": "POST", "uri": f"{model.url}/chat/completions", "headers": {}, "body": body}
    response = {"status": {"code": 200}, "headers": {}, "body": {"string": reply}}
    Path("run.jsonl").write_text(json.dumps({"interactions": [{"request": request, "response": response}]}, indent=1))
    assert check("--ignore", "It is .*", **settings)[0] == 0
    assert "record the cassette again" in check(**settings)[1]
    assert check("--update", **settings)[0] == 2


def test_the_recorded_command_needs_consent(record, cli):
    record()
    assert "Give --trust" in cli("test", "run.jsonl")[2]
    assert json.loads(cli("test", "run.jsonl", "--trust", "--json")[1])["passed"]
    assert "give a tick's number" in cli("fork", "run.jsonl", "--at", "last")[2]


RACER = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
from tests.recording.clerk import post

def ask(text):
    return post("/chat/completions", {"model": "m", "messages": [{"role": "user", "content": text}]})

list(ThreadPoolExecutor().map(ask, ["Ann here.", "Bob here."]))
open("runs", "a").write("x")
ask("Memory:" + (sys.argv[1] if os.path.getsize("runs") == 2 else ""))
"""


@pytest.mark.parametrize(("line", "status", "tries"), [("\n- Lives in Leeds", 0, 2), ("\n- Be brief.", 1, 1)])
def test_only_what_looks_like_a_race_gets_a_second_try(model, cli, monkeypatch, line, status, tries):
    both = threading.Barrier(2, action=lambda: time.sleep(0.02))

    def reply(body):
        if "here" in body["messages"][0]["content"]:
            both.wait(20)
        return "Lives in Leeds"

    model.reply, program = reply, [sys.executable, "-c", RACER, line]
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    Recording(RecordingPlan(command=program, save=Path("run.jsonl"))).wait()
    assert cli("test", "run.jsonl", "--", *program)[0] == status
    assert Path("runs").stat().st_size == 1 + tries


def test_diff_pairs_calls_whatever_their_order_and_shows_each_change_once(record, cli):
    record("a.jsonl", UUID="1", WORKERS="1")
    record("b.jsonl", UUID="1", WORKERS="1", CUSTOMERS="Bob Ann")
    record("c.jsonl", UUID="1", LIMIT="200")
    record("d.jsonl", UUID="1", ACCOUNT=OTHER_ACCOUNT)
    record("e.jsonl", UUID="1", TURNS="3")
    assert cli("diff", "a.jsonl", "b.jsonl")[1].startswith("The runs are the same, through all 4 answered calls.")
    found = json.loads(cli("diff", "a.jsonl", "c.jsonl", "--json")[1])
    assert not found["same"] and found["parting_in_words"] is None and found["usage"]["a"]["cost"] > 0
    assert [(each["removed"], each["added"], each["calls"]) for each in found["prompts"]] == [
        (["Refund up to 100 euros."], ["Refund up to 200 euros."], 4)
    ]
    assert OTHER_ACCOUNT in cli("diff", "a.jsonl", "d.jsonl")[1]
    assert "Only the second run has the call of clerk" in cli("diff", "a.jsonl", "e.jsonl")[1]


def test_diff_tells_a_race_for_a_memory_from_an_edit(cli, tmp_path):
    def against_the_first(rules="- Be brief.\n- Be kind.", memories=("a", "ab")):
        program, facts = Program(), {"a": "Lives in Leeds", "b": "Has a blue kettle"}
        program.ask("You are Scribe.", user("Note what you know."), json.dumps(list(facts.values())))
        for number, memory in enumerate(("", *memories)):
            lines = "".join(f"\n- {facts[each]}" for each in memory)
            program.ask(f"You are Desk.\n{rules}\n## Memory{lines}", user(f"Where is parcel {number}?"), "On its way.")
        export(program.log, path := tmp_path / f"{len(list(tmp_path.glob('*.jsonl')))}.jsonl")
        return " ".join(cli("diff", tmp_path / "0.jsonl", path)[1].split())

    against_the_first()
    reordered = against_the_first(memories=("a", "ba"))
    assert reordered.startswith("The runs are the same") and "order of remembered lines, in 1 call" in reordered
    assert "All are in a memory" in against_the_first(memories=("ab", "ab"))
    edited = against_the_first(rules="- Be kind.\n- Be brief.")
    assert edited.startswith("The prompts have") and "in a memory" not in edited


SUITE = """
import os
from tests.recording import clerk

AT_IMPORT = os.environ.get("OPENAI_BASE_URL")

def test_ann(recorded):
    assert os.environ["OPENAI_BASE_URL"] == AT_IMPORT and len(recorded.log.calls) == 0
    clerk.serve("Ann")
    assert [call.agent for call in recorded.log.calls] == ["clerk", "clerk"]

def test_plain():
    assert os.environ["OPENAI_BASE_URL"] != AT_IMPORT
"""


def test_the_pytest_fixture_records_once_and_then_replays(record, model):
    def run(*flags, **settings):
        root = str(Path(jamroom.__file__).parents[1])
        variables = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": root} | settings
        words = [sys.executable, "-m", "pytest", "-q", "-W", "error", "-p", "jamroom.pytest_plugin", *flags]
        return subprocess.run(words, env=variables, capture_output=True, text=True).stdout

    Path("test_shop.py").write_text(SUITE)
    assert "no such recording. To record it: pytest --jamroom-record" in run() and not model.bodies
    assert "2 passed" in run("--jamroom-record") and Path("recordings/test_shop/test_ann.jsonl").exists()
    assert "2 passed" in run()
    printed = run(LIMIT="200")
    assert "1 failed, 1 passed" in printed and "+ Refund up to 200 euros." in printed and len(model.bodies) == 2
