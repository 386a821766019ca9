"""jamroom installs as one name, and works outside the checkout beside modules named like its own folders."""

import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

PROJECT = Path(__file__).parent.parent

USE = """
import asyncio, site, sys
installed, checkout = sys.argv[1:]
sys.path = [entry for entry in sys.path if entry != checkout]
site.addsitedir(installed)
import engine, rooms, tui
import jamroom
from jamroom.tui.app import Jamroom
from jamroom.tui.cli.main import main

async def look():
    async with Jamroom().run_test() as pilot:
        await pilot.press("enter")

assert engine.MINE and rooms.MINE and tui.MINE
asyncio.run(look())
for command in ("new mine.toml", "run hive --save run.jsonl", "export run.jsonl -o run.html"):
    try:
        main(command.split())
    except SystemExit as exit:
        assert not exit.code
"""


def wheel(project, folder, version="standard"):
    (built,) = WheelBuilder(str(project)).build(directory=str(folder), versions=[version])
    return zipfile.ZipFile(built)


def wheel_from_the_sdist(project, folder):
    (built,) = SdistBuilder(str(project)).build(directory=str(folder))
    with tarfile.open(built) as sdist:
        sdist.extractall(folder / "source", filter="data")
    return wheel(next((folder / "source").iterdir()), folder)


def editable(project, folder):
    return wheel(project, folder, "editable")


@pytest.mark.parametrize("build", [wheel, editable])
def test_an_install_works_beside_the_users_own_modules(build, tmp_path):
    build(PROJECT, tmp_path).extractall(tmp_path / "installed")
    for name in ("engine", "rooms", "tui"):
        (tmp_path / f"{name}.py").write_text("MINE = True")
    subprocess.run([sys.executable, "-c", USE, tmp_path / "installed", PROJECT], cwd=tmp_path, check=True)
    assert "postgres" in (tmp_path / "run.html").read_text(encoding="utf-8")


def test_the_wheel_is_one_typed_package_and_the_sdist_gives_the_same(tmp_path):
    names = wheel(PROJECT, tmp_path / "direct").namelist()
    assert sorted(wheel_from_the_sdist(PROJECT, tmp_path).namelist()) == sorted(names)
    assert {name.partition("/")[0] for name in names if "dist-info" not in name} == {"jamroom"}
    assert "jamroom/py.typed" in names
