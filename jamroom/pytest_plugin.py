"""The pytest fixture `recorded`. Every run of pytest loads this file, so it imports nothing of ours until it must."""

import re
from collections.abc import Generator, Iterator
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from jamroom.rooms.recording.fixture import Recorded

_ACTIVE = pytest.StashKey["Recorded"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("jamroom")
    group.addoption(
        "--jamroom-record",
        action="store_true",
        help="Call the model, and save the calls of tests that take `recorded`.",
    )
    group.addoption(
        "--jamroom-learn",
        action="store_true",
        help="Replay, and note in each recording which values vary by themselves.",
    )


def _folder_of(module: Path) -> Path:
    return module.parent / "recordings" / module.stem


def _path_of(item: pytest.Item) -> Path:
    """A name that had to be changed gets a digest, so that no two tests share a file."""
    name = item.nodeid.partition("::")[2].replace("::", ".") or item.name
    name = (
        name.removesuffix(f"@{group.args[0]}")
        if (group := item.get_closest_marker("xdist_group")) and group.args
        else name
    )
    plain = re.sub(r"[^A-Za-z0-9_.-]+", "-", name).strip("-")[:100]
    digest = "" if plain == name else "-" + sha256(name.encode(errors="replace")).hexdigest()[:8]
    return _folder_of(item.path) / f"{plain}{digest}.jsonl"


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    """A client that is made as a test module is imported must be given the proxy's address too."""
    if not isinstance(collector, pytest.Module):
        return (yield)
    folder, is_recording = _folder_of(collector.path), collector.config.getoption("jamroom_record")
    if not (b"recorded" in collector.path.read_bytes() if is_recording else any(folder.glob("*.jsonl"))):
        return (yield)
    from jamroom.rooms.recording.fixture import variables_for_import

    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables_for_import(None if is_recording else folder).items():
            patch.setenv(name, value)
        return (yield)


@pytest.fixture
def recorded(request: pytest.FixtureRequest) -> Iterator["Recorded"]:
    """Answers the test's model calls from a recording beside it. `--jamroom-record` makes the recording."""
    from jamroom.engine.core.errors import BadInput
    from jamroom.rooms.recording.fixture import Recorded

    option, problem = request.config.getoption, ""
    try:
        run = Recorded(_path_of(request.node), option("jamroom_record"), option("jamroom_learn"))
    except BadInput as error:
        problem = f"{error} To record it: pytest --jamroom-record '{request.node.nodeid}'"
    if problem:
        pytest.fail(problem, pytrace=False)
    request.node.stash[_ACTIVE] = run
    try:
        with pytest.MonkeyPatch.context() as patch:
            for name, value in run.variables.items():
                patch.setenv(name, value)
            yield run
    finally:
        run.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """A changed request fails the test itself, in place of the error that the client then raises."""
    if (run := item.stash.get(_ACTIVE, None)) is None:
        return (yield)
    try:
        yield
    except (Exception, pytest.fail.Exception):
        if not (problem := run.finish(has_passed=False)):
            raise
    else:
        problem = run.finish(has_passed=True)
    if problem:
        pytest.fail(problem, pytrace=False)
    return None
