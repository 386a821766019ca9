"""Takes the manual's pictures from the real screens. Run it with `make pictures`."""

import asyncio
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from textual.screen import Screen

from jamroom.rooms.run.room import Room
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.app import Jamroom
from jamroom.tui.screens.room.screen import RoomScreen
from jamroom.tui.session.launching import RoomRequest
from jamroom.tui.session.playback import Playback

SIZE = (124, 38)
SEARCH_SECONDS = 15
EXAMPLE = Path(__file__).parents[1] / "example"
RECORDINGS = {"recording.jsonl": Path(__file__).parents[2] / "tests" / "fixtures" / "v2" / "recording.jsonl"}
PICTURES = {  # a room or a transcript, a tick and the keys to press
    "record": ("recording.jsonl", 4, "s 3"),
    "incident": ("incident", 9, ""),
    "finding": ("party.jsonl", 5, ""),
    "why": ("incident", 99, "W"),
    "split": ("hive", 4, "s"),
    "trace": ("incident", 99, "T"),
    "plot": ("crew-ceremony", 400, "H"),
    "jam": ("jam", 14, ""),
    "hive": ("hive", 10, ""),
    "riff": ("riff", 12, ""),
    "studio": ("studio", 17, ""),
    "crew": ("crew-anarchy", 22, ""),
}


def screen_of(name: str, tick: int) -> Callable[[], Screen[None]]:
    if name.endswith(".jsonl"):
        playback = Playback(reader := TranscriptReader(str(RECORDINGS[name])))
        while reader.read_more():
            pass
        playback.seek(tick)
        return lambda: RoomScreen(playback)
    room = Room.open(RoomRequest.read(name).header())
    room.run(tick)
    return lambda: RoomScreen(Playback(room))


async def take(room: str, tick: int, keys: str) -> str:
    app = Jamroom(screen_of(room, tick))
    async with app.run_test(size=SIZE) as pilot:
        await pilot.press(*keys.split())
        await pilot.pause(SEARCH_SECONDS if keys == "W" else None)
        picture = app.export_screenshot(
            title=f"jamroom {'replay' if room.endswith('.jsonl') else 'watch'} {room}", simplify=True
        )
    return re.sub(r"@font-face\s*\{.*?\}", "", picture, flags=re.DOTALL)  # it would fetch the font


def record_example(path: Path) -> Path:
    with subprocess.Popen([sys.executable, EXAMPLE / "model.py", "0"], stdout=subprocess.PIPE, text=True) as model:
        assert model.stdout
        upstream = model.stdout.readline().partition("=")[2].strip()
        record = ["jamroom", "record", "--upstream", upstream, "--save", str(path)]
        subprocess.run(
            [sys.executable, "-m", *record, "--", sys.executable, "party.py"], cwd=EXAMPLE, capture_output=True
        )
        model.terminate()
    return path


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["JAMROOM_CONFIG_DIR"] = folder
        os.environ.pop("NO_COLOR", None)
        RECORDINGS["party.jsonl"] = record_example(Path(folder, "party.jsonl"))
        for name, view in PICTURES.items():
            Path(__file__).with_name(f"{name}.svg").write_text(asyncio.run(take(*view)), encoding="utf-8")
