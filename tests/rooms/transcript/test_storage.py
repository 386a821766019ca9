import psutil
import pytest

import jamroom


@pytest.fixture(params=[0, 1 << 20], ids=["large", "small"])
def kept_bytes(request, monkeypatch, small_pages):
    monkeypatch.setattr("jamroom.rooms.transcript.storage.KEPT_BYTES", request.param)
    monkeypatch.setattr("jamroom.rooms.transcript.paged.CACHED_PAGES", 0)
    return request.param


def handles_on(path):
    return sum(file.path == str(path) for file in psutil.Process().open_files())


def test_an_idle_log_holds_no_file_open(tmp_path, kept_bytes):
    room = jamroom.load("launch", ticks=2)
    room.save(path := tmp_path / "run.jsonl")
    said = room.run().messages
    logs = [jamroom.open_transcript(path) for _ in range(20)]
    assert all(log.messages == said for log in logs)
    assert handles_on(path) == 0


def test_a_log_is_read_from_its_own_file_inside_a_with(launch, kept_bytes):
    with jamroom.open_transcript(launch) as log:
        said = list(log.messages)
        launch.unlink()
        assert list(log.messages) == said


def test_an_idle_log_never_reads_another_file_as_its_own(launch, kept_bytes):
    log = jamroom.open_transcript(launch)
    said = list(log.messages)
    launch.write_bytes(launch.read_bytes().replace(b"ada", b"eve"))
    if kept_bytes:
        assert list(log.messages) == said
    else:
        with pytest.raises(jamroom.BadInput, match="replaced after it was opened"):
            list(log.messages)


def test_a_transcoded_log_outlives_its_reader(launch, kept_bytes):
    said = list(jamroom.open_transcript(launch).messages)
    launch.write_text(launch.read_text(encoding="utf-8"), encoding="utf-16")
    assert list(jamroom.open_transcript(launch).messages) == said
