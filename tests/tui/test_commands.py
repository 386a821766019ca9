import json
import os
import subprocess
import sys

import pytest

import jamroom
from jamroom.engine.protocols.registry import PROTOCOLS
from jamroom.rooms.roomfile.catalogue import builtin_paths

JAMROOM = [sys.executable, "-m", "jamroom"]


@pytest.mark.parametrize("room", ["launch", *list(PROTOCOLS)[1:]])
def test_run_and_report_print_the_same_summary(cli, tmp_path, room):
    ran = json.loads(cli("run", room, "--save", tmp_path / "t.jsonl", "--json")[1])
    assert json.loads(cli("report", tmp_path / "t.jsonl", "--json")[1]) == ran
    assert {"room", "protocol", "seed", "ticks", "messages", "stop", "harmony", "result", "findings"} <= set(ran)
    assert {"tension", "cohesion", "novelty", "resolution_rate", "productivity", "score"} <= set(ran["harmony"])
    shown = [json.loads(line) for line in cli("show", tmp_path / "t.jsonl", "--json")[1].splitlines()]
    assert [message["seq"] for message in shown] == list(range(ran["messages"]))
    assert {"seq", "tick", "author", "desk", "text", "mentions", "kind"} <= set(shown[0])


def test_ticks_is_the_budget(cli):
    summary = json.loads(cli("run", "jam", "--ticks", 5, "--seed", 9, "--json")[1])
    assert (summary["ticks"], summary["seed"], summary["stop"]["reason"]) == (5, 9, "exhausted")


def test_the_same_seed_gives_the_same_bytes_in_any_process(tmp_path):
    script = (
        "import jamroom, sys; from jamroom.rooms.roomfile.catalogue import builtin_paths\n"
        "for name in builtin_paths(): room = jamroom.load(name); room.save(f'{sys.argv[1]}/{name}'); room.run()"
    )
    saved = []
    for hash_seed in "12":
        (folder := tmp_path / hash_seed).mkdir()
        subprocess.run(
            [sys.executable, "-c", script, folder], env={**os.environ, "PYTHONHASHSEED": hash_seed}, check=True
        )
        saved.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert saved[0] == saved[1] and len(saved[0]) == len(builtin_paths())


def test_printed_text_is_harmless_and_json_is_exact(cli, tmp_path):
    text = "[/] [red] \x1b[2J \x9b"
    (tmp_path / "r.toml").write_text(f'task = {json.dumps(text)}\n[[agents]]\nid = "[red]\\u001b"')
    printed = cli("run", tmp_path / "r.toml", "--save", tmp_path / "t.jsonl")[1]
    assert "[/] [red] ␛[2J" in printed and "\x1b" not in printed and "\x9b" not in printed
    as_json = cli("show", tmp_path / "t.jsonl", "--json")[1]
    assert "\x9b" not in as_json and json.loads(as_json.splitlines()[0])["text"] == text


@pytest.mark.parametrize(("arguments", "instead"), [((), "jamroom run"), (("watch", "hive"), "jamroom run hive")])
def test_a_screen_with_no_terminal_says_what_to_use(cli, arguments, instead):
    status, _, err = cli(*arguments)
    assert status == 2 and instead in err


def test_a_closed_pipe_is_silent():
    command = [*JAMROOM, "run", "jam", "--set", "sprints=9000", "--ticks", "100000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_rooms_lists_every_protocol(cli):
    assert list(dict.fromkeys(room["protocol"] for room in json.loads(cli("rooms", "--json")[1]))) == [
        "chat",
        "jam",
        "hive",
        "riff",
        "crew",
        "staged",
    ]


def test_new_overwrites_only_with_force(cli, tmp_path):
    (path := tmp_path / "mine.toml").write_text("mine")
    assert (cli("new", path)[0], path.read_text()) == (2, "mine")
    assert cli("new", path, "--force")[0] == 0 and jamroom.load(path).run().summary.stop


def test_the_library_leaves_out_the_screen_and_numpy():
    code = "import jamroom, sys; jamroom.load('hive').run().summary; print({'textual', 'numpy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
