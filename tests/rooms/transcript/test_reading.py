import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jamroom
from jamroom.engine.core.errors import BadInput
from jamroom.rooms.roomfile.catalogue import listings
from jamroom.rooms.transcript.paged import Numbering
from jamroom.rooms.transcript.reader import TranscriptReader
from tests.foreign import lines, talk
from tests.making import authors

ONE_OF_EACH_PROTOCOL = {listing.protocol: listing.name for listing in reversed(listings())}.values()


def indexed(path):
    reader = TranscriptReader(path)
    while reader.read_more().doing == "indexing":
        pass
    return reader


@pytest.mark.parametrize("name", ONE_OF_EACH_PROTOCOL)
def test_a_file_read_in_pages_answers_as_the_room_did(name, tmp_path, small_pages):
    room = jamroom.load(name)
    room.save(tmp_path / "run.jsonl")
    played, read = room.run(), jamroom.open_transcript(tmp_path / "run.jsonl")
    assert len(read.pages.first_ticks) > 3
    assert (read.events, read.summary, read.notices) == (played.events, played.summary, [])
    for tick in range(played.ticks + 1):
        assert read.state_at(tick).harmony.reading() == played.state_at(tick).harmony.reading()
        for who in played.head.roster.agents:
            assert read.view(who, tick) == played.view(who, tick)


def test_the_end_can_be_shown_before_the_middle_is_decoded(tmp_path, small_pages):
    (tmp_path / "long.jsonl").write_text(lines(*talk(2000)))
    log = indexed(tmp_path / "long.jsonl").log
    assert (log.ticks, log.messages[-1].text, log.messages[1234].text) == (1999, "Line 1999.", "Line 1234.")
    assert log.pages.decoded.cache_info().misses < 8 < 100 < len(log.pages.first_ticks)
    assert not log.is_loaded(1999)


def test_a_mention_of_a_late_speaker_is_provisional_until_all_is_read(tmp_path, small_pages):
    (tmp_path / "long.jsonl").write_text(lines(("ada", "@cy, there?"), *talk(200), ("cy", "Yes."), ("dee", "Me too.")))
    reader = indexed(tmp_path / "long.jsonl")
    assert reader.log.messages[0].mentions == []
    assert reader.log.messages[-1].author == "dee"
    log = reader.finish()
    assert log.messages[0].mentions == ["cy"]
    assert log.columns.addressed == {("ada", "cy"): 1}
    assert list(log.head.roster.agents) == ["ada", "bo", "cy", "dee"]


def test_looking_ahead_changes_nothing(tmp_path, small_pages):
    call = {"role": "assistant", "name": "ada", "tool_calls": [{"id": "1", "function": {"name": "ls"}}]}
    answer = {"role": "tool", "tool_call_id": "1", "content": "x" * 700}
    late = lines(*talk(60, ["cy"]), *talk(60, ["dee"]))
    pair = f"{json.dumps(call | {'content': 'y' * 700})}\n{json.dumps(answer)}\n"
    (tmp_path / "long.jsonl").write_text(lines(*talk(60)) + pair * 3 + "{broken\n" + late)
    reader = indexed(tmp_path / "long.jsonl")
    assert [reader.log.messages[seq] for seq in reversed(range(len(reader.log.messages)))]
    log, untouched = reader.finish(), jamroom.open_transcript(tmp_path / "long.jsonl")
    assert (log.header, log.events) == (untouched.header, untouched.events)
    assert authors(log)[60:66] == ["ada"] * 6


def test_progress_runs_up_to_the_whole(launch, small_pages):
    shares = [progress.done for progress in iter(TranscriptReader(launch).read_more, None)]
    assert shares == sorted(shares) and shares[-1] == 1


def reformatted(text, **layout):
    return [json.dumps(json.loads(line), **layout) for line in text.splitlines()]


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "fenced": lambda text: f"```jsonl\n{text}```\n".encode(),
    "utf-16-bare": lambda text: text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank-lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no-newline": lambda text: text.rstrip().encode(),
    "crash-padding": lambda text: text.encode() + bytes(300),
    "sorted-keys": lambda text: "\n".join(reformatted(text, sort_keys=True)).encode(),
    "indented": lambda text: "\n".join(reformatted(text, indent=2)).encode(),
    "array": lambda text: f"[{','.join(reformatted(text))}]".encode(),
}


