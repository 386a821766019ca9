"""`jamroom record` and `fork` as real processes, around programs that use the official clients."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

import jamroom
from tests.recording import team
from tests.recording.conftest import JAMROOM, TEAM, command, said, seats

CALL = """
import json, os, sys, urllib.request
def call(text):
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": text}]}).encode()
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body).read()
"""


@pytest.mark.parametrize("api", [["responses", "stream"], ["messages", "stream"]], ids=" ".join)
def test_a_program_is_recorded_replayed_and_mended(model, cli, api):
    model.reply = team.replies
    run = command("record", "--save", "run.jsonl", "--", *TEAM, *api)
    assert (run.returncode, run.stdout) == (0, "We fell in the river.\n")
    assert "driver   1 of 3 messages from others · 2 not sent" in run.stderr
    log = jamroom.open_transcript("run.jsonl")
    assert [author for author, _ in said(log)] == ["user", "scout", "planner", "driver"]
    seen = json.loads(cli("trace", "run.jsonl", "bridge", "--json")[1])["seen"]
    assert (seen["planner"]["first"], seen["driver"]["first"], seen["driver"]["cause"]) == (2, None, "not sent")
    assert json.loads(cli("show", "run.jsonl", "--prompt", 2, "--json")[1]) == model.bodies[1]

    say = "--say", "The bridge is out.", "--to", "driver"
    mended = command("fork", "run.jsonl", "--at", 1, *say, "--model", "big", "--trust", "--save", "mended.jsonl")
    assert (mended.returncode, mended.stdout) == (0, "We took the ford.\n")
    assert [("[operator]" in str(body), body["model"]) for body in model.bodies[3:]] == [(False, "big"), (True, "big")]


def test_a_fork_at_the_end_needs_no_model_and_tells_where_a_changed_program_parts(model, cli):
    model.reply = team.replies
    command("record", "--save", "run.jsonl", *TEAM, "plain")
    again = command("fork", "run.jsonl", "--at", 3, "--trust", "--json", "--say", "Too late.")
    assert (again.returncode, json.loads(again.stdout)["messages"]) == (0, 4)
    assert "We fell in the river." in again.stderr and "nobody was told" in again.stderr
    changed = command("fork", "run.jsonl", "--at", 3, "--trust", env=os.environ | {"TASK": "Get the wool to town."})
    assert (
        changed.returncode == 1
        and "differs from the recording at tick 1" in changed.stderr
        and "wool" in changed.stderr
    )
    assert len(model.bodies) == 3
    crashed = command("fork", "run.jsonl", "--at", 3, "--json", "--", "sh", "-c", "exit 3")
    assert json.loads(crashed.stdout)["stop"]["detail"].endswith("3 recorded calls not made. Its exit status was 3.")


def test_the_agents_sdk_end_to_end(model, cli):
    Path("app.py").write_text("""
from agents import Agent, Runner, function_tool, handoff, set_tracing_disabled
from agents.extensions.handoff_filters import remove_all_tools
set_tracing_disabled(True)

@function_tool
def look() -> str:
    return "The old bridge is out."

driver = Agent(name="driver", instructions="Drive the cart.")
to_driver = handoff(driver, input_filter=remove_all_tools)
scout = Agent(name="scout", instructions="Look ahead.", tools=[look], handoffs=[to_driver])
print(Runner.run_sync(scout, "Get the grain to the mill.").final_output)
""")
    steps = iter(["!look {}", "!transfer_to_driver {}"])
    model.reply = lambda body: next(steps, None) or team.replies(body)
    keyed = os.environ | {"OPENAI_API_KEY": "sk-0123456789"}
    run = command("record", "--save", "run.jsonl", "--name", "scout=Look ahead", sys.executable, "app.py", env=keyed)
    assert (run.returncode, run.stdout) == (0, "We fell in the river.\n")
    assert seats(jamroom.open_transcript("run.jsonl")) == ["scout", "scout", "driver"]
    view = cli("show", "run.jsonl", "--as", "driver")[1]
    assert "3 hidden: not sent" in view and "bridge" not in view
    mended = command(
        "fork", "run.jsonl", "--at", 2, "--say", "The bridge is out.", "--to", "driver", "--trust", env=keyed
    )
    assert (mended.stdout, len(model.bodies)) == ("We took the ford.\n", 4)


def test_input_output_and_status_pass_through_and_a_run_with_no_call_says_why(model):
    run = command("record", "--", "sh", "-c", "cat; echo oops >&2; exit 7", input="typed")
    assert (run.returncode, run.stdout) == (7, "typed")
    assert run.stderr == "oops\njamroom: no model call was recorded. The program ended first, with status 7.\n"
    assert "A base URL that is set in code" in command("record", "true").stderr


@pytest.mark.parametrize(
    ("victim", "number", "status", "reason"),
    [
        ("group", signal.SIGINT, 130, "interrupted"),
        ("jamroom", signal.SIGTERM, 143, "interrupted"),
        ("program", signal.SIGKILL, 137, "failed"),
        ("jamroom", signal.SIGKILL, -9, None),
    ],
)
def test_a_signal_loses_only_the_call_in_flight_and_leaves_no_process(model, victim, number, status, reason):
    in_flight, done = threading.Event(), threading.Event()
    model.reply = lambda body: "Yes, I hear you." if len(model.bodies) == 1 else str(in_flight.set() or done.wait(30))
    script = f"{CALL}\nimport subprocess; subprocess.Popen(['sleep', '60']); call('Hello there.'); call('Still there?')"
    arguments = [JAMROOM, "record", "--save", "run.jsonl", "--", sys.executable, "-c", script]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL, start_new_session=True) as run:
        assert in_flight.wait(30)
        family = psutil.Process(run.pid).children(recursive=True)
        program = next(each for each in family if each.name() == "sleep").parent()
        os.kill({"group": -run.pid, "jamroom": run.pid, "program": program.pid}[victim], number)
        assert run.wait(30) == status
    done.set()
    alive = psutil.wait_procs(family, 3)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    log = jamroom.open_transcript("run.jsonl")
    assert said(log)[:2] == [("user", "Hello there."), ("agent-1", "Yes, I hear you.")]
    assert (log.head.stop and log.head.stop.reason) == reason


def test_with_no_command_it_prints_the_variables_and_waits(model):
    with subprocess.Popen([JAMROOM, "record", "--save", "run.jsonl"], stdout=subprocess.PIPE, text=True) as run:
        name, _, url = run.stdout.readline().removeprefix("export ").strip().partition("=")
        subprocess.run([sys.executable, "-c", f"{CALL}\ncall('Hello.')"], env={name: url}, check=True)
        run.send_signal(signal.SIGINT)
        assert run.wait(30) == 0
    assert jamroom.open_transcript("run.jsonl").ticks == 1
    assert "started by hand" in command("fork", "run.jsonl", "--at", 1).stderr


def test_a_full_disk_costs_the_record_and_not_the_call(model):
    script = f"{CALL}\ncall('Hello.' * 5000); call('Again.'); print('done')"
    limited = ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", JAMROOM]
    run = subprocess.run(
        [*limited, "record", "--save", "run.jsonl", sys.executable, "-c", script], capture_output=True, text=True
    )
    assert (run.returncode, run.stdout, len(model.bodies)) == (1, "done\n", 2)
    assert "jamroom: not saved" in run.stderr
