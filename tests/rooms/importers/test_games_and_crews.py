"""ChatArena, ChatDev and protoss."""

import sqlite3
from contextlib import closing

import pytest

from jamroom.engine.core.errors import BadInput
from jamroom.rooms.transcript.reader import open_transcript
from tests.rooms.importers.opening import captions, fixture, mentions, opened, reasons, said, stop, tokens

LEDGER = "CREATE TABLE ledger(channel, parent, sender, content, timestamp)"
ROWS = [
    ("hull", "general", "cy", "On it.", 10.5),
    ("general", None, "human", "@cy build it", 9),
    ("hull", "general", "bo", None, 11),
]


def ledger(path, *statements):
    database = sqlite3.connect(path, isolation_level=None)
    for statement in (*statements, LEDGER):
        database.execute(statement)
    database.executemany("INSERT INTO ledger VALUES (?, ?, ?, ?, ?)", ROWS)
    return closing(database)


@pytest.mark.parametrize("name", ["chatarena.json", "chatarena.csv"])
def test_visible_to_drives_the_views(name):
    log = fixture(name)
    views = {who: [message.seq for message in log.view(who)] for who in ("Zoé", "bo", "cy", "Moderator")}
    assert views == {"Zoé": [0, 2, 4], "bo": [1, 2, 3, 4], "cy": [1, 2, 3, 4], "Moderator": [0, 1, 2, 3, 4]}
    assert log.header.source.records_sight


def test_a_message_visible_to_nobody_is_seen_by_its_author_alone():
    log = opened('[{"agent_name": "a", "content": "x", "visible_to": []}, {"agent_name": "b", "content": "y"}]')
    assert [len(log.view(who)) for who in "ab"] == [2, 1]


def test_chatdev():
    log = fixture("chatdev.log")
    assert [(author, text) for author, kind, text in said(log) if kind == "message"] == [
        ("Code Reviewer", "The hand turns the wrong way:\n\n[1, 2, 3]"),
        ("Programmer", "Mended, voilà."),
    ]
    assert [kind for _, kind, _ in said(log)].count("note") == 5
    assert mentions(log) == {3: ["Programmer"], 4: ["Code Reviewer"]}
    assert reasons(log) == {3: "CodeReview, turn 0", 4: "CodeReview, turn 0"}
    assert captions(log) == ["Code Reviewer is told: ChatDev is a firm that makes clocks.\nYou review its code."]
    assert (tokens(log), stop(log)[0]) == ({"Code Reviewer": (31, 9)}, "finished")


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_ledger_opens_in_time_order_and_its_folder_is_untouched(tmp_path, journal):
    path = tmp_path / "a #1?.db"
    with ledger(path, f"PRAGMA journal_mode = {journal}"):
        pass
    before = path.read_bytes(), path.stat().st_mtime_ns
    log = open_transcript(path)
    assert [(m.desk, m.author, m.text) for m in log.messages] == [
        ("general", "human", "@cy build it"),
        ("hull", "cy", "On it."),
        ("hull", "bo", ""),
    ]
    assert (log.head.roster.desks["hull"], captions(log)) == (("cy", "bo"), ["#hull branches from general"])
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert list(tmp_path.iterdir()) == [path]


def test_rows_still_in_the_write_ahead_log_are_read_and_left_there(tmp_path):
    with ledger(tmp_path / "live.db", "PRAGMA journal_mode = wal"):
        for name in ("live.db", "live.db-wal"):
            (tmp_path / name.replace("live", "crashed")).write_bytes((tmp_path / name).read_bytes())
    before = (tmp_path / "crashed.db").read_bytes()
    assert len(open_transcript(tmp_path / "crashed.db").messages) == len(ROWS)
    assert (tmp_path / "crashed.db").read_bytes() == before  # a writer would have moved the rows into it


@pytest.mark.parametrize(
    ("schema", "complaint"),
    [
        ("CREATE TABLE other(x)", 'no table "ledger"'),
        ("CREATE TABLE ledger(channel, parent, sender)", 'no column "content"'),
        (
            "CREATE VIEW ledger(channel, parent, sender, content, timestamp) AS SELECT 1, 2, 3, 4, 5",
            'no table "ledger"',
        ),
    ],
)
def test_another_database_is_refused_by_what_it_lacks(tmp_path, schema, complaint):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.execute(schema)
    with pytest.raises(BadInput, match=complaint):
        open_transcript(tmp_path / "a.db")
