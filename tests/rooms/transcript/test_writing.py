import errno
import io
import os
import subprocess
import sys
import time

import pytest

import jamroom
from jamroom.engine.errors import BadInput
from jamroom.rooms.files import SaveFailed, replacing
from jamroom.rooms.transcript import data_folder as library
from tests.making import opened, scripted


class SmallDisk(io.FileIO):
    free = 0

    def write(self, data):
        if not SmallDisk.free:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        written = super().write(data[: SmallDisk.free])
        SmallDisk.free -= written
        return written


@pytest.fixture
def small_disk(monkeypatch):
    monkeypatch.setattr("jamroom.rooms.transcript.writer.create", lambda path, force: SmallDisk(path, "x"))
    return SmallDisk


def test_each_tick_is_on_disk_as_it_ends(tmp_path):
    room = opened(agents=scripted(ada=["one", "two"]), policy={"speaker": "round_robin"})
    room.save(tmp_path / "run.jsonl")
    assert jamroom.open_transcript(tmp_path / "run.jsonl").summary.messages == 0
    while room.step():
        assert jamroom.open_transcript(tmp_path / "run.jsonl").events == room.log.events


def test_a_killed_run_opens(tmp_path):
    path = tmp_path / "run.jsonl"
    command = ["run", "launch", "--set", "speaker=round_robin", "--ticks", "100000000", "--save", path, "--json"]
    with subprocess.Popen([sys.executable, "-m", "jamroom", *command], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (path.exists() and path.stat().st_size > 60_000):
            time.sleep(0.005)
        process.kill()
    log = jamroom.open_transcript(path)
    again = jamroom.load("launch", ticks=100000000, settings={"speaker": "round_robin"}).run(log.ticks)
    assert log.ticks > 50 and log.summary.stop is None
    assert log.events == again.events[: len(log.events)]


def test_a_room_outlives_a_full_disk_and_catches_up(tmp_path, launch, small_disk):
    small_disk.free = launch.stat().st_size - 8000
    room = jamroom.load("launch")
    room.save(tmp_path / "run.jsonl")
    room.run(40)
    assert "no space left on device" in str(room.writer.failure)
    assert 5 < jamroom.open_transcript(tmp_path / "run.jsonl").ticks < room.tick == 40
    small_disk.free = 1 << 20
    room.run()
    assert room.writer.failure is None
    assert (tmp_path / "run.jsonl").read_bytes() == launch.read_bytes()


def test_a_run_on_a_full_disk_prints_its_summary_and_fails(cli, tmp_path, small_disk):
    small_disk.free = 100
    status, out, error = cli("run", "jam", "--save", tmp_path / "run.jsonl", "--json")
    assert status == 1 and '"finished"' in out
    assert error == f"jamroom: {tmp_path / 'run.jsonl'}: cannot write it: no space left on device.\n"


@pytest.mark.parametrize(
    ("name", "words"),
    [("no/run.jsonl", "does not exist"), ("launch.jsonl/run.jsonl", "not a directory"), (".", "is a directory")],
)
def test_a_place_that_cannot_be_written_is_refused_before_the_run(cli, launch, name, words):
    status, out, error = cli("run", "jam", "--save", launch.parent / name)
    assert (status, out) == (2, "") and words in error


def test_nothing_is_overwritten_without_force(cli, launch):
    before = launch.read_bytes()
    status, _, error = cli("run", "jam", "--save", launch)
    assert status == 2 and "--force" in error
    with pytest.raises(BadInput, match="already exists"):
        jamroom.load("jam").save(launch)
    assert launch.read_bytes() == before
    assert cli("run", "jam", "--save", launch, "--force")[0] == 0
    assert jamroom.open_transcript(launch).summary.protocol == "jam"


@pytest.mark.parametrize("existing", [[], ["old"]])
def test_a_replacement_that_fails_leaves_things_as_they_were(tmp_path, existing):
    for text in existing:
        (tmp_path / "out.md").write_text(text)
    with pytest.raises(SaveFailed, match=r"out\.md: cannot write it"), replacing(tmp_path / "out.md", True) as file:
        file.write(b"new")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == existing


def test_watched_rooms_get_names_of_their_own(monkeypatch):
    monkeypatch.setattr(time, "strftime", lambda form: "20300101-120000")
    spec = opened(name="../Q3: ship?", agents=scripted(ada=[])).log.header.room
    for _ in range(2):
        library.new_path(spec).touch()
    assert {path.name for path in library.recent()} == {f"q3-ship-20300101-120000{n}.jsonl" for n in ("", "-2")}
