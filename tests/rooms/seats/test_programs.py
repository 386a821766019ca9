"""Command, Python and human seats, and functions handed to `jamroom.load`."""

import asyncio
import io
import json
import signal
import subprocess
import sys
import threading

import pytest

import jamroom
from jamroom.engine.core.errors import BadInput
from tests.rooms.seats.making import (
    FAMILY,
    alive,
    calls,
    eventually,
    family_in,
    in_turn,
    linux,
    passes,
    python,
    room_file,
    said,
    seated,
)


def commanded(command, folder, **keys):
    return seated({"id": "bo", "command": command, **keys}, folder=folder)


def test_a_command_reads_the_prompt_in_the_room_files_folder(tmp_path):
    log = commanded(["sh", "-c", r"cat > prompt; echo note >&2; printf 'bo: Caf\303\251\r\n\377!\r\n'"], tmp_path).run()
    (call,) = calls(log)
    assert said(log) == ["Café\n\ufffd!"]
    assert call.prompt == (("stdin", (tmp_path / "prompt").read_text()),)
    assert "[0] operator: @bo well?" in call.prompt[0][1]
    assert call.printed == "note"


def test_a_command_gets_no_shell(tmp_path):
    assert said(commanded(["echo", "$HOME; `id` *"], tmp_path).run()) == ["$HOME; `id` *"]


def test_a_command_may_write_much_and_read_nothing(tmp_path):
    agent = {"id": "bo", "command": python("import sys; print('x' * 300_000); print('e' * 300_000, file=sys.stderr)")}
    assert said(seated(agent, task="@bo " + "y" * 300_000).run()) == ["x" * 300_000]


@pytest.mark.parametrize(
    ("command", "error"),
    [
        (["sh", "-c", "echo half; echo first >&2; echo broke >&2; exit 3"], "it exited with status 3: broke"),
        (["sh", "-c", "kill -9 $$"], "it exited with status 137"),
        (["yes"], "its reply is over the limit of 4,194,304 characters"),
        (["sh", "-c", "exec >&- 2>&-; sleep 60"], "no reply within 0.2 s (timeout)"),
    ],
)
def test_a_command_that_fails_passes(tmp_path, command, error):
    log = commanded(command, tmp_path, timeout=0.2 if "timeout" in error else 30).run()
    assert (said(log), passes(log)) == ([], [error])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"command": ["no-such-agent"]}, "there is no such program"),
        ({"command": ["python3 agent.py"]}, "there is no shell"),
        ({"command": ["agent.py"]}, 'Write "./agent.py"'),
        ({"command": ["./agent.py"]}, "it is not executable"),
        ({"python": "agnet.py:reply"}, "there is no such Python file"),
    ],
)
def test_what_could_never_run_is_refused_before_the_room_opens(tmp_path, keys, message):
    (tmp_path / "agent.py").touch()
    with pytest.raises(BadInput, match=message):
        seated({"id": "bo", **keys}, folder=tmp_path)


@linux
@pytest.mark.parametrize(("then", "timeout"), [("echo Done.", 30), ("exit 1", 30), ("wait", 1.5)])
def test_nothing_outlives_a_command(tmp_path, then, timeout):
    log = commanded(["sh", "-c", FAMILY + then], tmp_path, timeout=timeout).run()
    assert said(log) == ["Done."] * (then == "echo Done.")
    assert not alive(family_in(tmp_path))


@linux
def test_nothing_outlives_a_python_seat_that_is_closed(tmp_path):
    (tmp_path / "agents.py").write_text(f"import os\ndef reply(turn): os.system({FAMILY + 'wait'!r})")
    room = seated({"id": "bo", "python": "agents.py:reply"}, folder=tmp_path)
    waiting = threading.Thread(target=room.run)
    waiting.start()
    family = family_in(tmp_path)
    assert alive(family) == family
    room.seats["bo"].close()
    assert not alive(family)
    waiting.join()


