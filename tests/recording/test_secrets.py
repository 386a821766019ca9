"""Secrets stay out of every file, and a replay still gives the program what it first got."""

import json
import random
import re
import stat
from pathlib import Path

import pytest
from msgspec.structs import replace

import jamroom
from jamroom.engine.core.events import Exchange
from jamroom.engine.llm.packing import escaped, pack, unpack
from jamroom.engine.log.log import Log
from jamroom.rooms.io.secrets import MASK, Secrets
from jamroom.rooms.recording.masking import MaskingHook
from tests.recording.conftest import fork_of
from tests.rooms.seats.making import seated

# They are joined here so that scanners do not take this file for a leak.
TOKEN = "ghp" + "_MADEUP0123456789abcdefghijklmnopqrst"
PEM = "-----BEGIN RSA PRIVATE" + " KEY-----\nMADEUPaaaabbbbccccdddd\nMADEUP==\n-----END RSA PRIVATE" + " KEY-----"
PRINTED = [
    TOKEN,
    PEM,
    PEM[:56],
    "use sk-" + "ant-api03-MADEUP0123456789abcdefgh now",
    "AKIA" + "MADEUP0123456789",
    "ls\nAWS_SECRET_ACCESS_KEY=/MADEUPaws44444/4444444444",
    "aws_secret_access_key = MADEUPaws4444444444",
    "redis://:MADEUP@cache:6379 and postgres://app:MADEUP@pw@db/shop",
    "export STRIPE_KEY=MADEUP1234",
    "ls\nDB_PASSWORD=MADEUPword",
    "  password: MADEUP1234",
    '{"client_secret": "MADEUP1234", "password": "MADEUP"}',
    "GET /x?api_key=MADEUP1234&page=2",
    "curl -H 'Authorization: Bearer MADEUPword'",
    "tool --key MADEUP1234",
    "Set-Cookie: sessionid=MADEUP1234abcd; Path=/",
    "Authorization: Token MADEUP1234",
    "https://hooks.slack" + ".com/services/T0/B0/MADEUP1234abcd5678efgh12",
    "https://files.invalid/x?sv=1&sig=MADEUP1234abcd%3D https://MADEUP1234abcd5678efgh@git.invalid/a",
    "mysql -uroot -pMADEUP1234; curl -u bob:MADEUP1234 x",
    "Server=db;Pwd=MADEUP1234; <password>MADEUP1234</password>",
    "machine db login bob password MADEUP1234",
    "DB_PASSWORD=a1b2&MADEUP;1\nPASSPHRASE=MADEUP1234",
    '{"auth": "MADEUP1234abcd5678==", "token": "MADEUP1234abcd5678"}',
    'DB_PASSWORD="correct MADEUP horse" {"password": "two MADEUP"}',
    "Incorrect API key provided: MADEUP1234abcd",
]
ORDINARY = [
    """{"password": "Enter your password"} print("password: ", user, "and more")""",
    'api_key = os.environ["OPENAI_API_KEY"]; password = get_password2(user); token = self.access_token',
    "OPENAI_API_KEY=your-key-here-12345 DB_PASSWORD=${DB_PASSWORD} SSH_KEY=/home/ann/.ssh/id_ed25519",
    '{"key": "order-12345678", "next_page_token": "abc123456789", "secret": "elephant", "max_tokens": 4096}',
    "The key: patience. Forgot your password: contact support. A task-list-of-twenty-things-in-2026.",
    "postgres://user:password@localhost http://localhost:8080/a@b PRIMARY_KEY=customer_id_2",
    "https://shop.invalid/?key=colour&token=12 mysql -p --port=3306; curl -u $USER:${PASS_1} x",
]


@pytest.mark.parametrize("spelt", [str, json.dumps], ids=["plain", "in a tool call"])
def test_a_secret_is_known_by_its_shape_or_its_name(spelt):
    hidden = Secrets().hidden
    assert [text for text in PRINTED if "MADEUP" in hidden(spelt(text))] == []
    assert [hidden(spelt(text)) for text in ORDINARY] == list(map(spelt, ORDINARY))


@pytest.mark.parametrize(
    "words",
    [
        ["--key", "MADEUPword"],
        ["--hf-token=MADEUPword"],
        ["-H", "Authorization: Bearer MADEUP12"],
        ["-u", "ann:MADEUP1"],
    ],
)
def test_the_recorded_command_holds_no_key(words):
    saved = MaskingHook().command(["app", *words, "--top", "3"])
    assert "MADEUP" not in str(saved) and saved[-2:] == ("--top", "3") and len(saved) == len(words) + 3


