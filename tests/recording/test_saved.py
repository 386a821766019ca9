"""A recording as version 2 saved it, and what the commands make of it."""

import json
from pathlib import Path

import pytest

import jamroom

RECORDING = Path(__file__).parents[1] / "fixtures" / "v2" / "recording.jsonl"


def test_it_opens_whole():
    log = jamroom.open_transcript(RECORDING)
    assert [message.author for message in log.messages] == ["user", "scout", "scout", "scout", "planner", "driver"]
    assert log.calls.request(2).body["messages"][-1]["content"] == f"scout: {log.messages[3].text}"
    assert log.calls.response(3)["choices"][0]["message"]["content"] == log.messages[5].text
    assert log.summary.result["given"][2] == {
        "agent": "driver", "calls": 1, "given": 1, "cut_short": [4], "not_sent": [1, 2, 3],
    }  # fmt: skip


@pytest.mark.parametrize("spoil", [lambda row: "", lambda row: row.replace("message", "MESSAGE"), lambda row: row[:30]])
def test_a_lost_message_is_named_and_the_others_keep_their_numbers(tmp_path, spoil):
    header, first, *rest = RECORDING.read_text().splitlines()
    (tmp_path / "spoilt.jsonl").write_text("\n".join([header, spoil(first), *rest]))
    log = jamroom.open_transcript(tmp_path / "spoilt.jsonl")
    assert list(log.messages)[1:] == list(jamroom.open_transcript(RECORDING).messages)[1:]
    assert log.notices[-1].endswith("before line 5, a message is missing.")


def test_an_exported_copy_keeps_its_requests(cli, tmp_path):
    assert cli("export", RECORDING, "-o", tmp_path / "copy.jsonl")[0] == 0
    request = json.loads(cli("show", tmp_path / "copy.jsonl", "--prompt", 2, "--json")[1])
    assert request["messages"][-1]["content"] == "Bridge: washed away. Ford: knee deep."


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", RECORDING, "--prompt", 0], "tick 0 has no call"),
        (["show", RECORDING, "--as", "user"], "user made no call"),
        (["fork", RECORDING, "--at", 1, "--seed", 0], "--seed does not apply"),
        (["fork", RECORDING, "--at", 1, "--to", "driver", "--", "true"], "--to needs --say"),
        (["fork", RECORDING, "--at", 1, "--say", "Hi", "--to", "diver", "--", "true"], "driver"),
        (["record", "--name", "scout", "true"], "--name scout: give a name"),
        (["record", "--upstream", "nowhere", "true"], "--upstream"),
        (["record", "no-such-program"], "cannot run no-such-program"),
    ],
)
def test_bad_input_is_named(cli, arguments, cause):
    status, _, complaint = cli(*arguments)
    assert status == 2 and cause in complaint


def test_flags_for_recordings_are_refused_elsewhere(cli, launch):
    assert "--upstream does not apply" in cli("fork", launch, "--at", 1, "--upstream", "http://127.0.0.1:9059")[2]
    assert "--prompt needs a recording" in cli("show", launch, "--prompt", 1)[2]


def test_a_fork_runs_nothing_without_consent(cli, tmp_path):
    header, rest = RECORDING.read_text().split("\n", 1)
    planted = json.loads(header) | {"folder": str(tmp_path), "program": {"command": ["touch", "ran"]}}
    (tmp_path / "theirs.jsonl").write_text(f"{json.dumps(planted)}\n{rest}")
    status, _, complaint = cli("fork", tmp_path / "theirs.jsonl", "--at", 1)
    assert status == 2 and "run touch ran in" in complaint and not (tmp_path / "ran").exists()