@pytest.mark.parametrize("resave", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_the_same(launch, resave, small_pages):
    clean = jamroom.open_transcript(launch)
    other = launch.with_name("other.txt")
    other.write_bytes(resave(launch.read_text()))
    log = jamroom.open_transcript(other)
    assert (log.header, log.events, log.notices) == (clean.header, clean.events, [])


def test_a_file_cut_at_any_byte_keeps_its_whole_lines(launch):
    whole, events = launch.read_bytes(), jamroom.open_transcript(launch).events
    header = whole.index(b"\n") + 1
    torn = launch.with_name("torn.jsonl")
    for size in (header, *range(header + 1, len(whole), 397)):
        torn.write_bytes(whole[:size])
        log, count = jamroom.open_transcript(torn), whole[: size + 1].count(b"\n")
        assert log.events == events[: count - 1]
        assert log.summary.stop is None
        clean_cut = b"\n" in whole[size - 1 : size + 1]
        assert [f"line {count + 1} is damaged" in notice for notice in log.notices] == [True] * (not clean_cut)


def test_a_damaged_line_is_named_and_the_rest_opens(launch, small_pages):
    texts = [message.text for message in jamroom.open_transcript(launch).messages]
    rows = launch.read_text().splitlines()
    lost = next(number for number, row in enumerate(rows) if '"seq":9,' in row)
    rows[lost] = rows[lost][:50]
    launch.write_text("\n".join(rows))
    log = jamroom.open_transcript(launch)
    assert [message.text for message in log.messages] == texts[:9] + texts[10:]
    assert [message.seq for message in log.messages] == list(range(len(texts) - 1))
    assert len(log.notices) == 1 and f"line {lost + 1} " in log.notices[0]


def test_much_damage_is_summed_up(tmp_path):
    (tmp_path / "log.jsonl").write_text(lines(*talk(30)) + "".join("oops\n" + lines(said) for said in talk(100)))
    log = jamroom.open_transcript(tmp_path / "log.jsonl")
    assert len(log.messages) == 130
    assert len(log.notices) == 6 and "95 more lines were left out: 41, 43," in log.notices[-1]


BAD = {
    "empty": (lambda good: b"", "empty"),
    "blank": (lambda good: b"\n \n", "empty"),
    "binary": (lambda good: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary"),
    "newer": (lambda good: good.replace(b'"version":4', b'"version":5', 1), "format version 5"),
    "torn-header": (lambda good: good[:200], "header"),
    "headless": (lambda good: good.partition(b"\n")[2], "header"),
    "unknown-protocol": (lambda good: good.replace(b'"chat"', b'"opera"', 1), "opera"),
    "bad-header": (lambda good: good.replace(b'"agents":[', b'"agents":[7,', 1), "header"),
    "room-file": (lambda good: b'[[agents]]\nid = "ada"\n', "room file"),
    "missing": (None, 'Did you mean "'),
}
COMMANDS = [["show"], ["report", "--json"], ["replay"], ["fork", "--at", "0"], ["diff", "-"], ["export", "-o", "x.md"]]


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_file_gets_one_message_and_status_2(fault, launch, cli, monkeypatch):
    spoil, words = BAD[fault]
    bad = launch.with_name("launch2.jsonl")
    monkeypatch.chdir(bad.parent)
    if spoil:
        bad.write_bytes(spoil(launch.read_bytes()))
    for command, *options in COMMANDS:
        status, out, error = cli(command, bad, *options)
        assert (status, out, error.count("\n")) == (2, "", 1)
        assert error.startswith(f"jamroom: {bad}: ") and words in error.partition(f"{bad}: ")[2]
    assert not bad.with_name("x.md").exists()


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(BadInput, match="it holds no files"):
        jamroom.open_transcript(tmp_path)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1), st.data())
def test_estimates_follow_on_from_the_last_settled_page(sizes, data):
    numbering, settled = Numbering(), 0
    for added, (estimate, _) in enumerate(sizes, 1):
        numbering.add_page(numbering.end + estimate)
        for page in range(settled, settled := data.draw(st.integers(settled, added))):
            assert numbering.settle_next(numbering[page] + sizes[page][1]) == (sizes[page][0] == sizes[page][1])
        known = [size[page < settled] for page, size in enumerate(sizes[:added])]
        assert [*numbering, numbering.end] == [sum(known[:page]) for page in range(added + 1)]
