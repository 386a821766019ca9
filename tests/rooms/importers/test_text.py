"""Plain text, IRC and CSV."""

import pytest

from tests.rooms.importers.opening import captions, fixture, mentions, opened, said


def pairs(text):
    return [(author, text) for author, _, text in said(opened(text))]


def test_plain_text_goes_on_over_lines_that_only_look_like_speakers():
    log = fixture("plain.txt")
    assert said(log) == [
        ("Zoé", "message", "When can we sail, @Deck Hand?"),
        (
            "Deck Hand",
            "message",
            "At 06:40.\nHere is the plan: leave early.\nNote: bring coats.\n\n```yaml\nport: Cork\n```",
        ),
        ("System", "note", "cy has left"),
        ("Zoé", "message", "Agreed."),
    ]
    assert (mentions(log), captions(log)) == ({0: ["Deck Hand"]}, ["Harbour meeting"])


@pytest.mark.parametrize(
    "form",
    [
        "{}: {}",
        "{}：{}",
        "**{}:** {}",
        "**{}**: {}",
        "[12:00] {}: {}",
        "2025-03-01 12:00:01 {}: {}",
        "{}:\n{}\n",
        "{} : {}",
    ],
)
def test_ways_of_writing_a_speaker(form):
    spoken = [
        ("李明", "你好"),
        ("Maria de la Cruz", "see http://a.example: it's up"),
        ("agent_2", "ok"),
        ("عمر", "نعم"),
    ]
    assert pairs("\n".join(form.format(*each) for each in spoken)) == spoken


def test_a_chat_that_quotes_json_is_still_a_chat():
    text = 'ada: what does this record mean?\n{"role": "user", "content": "hi"}\nbo: it is a message from a user'
    assert [author for author, _ in pairs(text)] == ["ada", "bo"]


def test_irc():
    log = fixture("irc.log")
    assert said(log) == [
        ("system", "note", "Log opened on Saturday"),
        ("system", "note", "bo has joined #harbour"),
        ("Zoé", "message", "bo: when can we sail?"),
        ("bo", "message", "note: the tide turns at six"),
        ("bo", "message", "* bo points at the chart"),
        ("cy", "message", "zoé, ask @bo again"),
    ]
    assert mentions(log) == {2: ["bo"], 5: ["Zoé", "bo"]}
    assert log.messages[2].spans[0].end == len("bo")


@pytest.mark.parametrize("stamp", ["", "12:00 ", "[2025-03-01 12:00:01] ", "[9:05 PM] ", "2025-03-01T12:00:01\t"])
def test_irc_timestamps(stamp):
    assert pairs(f"{stamp}<a> hi\n{stamp}<b|away>\n") == [("a", "hi"), ("b|away", "")]


@pytest.mark.parametrize(
    ("deed", "author"),
    [
        ("gives channel operator status to bo", "system"),
        ("removes channel half-operator status from bo", "system"),
        ("gives voice to bo", "system"),
        ("removes ban on *!*@ferry.example", "system"),
        ("removes user limit", "system"),
        ("has kicked bo from #ferry (late)", "system"),
        ("has changed the topic to: tides", "system"),
        ("gives bo the chart", "ada"),
        ("removes her hat", "ada"),
    ],
)
def test_a_channel_event_in_hexchat_is_not_speech(deed, author):
    assert pairs(f"Mar 02 09:00:01 <ada>\thi\nMar 02 09:00:02 *\tada {deed}\n")[1][0] == author


def test_weechat_with_nicks_in_brackets():
    lines = ["<@ada>\thi", "<bo>\tho", "<--\tbo has quit"]
    text = "".join(f"2026-03-02 09:00:01\t{line}\n" for line in lines)
    assert pairs(text) == [("ada", "hi"), ("bo", "ho"), ("system", "bo has quit")]


def test_csv():
    log = fixture("table.csv")
    assert said(log) == [
        ("Zoé", "message", "When can we sail, @Deck Hand?"),
        ("Deck Hand", "message", 'At 06:40.\nBring the "big" coats.'),
        ("Zoé", "message", "=SUM(A1)"),
    ]
    assert mentions(log) == {0: ["Deck Hand"]}


@pytest.mark.parametrize(
    "text",
    [
        "speaker;text\nada;a, b\nbo;c\n",
        "Message\tAuthor\na, b\tada\nc\tbo",
        'sep=;\n"Agent Name";"Content";\nada;"a, b";\n;;\nbo;c;\n',
        'Harbour meeting,,\n,,\nname,role,content\nada,user,"a, b"\nname,role,content\nbo,assistant,c\n',
        "speaker,text\nada,a, b\nbo,c\n",
        'speaker,text,remark\rada,"a, b","two\nlines"\rbo,c,\r',
        'speaker, text\nada, "a, b"\nbo, c\n',
    ],
)
def test_csv_as_spreadsheets_and_people_save_it(text):
    assert pairs(text) == [("ada", "a, b"), ("bo", "c")]


def test_csv_keeps_channels_and_addressees():
    log = opened("channel,from,to,text\n#hull,ada,bo,hi\n,bo,,yo\n")
    assert ([message.desk for message in log.messages], mentions(log)) == (["hull", "general"], {0: ["bo"]})
