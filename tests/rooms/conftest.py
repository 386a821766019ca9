import pytest


@pytest.fixture
def small_pages(monkeypatch):
    """A short transcript is then read as a long one is, in many pages."""
    monkeypatch.setattr("rooms.transcript.paged.PAGE_BYTES", 600)
