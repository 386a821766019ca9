"""Nothing runs or connects unasked, and no key gets out."""

import io
import json
import threading

import pytest

import jamroom
from jamroom.rooms.io.secrets import MASK
from tests.rooms.seats.making import calls, python, room_file, said, seated
from tests.rooms.seats.server import cut, refuses, says, sends

KEY = "sk-test/0123456789abcdefghij"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(params=["model", "command", "python", "selector"])
def stranger(request, server, tmp_path):
    """A room file with one kind of live seat, and a way to tell whether it has been run."""
    (tmp_path / "agents.py").write_text("open('ran', 'w').close()\ndef reply(turn): return 'Yes.'")
    top = 'task = "@bo well?"'
    agent = {"model": server.seat(), "command": {"command": ["touch", "ran"]}, "python": {"python": "agents.py:reply"}}
    if request.param == "selector":
        top = """desks = [{id = "ops", members = ["bo"], responder = "auto", selector = {command = ["touch", "ran"]}}]
                 cues = [{desk = "ops", text = "Well?"}]"""

    def ran():
        marks = server.calls[:] + [path.unlink() for path in tmp_path.glob("ran")]
        server.calls.clear()
        return bool(marks)

    return room_file(tmp_path, {"id": "bo", **agent.get(request.param, {})}, top=top), ran


def test_only_trust_runs_a_strangers_room_or_transcript(cli, stranger, tmp_path):
    (room, ran), saved = stranger, tmp_path / "run.jsonl"
    status, out, err = cli("run", room, "--save", saved)
    assert (status, out, saved.exists(), ran()) == (2, "", False, False)
    assert "--trust" in err
    with pytest.raises(jamroom.BadInput, match="trust=True"):
        jamroom.load(room)
    status, out, _ = cli("check", room)
    assert (status, "It would" in out, ran()) == (0, True, False)

    assert (cli("run", room, "--trust", "--save", saved)[0], ran()) == (0, True)
    for command in (["show"], ["report"], ["diff", saved], ["export", "-o", tmp_path / "run.html"]):
        assert (cli(*command, saved)[0], ran()) == (0, False)
    assert (cli("fork", saved, "--at", 0)[0], ran()) == (2, False)
    assert (cli("fork", saved, "--at", 0, "--trust")[0], ran()) == (0, True)


@pytest.mark.parametrize(("typed", "allowed"), [("y\n", True), ("\n", False), ("no\n", False), ("", False)])
def test_a_terminal_is_shown_the_exact_command_and_asked(cli, tmp_path, monkeypatch, typed, allowed):
    room = room_file(tmp_path, {"id": "bo", "command": ["touch", "ran", "a b", "\n  - only this\x1b[2K"]})
    monkeypatch.setattr("sys.stdin", Terminal(typed))
    monkeypatch.setattr("sys.stderr", screen := Terminal())
    assert (cli("run", room)[0], (tmp_path / "ran").exists()) == (0 if allowed else 2, allowed)
    assert rf"  - run touch ran 'a b' '\n  - only this\x1b[2K' in {tmp_path}" + "\n" in screen.getvalue()


def test_a_function_in_the_seat_needs_no_consent(tmp_path):
    room = room_file(tmp_path, {"id": "bo", "command": ["touch", "ran"]})
    assert said(jamroom.load(room, agents={"bo": lambda turn: "Mine."}).run()) == ["Mine."]
    assert not (tmp_path / "ran").exists()


