import pytest

from tests.rooms.seats.server import serving


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("jamroom.rooms.seats.model.FIRST_WAIT", 0.001)
    with serving() as running:
        yield running
