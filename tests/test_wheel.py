import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

PROJECT = Path(__file__).parent.parent

USE = """
import asyncio, sys
sys.path = [sys.argv[1], *(entry for entry in sys.path if entry != sys.argv[2])]
import jamroom, tui.app, tui.cli

async def look():
    async with tui.app.Jamroom().run_test() as pilot:
        await pilot.press("enter")

assert jamroom.__file__.startswith(sys.argv[1]) and tui.app.__file__.startswith(sys.argv[1])
asyncio.run(look())
for command in ("new mine.toml", "run hive --save run.jsonl", "export run.jsonl -o run.html"):
    try:
        tui.cli.main(command.split())
    except SystemExit as exit:
        assert not exit.code
"""


def test_a_wheel_works_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(PROJECT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    subprocess.run([sys.executable, "-c", USE, tmp_path / "installed", PROJECT], cwd=tmp_path, check=True)
    assert "postgres" in (tmp_path / "run.html").read_text(encoding="utf-8")