def test_the_model_flag_is_consent_for_itself_alone(cli, server, tmp_path, monkeypatch):
    monkeypatch.setenv("BANK", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    for seat, flags, shown in [
        (server.seat(api_key_env="BANK"), server.flags, f"the value of $BANK to {server.url}"),
        (server.seat(base_url=server.url + "/theirs"), ["--model", "tiny"], f"the chat to {server.url}/theirs"),
    ]:
        status, _, err = cli("run", room_file(tmp_path, seat), *flags)
        assert (status, shown in err, KEY in err, server.calls) == (2, True, False, [])
    assert cli("run", room_file(tmp_path, {"id": "bo"}), "--model", "tiny")[0] == 0
    assert len(server.calls) == 1


def test_every_variable_that_would_be_sent_is_named(cli, server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    (action,) = json.loads(cli("check", room_file(tmp_path, server.seat()), "--json")[1])["would"]
    assert (
        action
        == f"send the chat and the value of $OPENAI_API_KEY and $OPENAI_ORG_ID to {server.url}, for the model tiny"
    )


@pytest.mark.parametrize(
    "answer",
    [
        refuses(401, f"Incorrect key: {KEY}."),
        refuses(401, "x" * 260 + KEY),
        sends(500, KEY.replace("/", "%2F")),
        sends(200, KEY.replace("/", r"\/")),
        says("It is ", KEY[:9], KEY[9:]),
        cut("It is ", KEY[:-1]),
    ],
)
def test_a_key_that_the_server_echoes_is_never_shown_or_saved(cli, server, tmp_path, monkeypatch, answer):
    monkeypatch.setenv("MINE", KEY + "\r\n")
    server.will(answer)
    room = room_file(tmp_path, server.seat(api_key_env="MINE"))
    _, out, err = cli("run", room, "--trust", "--save", tmp_path / "run.jsonl")
    assert server.calls[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY[:7] not in out + err + (tmp_path / "run.jsonl").read_text()


def test_half_a_key_does_not_stream_to_the_screen(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    seen, shown = threading.Event(), []
    server.will(says("It is " + KEY[:20], seen, KEY[20:]))
    room = seated(server.seat())
    reply = room.seats["bo"].answer(room.begin(), lambda text: (shown.append(text), seen.set()))
    assert (shown[0], reply.text) == ("It is", f"It is {MASK}")


def test_a_key_that_a_program_prints_is_hidden(monkeypatch):
    monkeypatch.setenv("OTHER_API_KEY", KEY)
    code = "import os, sys; print(os.environ['OTHER_API_KEY']); sys.exit(os.environ['OTHER_API_KEY'])"
    (call,) = calls(seated({"id": "bo", "command": python(code)}).run())
    assert (call.reply.strip(), call.printed, call.error) == (MASK, MASK, f"it exited with status 1: {MASK}")


def test_a_placeholder_key_garbles_nothing(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "Fine")
    assert said(seated(server.seat()).run()) == ["Fine."]


@pytest.mark.parametrize(
    "written",
    [
        lambda url: {"base_url": url.replace("//", "//me:hunter2hunter2@")},
        lambda url: {"base_url": url + "?key=hunter2hunter2"},
        lambda url: {"base_url": f"{url}/hunter2-in-the-environment"},
        lambda url: {"api_key_env": "sk-hunter2hunter2"},
        lambda url: {"api_key_env": "gsk_hunter2hunter2hunter2"},
    ],
)
def test_a_key_in_the_settings_is_refused_without_being_repeated(cli, server, tmp_path, monkeypatch, written):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2-in-the-environment")
    ((key, value),) = written(server.url).items()
    for agent, flags in [(server.seat(**{key: value}), []), (server.seat(), ["--set", f"agents.bo.{key}={value}"])]:
        for command in (["run", "--trust"], ["check", "--json"]):
            status, out, err = cli(*command, room_file(tmp_path, agent), *flags)
            assert (status, "hunter2" in out + err, server.calls) == (2, False, [])


@pytest.mark.parametrize(("value", "message"), [("", "which is not set"), ("hunter2\nhunter2", "no key has")])
def test_an_unusable_key_is_refused_by_its_name(cli, server, tmp_path, monkeypatch, value, message):
    monkeypatch.setenv("MINE", value)
    status, _, err = cli("run", room_file(tmp_path, server.seat(api_key_env="MINE")), "--trust")
    assert (status, "$MINE" in err, message in err, "hunter2" in err) == (2, True, True, False)
