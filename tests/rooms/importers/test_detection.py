"""Telling formats apart, files as people save them, damage and limits."""

import json
import re

import pytest

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput
from jamroom.rooms.importers.registry import IMPORTERS
from jamroom.rooms.transcript.reader import open_transcript
from tests.rooms.importers.opening import FIXTURES, FORMAT_OF, captions, fixture, opened, said, source

SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "no colour": lambda text: re.sub(r"\x1b\[\d+m", "", text).encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "blank lines around": lambda text: f"\n \n{text}\n\n".encode(),
    "zeros after a crash": lambda text: text.encode() + bytes(64),
}


def message(name="ada", content="hi"):
    return json.dumps({"role": "user", "name": name, "content": content})


def damaged_lines(log):
    return [int(re.search(r"line (\d+)", notice)[1]) for notice in log.notices]


def test_each_format_has_a_fixture_unless_its_test_builds_one():
    assert {path.name for path in FIXTURES.iterdir()} == set(FORMAT_OF)
    assert set(IMPORTERS) - set(FORMAT_OF.values()) == {"protoss", "langgraph", "ag2-hub", "pydantic-ai", "vcr"}


@pytest.mark.parametrize("name", FORMAT_OF)
def test_a_file_is_known_by_its_content_however_it_was_saved(name):
    clean = fixture(name)
    assert (clean.header.source.format, clean.notices) == (FORMAT_OF[name], [])
    assert opened(source(name), FORMAT_OF[name]).events == clean.events
    for way, save in SAVED.items():
        log = opened(save(source(name)))
        assert (log.events, log.notices) == (clean.events, []), way


@pytest.mark.parametrize("name", [name for name in FORMAT_OF if "csv" not in name])
def test_spaces_that_a_terminal_leaves_at_the_ends_of_lines_change_no_speaker(name):
    padded = opened(source(name).replace("\n", "  \n"))
    assert [each[:2] for each in said(padded)] == [each[:2] for each in said(fixture(name))]


@pytest.mark.parametrize("quoted", ["---------- Day 2 ----------", "---------- Notes ----------", "bo (to cy):"])
def test_a_line_like_another_formats_header_does_not_decide(quoted):
    assert opened(f"ada: hi\n{quoted}\nbo: yo\n").header.source.format == "text"


def test_format_overrides_the_content():
    text = f"ada: look at this\nbo (to cy):\n\nhello\n\n{'-' * 80}"
    assert [opened(text, format).messages[0].author for format in (None, "text")] == ["bo", "ada"]


def test_a_wrong_or_unknown_format_is_refused_by_name():
    with pytest.raises(BadInput, match="read as chatdev, it holds no messages"):
        opened(source("plain.txt"), "chatdev")
    with pytest.raises(BadInput, match='Did you mean "langchain"'):
        opened(source("plain.txt"), "langchian")


@pytest.mark.parametrize(
    "text",
    [
        "Once upon a time there was a harbour.\nIt had one rule.\nThe rule was this: no fog.\nAnd so on.",
        '{"name": "a-package", "version": "1.0", "author": "ada"}',
        '{"level": "info", "port": 80}\n{"level": "info", "port": 81}\n',
        "[]",
        "name,value\nCork,11\n",
        '{"env": [{"name": "PORT", "value": "80"}]}',
        "<div>\n<p> hello </p>\n<p> again </p>\n</div>",
        'Traceback (most recent call last):\n  File "a.py", line 1\n    f()\nValueError: no',
    ],
)
def test_an_unknown_format_is_refused_with_the_known_ones(text):
    with pytest.raises(BadInput) as refusal:
        opened(text)
    assert ", ".join(IMPORTERS) in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f'{message()}\n{message()[:30]}\n\n[1]\n{{"level": 1}}\n{message("bo")}\n', [2, 4, 5]),
        (f"{message()[:9]}\n{message()}\n{message('bo')}\n", [1]),
        (f"[\n{message()},\n{message()[:30]}\n{message('bo')}\n]", [3]),
        (f"[\n{message()},\noops,\n{message('bo')}\n]", [3]),
        (f'{{"messages": [\n{message()},\n{message("bo")},\n{message()[:30]}', [4]),
        (f"[{message()}]\n[{message()[:17]}\n[{message('bo')}]\n", [2]),
        (
            "".join(
                f"source='{who}' models_usage=None content='hi{end}\n"
                for who, end in (("ada", "'"), ("x", ""), ("bo", "'"))
            ),
            [2],
        ),
        ('speaker,text\nada,hi\nx,"never closed\nalone\nbo,hi\n', [3, 4]),
        ('speaker,text\nada,hi\nx,"never closed\nbo,"hi"\n', [3]),
    ],
)
def test_a_damaged_line_is_reported_by_number_and_the_rest_opens(text, lines):
    log = opened(text)
    assert said(log) == [("ada", "message", "hi"), ("bo", "message", "hi")]
    assert damaged_lines(log) == lines


def test_a_document_with_nothing_to_save_is_refused_by_line():
    with pytest.raises(BadInput, match="line 2 is damaged: it is not valid JSON"):
        opened('[\n{"role": "user", "cont')


def test_a_document_of_endless_faults_is_given_up_with_a_notice():
    log = opened(f"[{message()},\n" + '{"a": oops},\n' * 5000)
    assert len(log.messages) == 1
    assert captions(log) == ["too many errors: the file was not read beyond line 201"]


FORMS = {
    "lines": lambda rows: "\n".join(message(*row) for row in rows),
    "list": lambda rows: f"[{','.join(message(*row) for row in rows)}]",
    "text": lambda rows: "\n".join(f"{name}: {text}" for name, text in rows),
    "csv": lambda rows: "speaker,text\n" + "\n".join(map(",".join, rows)),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_limit_on_speakers(form):
    with pytest.raises(BadInput, match="limit of 10,000 speakers"):
        opened(FORMS[form]([(f"a{number}", "hi") for number in range(limits.SPEAKERS + 1)]))


@pytest.mark.parametrize("form", FORMS)
def test_the_limit_on_a_message(form):
    with pytest.raises(BadInput, match="limit of 16 MB"):
        opened(FORMS[form]([("ada", "hi"), ("bo", "x" * (limits.MESSAGE_BYTES + 1))]))


@pytest.mark.parametrize("name", ["magentic.json", "ag2_console.log", "table.csv", "plain.txt"])
def test_the_limit_on_a_document(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.write(source(name).encode() * 50)
        file.truncate(limits.DOCUMENT_BYTES + 1)  # sparse: it takes no disk
    with pytest.raises(BadInput, match="limit of 512 MB"):
        open_transcript(tmp_path / name)


def test_json_lines_has_no_limit_on_its_size(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 10)
    assert len(fixture("messages.jsonl").messages) == 7


@pytest.mark.parametrize(
    "form", ['{"role": "a", "content": X}', '[{"role": "a", "content": X}]', "[{'role': 'a', 'content': X}]"]
)
def test_the_limit_on_nesting(form):
    def nested(depth):
        inner = depth - 1 - form.startswith("[")
        return form.replace("X", "[" * inner + "]" * inner)

    assert len(opened(nested(limits.NESTING)).messages) == 1
    for depth in (limits.NESTING + 1, 100_000):
        with pytest.raises(BadInput, match="limit of 100 levels"):
            opened(nested(depth))


def test_brackets_in_a_text_are_not_nesting():
    text = '\\"' + "[{" * 200
    for form in ("lines", "list"):
        assert opened(FORMS[form]([("ada", text)])).messages[0].text == text
