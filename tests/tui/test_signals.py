"""However a command is ended, the terminal is put back and the transcript has its stop."""

import os
import pty
import select
import signal
import subprocess
import sys
import termios

import pytest

import jamroom
from jamroom.rooms.io.escaping import command_line
from tests.rooms.seats.making import eventually

JAMROOM = [sys.executable, "-m", "jamroom"]


def read_until(terminal, wanted):
    drawn = b""
    while wanted not in drawn:
        assert select.select([terminal], [], [], 30)[0], drawn
        drawn += os.read(terminal, 1 << 16)
    return drawn


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP", "closed"])
def test_the_screen_is_put_away(ending, tmp_path):
    near, far = pty.openpty()
    before, number = termios.tcgetattr(far), getattr(signal, ending, signal.SIGHUP)
    command = [*JAMROOM, "watch", "launch", "--save", tmp_path / "run.jsonl"]
    with subprocess.Popen(command, stdin=far, stdout=far, stderr=far) as process:
        try:
            read_until(near, b"playing")
            if ending == "closed":
                os.close(near)
            process.send_signal(number)
            if ending != "closed":
                assert b"\x1b[?1000l" in read_until(near, b"Saved the run") and termios.tcgetattr(far) == before
            assert process.wait(30) == 128 + number
        finally:
            process.kill()
            for descriptor in (far,) if ending == "closed" else (far, near):
                os.close(descriptor)
    assert jamroom.open_transcript(tmp_path / "run.jsonl").summary.stop.reason == "interrupted"


@pytest.mark.parametrize("tempo", [["--paused"], ["--bpm", "0"]])
def test_a_terminal_that_closes_with_no_signal_ends_the_screen(tempo, tmp_path):
    near, far = pty.openpty()
    endless = ["launch", "--set", "speaker=round_robin", "--set", "cues=[]", "--ticks", "100000000"]
    command = [*JAMROOM, "watch", *endless, *tempo, "--save", tmp_path / "run.jsonl"]
    with subprocess.Popen(command, stdin=far, stdout=far, stderr=far) as process:
        try:
            read_until(near, b"armony")
            os.close(near)
            assert process.wait(30) == 128 + signal.SIGHUP
        finally:
            process.kill()
            os.close(far)
    assert jamroom.open_transcript(tmp_path / "run.jsonl").summary.stop.reason == "interrupted"


def test_a_silent_run_hears_a_signal_on_the_very_tick(cli, monkeypatch):
    def speak_and_signal(turn):
        if turn.tick == 5:
            signal.raise_signal(signal.SIGHUP)
        return "More."

    monkeypatch.setattr("jamroom.engine.protocols.chat.protocol.simulated_line", speak_and_signal)
    status, out, _ = cli("run", "launch", "--set", "speaker=round_robin", "--set", "cues=[]", "--json")
    assert '"ticks":5,' in out and "interrupted" in out
    assert status == 128 + signal.SIGHUP


def test_a_temporary_file_goes_with_a_terminated_command(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([*JAMROOM, "show", "-"], stdin=subprocess.PIPE, env=environment) as process:
        process.stdin.write(b"ada: hello\n" * 50_000)
        eventually(lambda: any(path.stat().st_size for path in tmp_path.glob("jamroom-*")))
        process.terminate()
        assert process.wait(30) == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_redirected_output_is_utf8_whatever_the_code_page():
    done = subprocess.run(
        [*JAMROOM, "run", "jam", "--ticks", "0", "--set", "task=小明 ☕"],
        capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )  # fmt: skip
    assert "小明 ☕" in done.stdout.decode()


def test_a_command_is_quoted_for_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    words = ["jamroom", r"C:\My runs\a.jsonl", "task=a&b", 'say "hi"', "C:\\a b\\"]
    assert command_line(words) == 'jamroom "C:\\My runs\\a.jsonl" "task=a&b" "say ""hi""" "C:\\a b\\\\"'


@pytest.mark.parametrize(("flags", "said"), [([], "nothing was kept"), (["--save-runs", "kept"], "are kept in kept,")])
def test_a_stopped_bench_says_what_it_kept(cli, monkeypatch, tmp_path, flags, said):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("jamroom.tui.cli.bench.run_plan", lambda *_, **__: signal.raise_signal(signal.SIGINT))
    status, out, error = cli("bench", "werewolf", *flags)
    assert (status, out) == (130, "") and said in error