@linux
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_jamroom(tmp_path, number):
    room = room_file(tmp_path, {"id": "bo", "command": ["sh", "-c", FAMILY + "wait"]})
    command = [sys.executable, "-m", "jamroom", "run", room, "--trust", "--json", "--save", tmp_path / "run.jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        family = family_in(tmp_path)
        running.send_signal(number)
        assert running.communicate(timeout=30)[1] == b""
    eventually(lambda: not alive(family))
    stop = jamroom.open_transcript(tmp_path / "run.jsonl").summary.stop
    assert (stop and stop.reason) == (None if number == signal.SIGKILL else "interrupted")


AGENTS = """
import asyncio, dataclasses, itertools, os, sys, time
from words import GREETING

counter = itertools.count(1)

@dataclasses.dataclass
class Pickled:
    pass

def count(turn):
    print("noise")
    os.system("echo more noise")
    return f"{GREETING} {turn.agent} {next(counter)} of {len(turn.view)}"

async def later(turn):
    await asyncio.sleep(0)
    return count(turn)

def moody(turn):
    number = next(counter)
    if turn.tick == 1:
        return 1 / 0
    if turn.tick == 3:
        sys.exit("gone")
    return {2: str(number), 4: str(number), 5: 42}.get(turn.tick)

def slow(turn):
    while turn.tick == 1:
        pass
    return "Back."
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "agents.py").write_text(AGENTS)
    (tmp_path / "words.py").write_text("GREETING = 'Hi'")
    return tmp_path


def test_python_seats_share_their_file_and_print_nothing(folder, capfd):
    agents = {"id": "bo", "python": "agents.py:count"}, {"id": "cy", "python": "agents.py:later"}
    log = in_turn(*agents, ticks=3, folder=folder).run()
    assert said(log) == ["Hi bo 1 of 1", "Hi cy 2 of 2", "Hi bo 3 of 3"]
    assert [call.printed for call in calls(log)] == ["noise\nmore noise"] * 3
    assert capfd.readouterr() == ("", "")


def test_a_python_seat_survives_its_own_faults(folder):
    log = in_turn({"id": "bo", "python": "agents.py:moody"}, ticks=5, folder=folder).run()
    assert said(log) == ["2", "1"]  # an exception keeps its globals; an exit starts it afresh
    assert passes(log) == [
        "ZeroDivisionError: division by zero (agents.py, line 23)",
        "it exited with status 1: gone",
        "it returned int, not a string or None",
    ]
    assert "return 1 / 0" in calls(log)[0].printed


def test_a_python_seat_that_spins_is_ended(folder):
    log = seated({"id": "bo", "python": "agents.py:slow", "timeout": 0.3}, folder=folder).run()
    assert [each.partition(" at agents.py")[0] for each in passes(log)] == ["no reply within 0.3 s (timeout)"]


def test_a_misspelt_function_gets_a_suggestion(folder):
    log = seated({"id": "bo", "python": "agents.py:cuont"}, folder=folder).run()
    assert passes(log) == ['agents.py: unknown function "cuont". Did you mean "count"?']


def test_a_function_may_be_async_even_under_a_running_loop(tmp_path):
    async def reply(turn):
        return f"Seen {len(turn.view)}."

    async def play():
        return jamroom.load(room_file(tmp_path, {"id": "bo"}), agents={"bo": reply}).run()

    assert said(asyncio.run(play())) == ["Seen 1."]


def test_a_function_that_keeps_raising_fails_the_room(tmp_path):
    room = room_file(tmp_path, {"id": "bo"}, top='protocol = "jam"')
    with pytest.warns(RuntimeWarning, match="bo failed"):
        stop = jamroom.load(room, agents={"bo": lambda turn: {}["x"]}).run().summary.stop
    assert stop.reason == "failed"
    assert "KeyError: 'x' (test_programs.py, line" in stop.detail


def test_a_human_answers_on_standard_input_without_a_screen(cli, tmp_path, monkeypatch):
    top = 'task = "Well?\\u001b[2J"\n[policy]\nspeaker = "round_robin"'
    room = room_file(tmp_path, {"id": "bo", "human": True}, {"id": "ada", "script": ["Hm."], "repeat": True}, top=top)
    monkeypatch.setattr("sys.stdin", io.StringIO("bo: mine\n\n"))
    status, out, err = cli("run", room, "--json", "--save", tmp_path / "run.jsonl")
    log = jamroom.open_transcript(tmp_path / "run.jsonl")
    assert said(log)[:3] == ["bo: mine", "Hm.", "Hm."]
    assert (status, json.loads(out)["stop"]["reason"]) == (1, "failed")
    assert "standard input has ended" in err
    assert err.count("Well?") == 1
    assert "\x1b" not in err


def test_a_failed_assert_in_a_handed_function_is_raised():
    def strict(turn):
        assert not turn.view

    with pytest.raises(AssertionError):
        jamroom.load("launch", agents={"ada": strict}).run()
    with pytest.raises(BadInput, match="must be a function"):
        jamroom.load("launch", agents={"ada": ["Hello."]})


def test_a_bench_counts_failed_calls_and_offers_those_rooms():
    with pytest.warns(RuntimeWarning, match="ZeroDivisionError"):
        arm = jamroom.bench("launch", rooms=2, agents={"fay": lambda turn: 1 / 0}).arms["room"]
    assert arm.measures["failed_calls"] > 0 and arm.wrong_seeds == [1, 2]
