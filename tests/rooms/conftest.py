import pytest

import jamroom


@pytest.fixture
def small_pages(monkeypatch):
    """A short transcript is then read as a long one is, in many pages."""
    monkeypatch.setattr("rooms.transcript.paged.PAGE_BYTES", 600)


@pytest.fixture
def launch(tmp_path):
    """The path of a saved run of the launch room."""
    room = jamroom.load("launch")
    room.save(tmp_path / "launch.jsonl")
    room.run()
    return tmp_path / "launch.jsonl"
