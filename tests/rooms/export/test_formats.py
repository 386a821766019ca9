import csv
import json
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import jamroom
from jamroom.engine.core.events import Message
from jamroom.engine.log.header import Header
from jamroom.engine.log.log import Log
from jamroom.rooms.export import markdown
from jamroom.rooms.export.page_text import laid_out
from jamroom.rooms.export.registry import EXPORTERS, export
from jamroom.rooms.roomfile.catalogue import builtin_paths
from tests.foreign import lines, talk
from tests.making import played, scripted

HOSTILE = '</script><script>alert(1)</script><!-- <img src=x onerror="alert(2)"> $title ${data} \x1b[2J'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def exported(log, path):
    export(log, path)
    return path.read_bytes().decode()


def rows_of(log, tmp_path):
    export(log, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def imported(tmp_path, *said):
    (tmp_path / "theirs.jsonl").write_text(lines(*said))
    return jamroom.open_transcript(tmp_path / "theirs.jsonl")


@pytest.mark.parametrize("name", builtin_paths())
def test_every_room_exports_whole_in_every_format(name, tmp_path):
    log = jamroom.load(name).run()

    html, md, *_ = (exported(log, tmp_path / f"run{ending}") for ending in EXPORTERS)
    page = Page(html)
    assert all(message.text in page.text for message in log.messages) and log.summary.stop.detail in page.text
    links = [attributes["href"] for _, attributes in page.tags if attributes.get("class") == "finding"]
    assert links == ["#tick={}&to={}".format(*finding.ticks) for finding in log.findings]
    assert md.count("** · tick ") == len(log.messages)
    assert [int(row["tick"]) for row in rows_of(log, tmp_path)] == list(range(log.ticks + 1))
    assert jamroom.open_transcript(tmp_path / "run.jsonl").events == log.events


def test_our_format_exports_to_the_same_bytes(cli, launch, small_pages):
    out = launch.with_name("again.jsonl")
    assert cli("export", launch, "-o", out) == (0, f"Wrote {out}: 46 messages.\n", "")
    assert [path.read_bytes() for path in launch.parent.iterdir()] == [launch.read_bytes()] * 2


@pytest.mark.parametrize("as_lines", [False, True])
def test_an_imported_log_reopens_the_same(tmp_path, as_lines, small_pages):
    records = [json.loads(line) for line in lines(("Ада Парк", "@bo \x9b\x00 hi"), *talk(30)).splitlines()]
    records += [
        {"role": "system", "content": "Be brief."},
        {"role": "assistant", "name": "bo", "tool_calls": [{"id": "1", "function": {"name": "ls"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "a.txt", "usage": {"prompt_tokens": 3}},
        {"role": "Lead (termination condition)", "content": "Max rounds reached."},
    ]
    (tmp_path / "theirs").write_text("\n".join(map(json.dumps, records)) if as_lines else json.dumps(records))
    theirs = jamroom.open_transcript(tmp_path / "theirs")
    export(theirs, tmp_path / "ours.jsonl")
    ours = jamroom.open_transcript(tmp_path / "ours.jsonl")
    assert (ours.header, ours.events, ours.summary, ours.notices) == (theirs.header, theirs.events, theirs.summary, [])


def test_markup_in_a_page_stays_text(tmp_path):
    hostile = played(name=HOSTILE, task=HOSTILE, agents=[{"id": "ada", "brief": HOSTILE, "role": HOSTILE}])
    for number, log in enumerate([hostile, imported(tmp_path, (HOSTILE, HOSTILE), ("bo", f"```\n{HOSTILE}"))]):
        html = exported(log, tmp_path / f"{number}.html")
        page = Page(html)
        assert [tag for tag, _ in page.tags if tag in ("script", "img")] == ["script", "script"]
        assert not any(name.startswith("on") for _, attributes in page.tags for name in attributes)
        assert HOSTILE.replace("\x1b", "\\u001b") in page.text and "\x1b" not in html


def test_a_page_asks_the_network_for_nothing(tmp_path):
    html = exported(imported(tmp_path, ("ada", "See ![x](https://example.com/x.png)")), tmp_path / "out.html")
    addresses = [value for _, each in Page(html).tags for name, value in each.items() if name in ("href", "src")]
    assert all(address.startswith(("#", "data:")) for address in addresses)
    assert "default-src 'none'" in html and "url(" not in html


MARKUP = st.sampled_from(
    [*"\\`*_[]()<>|~&#!-+=:.$1a \n\t\r", "```", "~~~", "\n\n", "    ", "&lt;", "<b>", "1. ", "---"]
)


@given(author=st.lists(MARKUP).map("".join), text=st.lists(MARKUP, max_size=30).map("".join))
def test_markup_in_markdown_stays_text(author, text):
    room = played(agents=scripted(ada=[])).header.room
    log = Log.of(Header(room), [Message(0, 0, author, text), Message(1, 1, "ada", "The end.")])
    chat = "".join(piece for _, piece in markdown.export(log)).partition("## Chat\n")[2]
    page = Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(chat))
    assert {tag for tag, _ in page.tags} <= {"p", "strong", "blockquote", "br", "pre", "code", "em"}
    assert [tag for tag, _ in page.tags[-4:]] == ["p", "strong", "blockquote", "p"]
    if text.strip() and author.strip() and "```" not in text and "~~~" not in text:
        assert "".join(page.text.split()) == "".join(f"{author}·tick0{text}ada·tick1Theend.".split())


def test_code_keeps_its_shape_in_markdown(tmp_path):
    md = exported(imported(tmp_path, ("ada", "Try:\n```python\nif x:\n    y(*z)\n```\nOK?")), tmp_path / "out.md")
    assert md.endswith("> Try:\n>\n> ```python\n> if x:\n>     y(*z)\n> ```\n>\n> OK?\n")


@pytest.mark.parametrize("formula", ["=SUM(A1)", "+1", "-2+3", "@cmd", " =1", "\t=1", "\n=1", "＝1"])
def test_a_formula_in_a_table_stays_text(tmp_path, formula):
    row = rows_of(imported(tmp_path, ("=HYPERLINK(1)", formula)), tmp_path)[0]
    assert (row["speaker"], row["text"]) == ("'=HYPERLINK(1)", f"'{formula}")


def test_the_table_holds_the_gauges_of_each_tick(tmp_path, tmp_path_factory):
    script = scripted(ada=['Paint "all"\nof it.'], bo=["I disagree."], cy=["@ada I disagree."] * 12)
    log = played(task="go", agents=script, policy={"speaker": "round_robin", "max_ticks": 4})
    rows = rows_of(log, tmp_path)
    assert [row["tension"] for row in rows[:4]] == ["", "", "", "1.0"]
    assert (rows[1]["speaker"], rows[1]["text"]) == ("ada", 'Paint "all"\nof it.')
    assert int(rows[-1]["score"]) == log.summary.harmony.score
    assert float(rows[-1]["productivity"]) == round(log.summary.harmony.productivity, 4)
    longer = rows_of(jamroom.load("launch").run(), tmp_path_factory.mktemp("longer"))
    assert longer[-1]["recent_novelty"] != longer[-1]["novelty"]


@pytest.mark.parametrize(
    ("out", "words"),
    [("out.pdf", ".html, .md, .csv, .svg, .jsonl"), ("launch.jsonl", "reads that file"), ("no/a.md", "not exist")],
)
def test_a_bad_destination_is_refused(cli, launch, out, words):
    before = launch.read_bytes()
    status, _, error = cli("export", launch, "-o", launch.parent / out)
    assert status == 2 and words in error
    assert [path.read_bytes() for path in launch.parent.iterdir()] == [before]


def test_no_file_holds_a_raw_control_or_bidi_override_and_json_keeps_the_text(cli, tmp_path):
    text = "pay \u202eevil\u2066 \x1b[2J\x9b"
    saved, table = tmp_path / "saved.jsonl", tmp_path / "sweep.csv"
    printed = cli("run", "launch", "--set", f"task={text}", "--set", f"name={text}", "--save", saved, "--json")[1]
    cli("sweep", "launch", "--vary", f"about=x,{text.replace('[', '')}", "--rooms", 1, "--csv", table)
    log = jamroom.open_transcript(saved)
    written = [exported(log, tmp_path / f"out{ending}") for ending in EXPORTERS]
    for each in (*written, printed, saved.read_text("utf-8"), table.read_text("utf-8")):
        assert not set(each) & set("\u202e\u2066\x1b\x9b")
    assert log.messages[0].text == json.loads(printed)["room"] == text


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("# Plan\n- **one** `x`\n- <b>", "<h3>Plan</h3><ul><li><strong>one</strong> <code>x</code></li><li>&lt;b&gt;"),
        ("0. zero\n7. seven", '<li value="0">zero</li><li value="7">seven</li>'),
        ("| a | b |\n|-|-|\n| `ls | wc` | STOP |", '<div class="text" dir="auto">| a | b |'),
        ("- edit __init__.py for 2*3*4", "<li>edit __init__.py for 2*3*4</li>"),
        ("See [this](https://example.com).", 'this <span class="dim">(https://example.com)</span>'),
    ],
)
def test_the_page_lays_markdown_out_and_loses_no_mark_of_a_word(tmp_path, text, html):
    assert html in exported(imported(tmp_path, ("ada", text)), tmp_path / "out.html")


@pytest.mark.parametrize(
    "text",
    [
        "Use `f`:\ndef f(*args):\n    return 1",
        "# set up\nfor x in y:\n\n    go(x)",
        "Try `this`:\n\n  a: 1\n  b: 2",
        "1. Run\n   if x:\n       y()",
        "The patch:\n- old = 1\n+ new = 2",
        "@@ -1,2 +1 @@\n- gone\n- too",
        "In `a.py`:\n keep\n- gone\n keep",
    ],
)
def test_unfenced_code_and_diffs_are_shown_as_written(text):
    assert laid_out(Message(0, 0, "ada", text), {}) is None


def test_nested_lists_and_fenced_diffs_are_still_laid_out():
    html = laid_out(Message(0, 0, "ada", " Plan:\n1. one\n   more\n    - two\n\n```\n+ new\n    x\n```"), {})
    assert "<ul><li>two</li></ul>" in html and "<code>+ new\n    x</code>" in html
