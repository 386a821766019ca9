"""Reporting many runs, and choosing one."""

import csv
import json
import shutil

import pytest

from jamroom.rooms.experiments.survey import survey
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.session.playback import Playback
from tests.foreign import lines
from tests.rooms.importers.opening import FIXTURES
from tests.tui.watcher import watch

STUCK = [("ada", "The tide serves at noon today.")] * 3
TWO_CHATS = [
    {"id": id, "conversations": [{"from": "human", "value": "When?"}, *({"from": who, "value": t} for who, t in said)]}
    for id, said in (("calm", [("bo", "At noon.")]), ("=stuck", STUCK))
]


@pytest.fixture
def runs(tmp_path):
    (folder := tmp_path / "runs").mkdir()
    shutil.copy(FIXTURES / "otel.jsonl", folder / "a.jsonl")
    (folder / "b.json").write_text(json.dumps(TWO_CHATS))
    (folder / "bad.bin").write_bytes(b"\0\1\2" * 9)
    return folder


def test_a_row_for_each_run_and_a_bad_file_is_named(cli, runs):
    status, out, err = cli("report", runs)
    assert status == 0 and "bad.bin: this is a binary file" in err
    assert [row.split() for row in out.splitlines()[1:4]] == [
        ["a.jsonl", "finished", "3", "26", "none"],
        ["b.json", "#1", "–", "1", "–", "none"],
        ["b.json", "#2", "–", "3", "–", "◆", "loop"],
    ]
    assert "3 runs · 7 turns · 26 tokens · 1 file not read" in out


def test_json_and_csv_hold_the_same_runs_however_they_are_named(cli, runs, tmp_path):
    archive = shutil.make_archive(str(tmp_path / "all"), "zip", runs)
    for number, named in enumerate([[runs], [archive], sorted(runs.iterdir())]):
        report = json.loads(cli("report", *named, "--json", "--csv", table := tmp_path / f"{number}.csv")[1])
        assert (report["totals"]["findings"], len(report["runs"]), len(report["unread"])) == ({"loop": 1}, 3, 1)
        rows = list(csv.DictReader(table.read_text().splitlines()))
        assert [(row["chat"], row["loop"]) for row in rows] == [("", "0"), ("1", "0"), ("2", "1"), ("", "")]
        assert rows[2]["title"] == "'=stuck"


@pytest.mark.parametrize(("kind", "status"), [("loop", 1), ("echo,loop", 1), ("any", 1), ("echo", 0), ("lop", 2)])
@pytest.mark.parametrize("name", ["", "b.json"])
def test_fail_on(cli, runs, name, kind, status):
    assert cli("report", runs / name, "--fail-on", kind)[0] == status


def test_nothing_to_read_is_an_error(cli, runs):
    assert cli("report", runs / "bad.bin", runs / "missing", "--fail-on", "loop")[0] == 2


def test_one_chat_can_be_taken(cli, runs):
    assert json.loads(cli("report", runs / "b.json", "--json")[1])["chats"] == 2
    assert cli("show", runs / "b.json", "--chat", 1)[1].split() == ["0", "human", "When?", "1", "bo", "At", "noon."]
    assert "It holds 2 chats" in cli("show", runs / "b.json", "--chat", 3)[2]


def test_processes_give_what_one_gives(tmp_path):
    for number in range(40):
        (tmp_path / f"{number}.jsonl").write_text(lines(*STUCK[: 1 + number % 3]))
    both = [survey([str(tmp_path)], jobs=jobs) for jobs in (1, 2)]
    assert both[0] == both[1] and both[0].totals.findings == {"loop": 13}


def test_a_trace_cannot_be_forked_and_says_what_can(cli, runs):
    status, _, err = cli("fork", runs / "a.jsonl", "--at", 1)
    assert status == 2 and "jamroom record" in err


def test_choosing_a_run_and_coming_back(runs):
    async def scene(user):
        await user.answer("o", str(runs))
        await user.until("3 runs")
        await user.press("down", "down", "enter")
        await user.until(lambda: hasattr(user.app.screen, "playback") and "b #2" in user.text)
        assert len(user.playback.log.messages) == 4
        await user.press("escape")
        await user.until("1 file not read")

    watch(scene)


def test_a_key_goes_to_the_suspect(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(
        lines(("ada", "When?"), ("bo", "Hm."), ("cy", "Let's assume noon."), ("bo", "Aye."))
    )
    playback = Playback(TranscriptReader(path))

    async def scene(user):
        await user.press("exclamation_mark")
        assert playback.tick == 2 and "assume noon" in user.told

    watch(scene, playback)


@pytest.mark.parametrize("named", [["a.jsonl", "missing"], ["a.jsonl", "bad.bin"], ["cut.jsonl"], [""]])
def test_fail_on_does_not_pass_what_it_could_not_read(cli, runs, launch, named):
    (runs / "cut.jsonl").write_bytes(launch.read_bytes()[:-300])
    status, _, err = cli("report", *(runs / name for name in named), "--fail-on", "echo")
    assert status == 2 and (named[-1] or "cut.jsonl") in err.splitlines()[-1]
