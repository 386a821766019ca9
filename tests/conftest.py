import gc

import pytest
from hypothesis import HealthCheck, settings

import jamroom

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_collection_finish():
    """Or each full collection would walk all that the tests have imported."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's settings, transcripts, colours, keys or certificates."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("JAMROOM_DATA_DIR", str(home / "data"))
    monkeypatch.setenv("JAMROOM_CONFIG_DIR", str(home / "config"))
    for name in ("NO_COLOR", "FORCE_COLOR", "TEXTUAL_THEME", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"):  # each recording would load them
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def cli(capsys):
    """Run a command in this process; gives its status, standard output and standard error."""
    from jamroom.tui.cli.main import main

    def run(*arguments):
        try:
            main([str(argument) for argument in arguments])
            status = 0
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def small_pages(monkeypatch):
    """A short transcript is then read as a long one is, in many pages."""
    monkeypatch.setattr("jamroom.rooms.transcript.paged.PAGE_BYTES", 600)


@pytest.fixture
def launch(tmp_path):
    """The path of a saved run of the launch room."""
    room = jamroom.load("launch")
    room.save(tmp_path / "launch.jsonl")
    room.run()
    return tmp_path / "launch.jsonl"
