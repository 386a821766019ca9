import errno
import io
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import jamroom
from jamroom.engine.core.errors import BadInput
from jamroom.rooms.io.outputs import SaveFailed, replacing
from jamroom.rooms.transcript import data_folder as library
from tests.making import opened, scripted

FIXTURE = Path(__file__).parents[2] / "fixtures" / "v1" / "chat.jsonl"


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
    def on_the_small_disk(path, mode, **keys):
        return SmallDisk(path, mode) if mode == "xb" else open(path, mode, **keys)

    monkeypatch.setattr("jamroom.rooms.io.outputs.open", on_the_small_disk, raising=False)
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


def test_an_old_file_outlasts_a_forced_run_on_a_full_disk(cli, launch, small_disk):
    before, small_disk.free = launch.read_bytes(), 10
    assert cli("run", "jam", "--save", launch, "--force", "--json")[0] == 1
    assert [path.read_bytes() for path in launch.parent.iterdir()] == [before]


def test_a_second_run_cannot_save_to_a_name_that_is_being_written(cli, launch):
    first = jamroom.load("jam")
    first.save(launch, force=True)
    for command in (("run", "hive", "--save"), ("export", FIXTURE, "-o")):
        status, _, error = cli(*command, launch, "--force")
        assert status == 2 and "another run is writing it" in error
    assert first.run().events == jamroom.open_transcript(launch).events
    assert cli("run", "hive", "--save", launch, "--force")[0] == 0


def test_a_forced_save_keeps_the_link_and_the_mode(cli, launch):
    (link := launch.with_name("link.jsonl")).symlink_to(launch)
    launch.chmod(0o600)
    cli("run", "jam", "--save", link, "--force")
    assert link.is_symlink() and launch.stat().st_mode & 0o777 == 0o600
    assert jamroom.open_transcript(launch).summary.protocol == "jam"


@pytest.mark.parametrize("way", ["same", "symlink_to", "hardlink_to"])
@pytest.mark.parametrize(
    ("source", "command"),
    [
        ("launch.jsonl", "fork launch.jsonl --at 9 --say hi --save"),
        ("launch.jsonl", "export launch.jsonl -o"),
        ("launch.jsonl", "report launch.jsonl --csv"),
        ("launch.jsonl", "report . --csv"),
        ("my.toml", "run my.toml --trust --save"),
        ("my.toml", "bench my.toml --rooms 1 --csv"),
        ("agent.py", "bench my.toml --rooms 1 --trust --csv"),
        ("my.toml", "new --from my.toml"),
        ("agent.py", "run my.toml --trust --save"),
        ("agent.py", "record --save OUT --force -- python3 agent.py"),
    ],
)
def test_no_output_is_one_of_the_inputs(cli, launch, monkeypatch, source, command, way):
    monkeypatch.chdir(launch.parent)
    Path("agent.py").write_text("def reply(turn): return None")
    Path("my.toml").write_text('[[agents]]\nid = "ada"\npython = "agent.py:reply"')
    before, out = Path(source).read_bytes(), Path(source if way == "same" else f".other{Path(source).suffix}")
    if way != "same":
        getattr(out, way)(source)
    words = command.replace("OUT", str(out)).split() if "OUT" in command else [*command.split(), out, "--force"]
    status, _, error = cli(*words)
    assert status == 2 and "this command reads that file" in error and Path(source).read_bytes() == before
