import json
import re

import pytest

import jamroom
from jamroom.engine.core.events import Message
from jamroom.rooms.export.redaction import Redactor, redacted
from jamroom.rooms.export.registry import EXPORTERS
from tests.foreign import lines
from tests.making import played, scripted
from tests.recording.test_saved import RECORDING

KEY = "ghp_" + "a1B2c3" * 6


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kim.O'Neil+x@mail.example.co.uk, kim.o'neil+x@mail.example.co.uk.", "[email 1], [email 1]."),
        (r'send({"to": "hi\nkim@example.com"}) ?to=kim%40example.com', r'send({"to": "hi\n[email 1]"}) ?to=[email 1]'),
        ("+44 20 7946 0958 or 020 7946 0111 or 06.12.34.56.78", "[phone 1] or [phone 2] or [phone 3]"),
        ("(555) 010-4477, 555.010.4477", "[phone 1], [phone 1]"),
        ("5550104477 is my phone: 5550104477", "[phone 1] is my phone: [phone 1]"),
        ("4111 1111 1111 1111, 4111111111111111, 3782 822463 10005", "[card 1], [card 1], [card 2]"),
        (f"token {KEY}", "token [key 1]"),
    ],
)
def test_each_value_gets_one_placeholder(text, expected):
    assert Redactor([text], [], keys_only=False, keys=()).text(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14 09:30:00, 01.02.2026 10:15, 03-04-2026, 2023 2024 2025 2026",
        "created 1767225600 or 1767225600123, order 4111111111111112",
        "@bo: npm i left-pad@1.3.0 on 192.168.100.200",
        "0.123456789012 and 1,234,567.89 and 100 200 300 400",
        "550e8400-e29b-41d4-a716-046655440000",
    ],
)
def test_dates_ids_and_figures_stay(text):
    assert Redactor([text], [], keys_only=False, keys=()).text(text) == text


@pytest.mark.parametrize("ending", EXPORTERS)
def test_no_format_keeps_a_value(cli, tmp_path, ending):
    values = ["kim@example.com", "555-010-4477", "4111 1111 1111 1111", "Okafor"]
    settings = [word for key in ("task", "name") for word in ("--set", f"{key}={' and '.join(values)}")]
    cli("run", "launch", *settings, "--save", tmp_path / "run.jsonl")
    out = tmp_path / f"out{ending}"
    printed = cli("export", tmp_path / "run.jsonl", "-o", out, "--redact-also", "(?i)okafor", "--json")[1]
    assert {"email", "phone", "card", "redacted"} == set(json.loads(printed)["redacted"])
    written = out.read_text("utf-8")
    assert "email 1" in written and not [value for value in values if value in written]


def test_mentions_move_with_their_text_and_a_name_can_be_redacted():
    log = played(task="Mail kim.long.name@example.com, @ada and @bo.", agents=scripted(ada=["Done."], bo=["OK."]))
    copy, _ = redacted(log, [re.compile(r"\bada\b")])
    task = copy.messages[0]
    assert [task.text[span.start : span.end] for span in task.spans] == ["@[redacted 1]", "@bo"]
    assert [len(copy.view(who)) for who in copy.participants()] == [len(log.view(who)) for who in log.participants()]


def test_a_recording_opens_and_traces_as_before_whichever_words_go(cli, tmp_path):
    log = jamroom.open_transcript(RECORDING)
    said = " ".join(event.text for event in log.events if type(event) is Message)
    for word in sorted(set(re.findall(r"\b[A-Za-z]{7,}\b", said)))[:12]:
        out = tmp_path / f"{word}.jsonl"
        assert cli("export", RECORDING, "-o", out, "--redact-also", word)[0] == 0
        copy = jamroom.open_transcript(out)
        assert jamroom.trace(copy, "[redacted 1]") == jamroom.trace(log, word), word
        for number in range(len(log.calls.exchanges)):
            assert copy.calls.request_text(number) == log.calls.request_text(number).replace(word, "[redacted 1]")
            assert word not in json.dumps(copy.calls.response(number))


def test_a_cut_through_a_value_leaves_none_of_it():
    log = jamroom.open_transcript(RECORDING)
    number, (seq, _, end) = next((n, wire.cut[0]) for n, wire in enumerate(log.calls.wires) if wire.cut)
    text = log.messages[seq].text
    copy, _ = redacted(log, [re.compile(re.escape(text[end - 12 : end + 4]))])
    sent = [item.text for item in copy.calls.request(number).items]
    assert any(f"{text[end - 20 : end - 12]}[redacted 1]" in each for each in sent)
    assert not any(text[end - 12 : end] in each for each in sent)


@pytest.mark.parametrize(("pattern", "words"), [("(", "not a regular expression"), (r"\w+", "the file's format needs")])
def test_a_bad_pattern_is_refused_and_nothing_is_written(cli, launch, pattern, words):
    status, _, error = cli("export", launch, "-o", launch.with_suffix(".md"), "--redact-also", pattern)
    assert status == 2 and words in " ".join(error.split()) and not launch.with_suffix(".md").exists()


@pytest.mark.parametrize("ending", [".html", ".md", ".csv", ".jsonl"])
def test_a_key_is_masked_even_without_the_flag(cli, tmp_path, ending):
    (theirs := tmp_path / "theirs.jsonl").write_text(lines(("ada", f"Use {KEY}"), ("bo", "Ask kim@example.com")))
    assert cli("export", theirs, "-o", out := tmp_path / f"out{ending}")[0] == 0
    assert KEY not in (written := out.read_text("utf-8")) and "key 1" in written and "kim@example.com" in written


def test_the_export_of_a_recording_is_its_owners_alone(cli, tmp_path):
    cli("export", RECORDING, "-o", out := tmp_path / "out.html")
    assert out.stat().st_mode & 0o077 == 0