def test_a_secret_is_masked_wherever_it_is_repeated_and_the_file_is_private(start, model, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://app:MADEUP-in-url@db/shop")
    Path("run.jsonl").touch(0o644)
    session, model.reply = start(), lambda body: "So it is MADEUP1234."
    session.post("Is MADEUP1234 or MADEUP-in-url right?", "\n".join(PRINTED))
    session.end()
    assert "MADEUP" not in session.path.read_text() and TOKEN in str(model.bodies)
    assert stat.S_IMODE(session.path.stat().st_mode) == 0o600


@pytest.mark.parametrize("ending", ["jsonl", "html", "md"])
def test_an_export_masks_what_an_older_recording_kept(start, model, cli, monkeypatch, ending):
    with monkeypatch.context() as unmasked:
        unmasked.setattr(Secrets, "spans", lambda self, text: [])
        session, model.reply = start(), lambda body: "Found it."
        talk = [{"role": "system", "content": "You are coder. DB_PASSWORD=MADEUPword"}, f"{TOKEN} is yours, @coder."]
        session.post(*talk, api_key="MADEUP-field-1")
        session.post(*talk, {"role": "assistant", "content": "Found it."}, PEM)
        session.end()
    header, rest = session.path.read_text().split("\n", 1)
    program = {"program": {"command": ["app", "--key", "MADEUPflag"]}}
    session.path.write_text(f"{json.dumps(json.loads(header) | program)}\n{rest}")
    assert "MADEUP" in session.path.read_text()
    out = Path(f"out.{ending}")
    assert cli("export", "run.jsonl", "-o", out)[0] == 0
    assert "MADEUP" not in out.read_text() and stat.S_IMODE(out.stat().st_mode) == 0o600
    if ending == "jsonl":
        log = jamroom.open_transcript(out)
        texts = ["You are coder. DB_PASSWORD=[key]", "[key] is yours, @coder.", "Found it.", "[key]"]
        assert [re.sub(r" \d]", "]", item.text) for item in log.calls.request(1).items] == texts
        assert [log.messages[0].text[each.start : each.end] for each in log.messages[0].spans] == ["@coder"]


def test_a_live_seats_transcript_is_masked_and_private(tmp_path):
    (tmp_path / "printed").write_text("\n".join(PRINTED))
    room = seated({"id": "bo", "command": ["cat", str(tmp_path / "printed")]})
    room.save(path := tmp_path / "run.jsonl")
    room.run()
    assert MASK in path.read_text() and "MADEUP" not in path.read_text()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.fixture
def writes_files(start, model, monkeypatch):
    """A recording whose reply holds a password, a token that a tool printed, an image and a literal mask."""
    monkeypatch.setenv("DB_PASSWORD", 'MADEUP"pass/1')
    text = f'pw MADEUP"pass/1\n{TOKEN} <img src="data:image/png;base64,iVBORw0KGgoAAAAN"> {MASK}'
    session, model.reply = start(), lambda body: f"!write {json.dumps({'text': text})}"
    answer = session.post(f"Use {TOKEN}")
    log = session.end()
    assert "MADEUP" not in session.path.read_text()
    return log, answer


def test_a_replay_gives_the_reply_as_it_first_was(start, model, writes_files):
    log, answer = writes_files
    replay = start(fork=fork_of(log))
    assert replay.post(f"Use {TOKEN}") == answer and len(model.bodies) == 1
    assert start(fork=fork_of(replay.end())).post(f"Use {TOKEN}") == answer


def test_a_replay_stops_if_a_secret_is_not_set(start, model, monkeypatch, writes_files):
    monkeypatch.delenv("DB_PASSWORD")
    status, message = start(fork=fork_of(writes_files[0])).post(f"Use {TOKEN}")
    assert status == 400 and "Set DB_PASSWORD to the value that it had" in message and len(model.bodies) == 1


def test_what_is_saved_of_a_secret_does_not_depend_on_its_value(start, model, monkeypatch):
    saved = []
    for password in ("MADEUP-one-1", "MADEUP-other-2"):
        monkeypatch.setenv("DATABASE_URL", f"postgres://app:{password}@db/shop")
        session, model.reply = start(), lambda body, password=password: f"It is {password}."
        answer = session.post("Which?")
        log = session.end()
        saved.append(log.calls.wires[0].omitted)
        replay = start(fork=fork_of(log))
        assert replay.post("Which?") == answer
        replay.end()
    assert saved[0] == saved[1] != ()


def test_a_password_that_the_model_made_up_is_asked_for_by_name(start, model, monkeypatch):
    session, model.reply = start(), lambda body: "Use DB_PASSWORD=MADEUP-new-1"
    answer = session.post("Pick one.")
    log = session.end()
    replay = start(fork=fork_of(log))
    assert "Set JAMROOM_SECRET_1" in replay.post("Pick one.")[1]
    replay.end()
    monkeypatch.setenv("JAMROOM_SECRET_1", "MADEUP-new-1")
    assert start(fork=fork_of(log)).post("Pick one.") == answer


def test_a_replay_stops_at_the_placeholders_of_an_older_recording(start, writes_files):
    log = writes_files[0]
    events = [replace(e, wire=replace(e.wire, omitted=())) if type(e) is Exchange else e for e in log.events]
    status, message = start(fork=fork_of(Log.of(log.header, events))).post(f"Use {TOKEN}")
    assert status == 400 and "Record it again" in message


def test_grep_finds_what_a_prompt_holds(start):
    session, values = start(), ["ann.lee@example.com", "ann.lea@example.com", "555 0100 1234", "555 0100 1299"]
    for value in values:
        prompt = f"You are clerk, and you help with orders and refunds. Reach the customer at {value} if you need to."
        session.post({"role": "system", "content": prompt}, "Hello.")
    session.end()
    assert [value for value in values if value not in session.path.read_text()] == []


def test_packing_loses_nothing_and_splits_no_word():
    chance = random.Random(1)
    for _ in range(300):
        words = ["".join(chance.choices("abé@.", k=chance.randint(1, 30))) + chance.choice(' \n"') for _ in range(30)]
        old = "".join(words)
        cut = chance.randrange(len(old))
        message = old[chance.randrange(len(old)) :][:80]
        base, text = escaped(old), escaped(old[:cut] + "X" + old[cut + chance.randint(0, 40) :])
        pieces = pack(text, base, [(0, message, 0, len(message))])
        assert unpack(pieces, base, [message].__getitem__) == text
        saved = "\0".join([base, message, *(piece for piece in pieces if type(piece) is str)])
        assert [word for word in re.findall("[abé@.X]+", text) if word not in saved] == []
