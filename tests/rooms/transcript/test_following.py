import os
import sys
import threading
import time

import pytest

import jamroom
from jamroom.engine.core.errors import BadInput
from jamroom.rooms.transcript.reader import TranscriptReader
from tests.foreign import append, lines, talk
from tests.making import authors


def texts(reader, expected=0):
    """Reads on, and waits for the copying thread until there are as many as expected."""
    deadline = time.monotonic() + 30
    while len(reader.finish().messages) < expected and time.monotonic() < deadline:
        time.sleep(0.01)
    return [message.text for message in reader.log.messages]


@pytest.fixture
def pipe(monkeypatch):
    """The writing end of standard input."""
    monkeypatch.setattr("jamroom.rooms.transcript.reader.PIPE_PATIENCE_SECONDS", 0.01)
    reading, writing = os.pipe()
    with open(reading) as stdin, open(writing, "wb", buffering=0) as writer:
        monkeypatch.setattr(sys, "stdin", stdin)
        yield writer
        writer.close()


def test_a_running_room_is_followed_tick_by_tick(tmp_path):
    room = jamroom.load("launch")
    room.save(tmp_path / "run.jsonl")
    reader = TranscriptReader(tmp_path / "run.jsonl", follow=True)
    while room.step():
        assert reader.finish().ticks == room.tick
    assert (reader.log.events, reader.log.summary) == (room.log.events, room.log.summary)


def test_reading_keeps_up_with_a_writer_that_never_pauses(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text(lines(*talk(2)))
    reader = TranscriptReader(path, follow=True)
    for number in range(2, 100):
        append(path, lines(*talk(1, first=number)))
        reader.read_more()
    assert reader.log.head.tick > 90


def test_half_a_line_waits_for_its_end(tmp_path):
    path, last = tmp_path / "log.jsonl", lines(("cy", "@ada late"))
    path.write_text(lines(("ada", "@cy early")) + last[:20])
    reader = TranscriptReader(path, follow=True)
    assert (texts(reader), reader.log.notices) == (["@cy early"], [])
    append(path, last[20:])
    assert (texts(reader), reader.log.notices) == (["@cy early", "@ada late"], [])
    assert reader.log.messages[0].mentions == ["cy"]


@pytest.mark.parametrize("count", [1, 3, 9])
@pytest.mark.parametrize("renamed", [False, True])
def test_a_file_that_is_written_anew_is_read_anew(tmp_path, count, renamed):
    path = tmp_path / "log.jsonl"
    path.write_text(lines(*talk(3)))
    reader = TranscriptReader(path, follow=True)
    texts(reader)
    if renamed:
        path.rename(tmp_path / "old.jsonl")
    else:
        path.write_text("")
    assert len(reader.finish().messages) == 3
    path.write_text(lines(*talk(count, ["cy"], first=50)))
    assert texts(reader) == [f"Line {50 + number}." for number in range(count)]
    assert set(authors(reader.log)) == {"cy"}


def test_a_text_log_is_followed_too(tmp_path):
    path = tmp_path / "chat.txt"
    path.write_text("Ada: one\nBo: two\n")
    reader = TranscriptReader(path, follow=True)
    append(path, "Ada: three\n")
    assert texts(reader) == ["one", "two", "three"]


def test_utf16_is_followed_too(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text(lines(*talk(2)), encoding="utf-16")
    reader = TranscriptReader(path, follow=True)
    append(path, lines(("cy", "More.")), "utf-16-le")
    assert texts(reader, 3) == ["Line 0.", "Line 1.", "More."]


@pytest.mark.parametrize("written", [0, 200])
def test_a_file_with_no_whole_line_is_waited_for(launch, written):
    whole, told = launch.read_bytes(), []
    launch.write_bytes(whole[:written])

    def waiting(name):
        told.append(name)
        launch.write_bytes(whole)

    assert TranscriptReader(launch, follow=True, waiting=waiting).finish().summary.stop.reason == "idle"
    assert told == [str(launch)]


def test_a_file_that_no_more_lines_could_mend_is_refused(tmp_path):
    (tmp_path / "log").write_text("1 2 3\n")
    with pytest.raises(BadInput, match="known formats"):
        TranscriptReader(tmp_path / "log", follow=True)


def test_a_pipe_is_read_to_its_end(launch, pipe, cli):
    def write():
        pipe.write(launch.read_text().encode("utf-16"))
        pipe.close()

    threading.Thread(target=write).start()
    assert cli("show", "-", "--json") == cli("show", launch, "--json")


def test_a_pipe_that_stays_open_is_shown_as_it_comes(pipe):
    pipe.write(lines(*talk(2)).encode())
    reader = TranscriptReader("-", waiting=lambda name: None)
    assert len(texts(reader, 2)) == 2 and reader.follow
    pipe.write(lines(("cy", "Last, with no newline.")).rstrip().encode())
    pipe.close()
    assert texts(reader, 3)[-1] == "Last, with no newline."
    assert not reader.follow


def test_an_empty_pipe_is_refused(pipe):
    pipe.close()
    with pytest.raises(BadInput, match=r"standard input: .*empty"):
        TranscriptReader("-", waiting=lambda name: None)


@pytest.mark.skipif(not os.path.exists("/dev/zero"), reason="needs an endless file")
def test_an_endless_stream_that_is_not_json_lines_is_cut_off(monkeypatch):
    monkeypatch.setattr("jamroom.engine.core.limits.DOCUMENT_BYTES", 1 << 20)
    with pytest.raises(BadInput, match="binary"):
        TranscriptReader("/dev/zero")
