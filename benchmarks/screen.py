"""First paint against an empty Textual app, how soon a key is answered, and what the lanes cost in a long log."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks.long_logs import write_ours
from benchmarks.measure import JAMROOM, Command, Terminal, Verdicts, scratch
from benchmarks.messages import write_room
from jamroom.rooms.transcript.reader import TranscriptReader
from jamroom.tui.screens.room.widgets.lanes import Lanes
from jamroom.tui.session.playback import Playback
from jamroom.tui.session.scene import Scene
from jamroom.tui.session.viewpoint import Viewpoint
from jamroom.tui.text.colours import DARK

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self): yield Static("painted")
Empty().run()
"""
ROOMS = ("launch", "hive", "crew")
TRIES = 9
PRESSES = 15
FEW, MANY = 10, 1_000_000  # messages
FRAMES = 50


def first_paints(screens: Sequence[tuple[Command, str]]) -> list[float]:
    """The least wait until each command draws its text. They take turns, so that all meet the same load."""

    def once(command: Command, text: str) -> float:
        with Terminal(command) as terminal:
            return terminal.seconds_until(text)

    tries = [[once(*screen) for screen in screens] for _ in range(TRIES)]
    return [min(waits) for waits in zip(*tries, strict=True)]


def key_delays(command: Command) -> list[float]:
    """From pressing `h` until the gauges say that they have switched."""
    delays = []
    with Terminal(command) as terminal:
        terminal.seconds_until("armony")
        for press in range(PRESSES):
            terminal.idle(0.3)
            terminal.press("h")
            delays.append(terminal.seconds_until("h more" if press % 2 else "whole run"))
    return delays


def at_the_end(path: Path, messages: int) -> Playback:
    write_ours(path, messages)
    reader = TranscriptReader(path)
    reader.finish()
    playback = Playback(reader)
    playback.seek(playback.last_tick)
    return playback


def lanes_seconds(playback: Playback) -> float:
    """CPU time for the lanes beside the last few messages, in a frame that has worked out nothing yet."""
    scene = Scene(playback, Viewpoint(), DARK, {})
    shown = scene.log.messages[scene.messages - FEW : scene.messages]
    start = time.process_time()
    lanes = Lanes(scene, 80)
    assert all(lanes.beside(message).plain.strip() for message in shown)
    return time.process_time() - start


def main() -> bool:
    verdicts = Verdicts()
    with scratch() as folder:
        ours: dict[str, tuple[Command, str]] = {"the lobby": (JAMROOM, "jamroom watch ")}
        ours |= {f"watch {room}": ((*JAMROOM, "watch", room, "--paused"), "operator") for room in ROOMS}
        empty, *waits = first_paints([((sys.executable, "-c", EMPTY_APP), "painted"), *ours.values()])
        verdicts.note("an empty Textual app paints in", empty * 1000, "ms")
        for name, wait in zip(ours, waits, strict=True):
            verdicts.at_most(f"{name} against that", wait / empty, 1.9)

        endless = ("watch", write_room(folder / "room.toml", 2000), "--ticks", "100000000", "--bpm", "0")
        resting, racing = key_delays((*JAMROOM, *endless, "--paused")), key_delays((*JAMROOM, *endless))
        verdicts.note("a key is answered, when paused, in", median(resting) * 1000, "ms")
        verdicts.note("and at top tempo in", median(racing) * 1000, "ms")
        verdicts.at_most("the slowest key at top tempo", max(racing) * 1000, 100, "ms")

        logs = at_the_end(folder / "few.jsonl", FEW), at_the_end(folder / "many.jsonl", MANY)
        few, many = map(median, zip(*(map(lanes_seconds, logs) for _ in range(FRAMES)), strict=True))
        verdicts.note(f"the lanes of {FEW} messages take", few * 1000, "ms")
        verdicts.at_most(f"at the end of {MANY:,}, against that", many / few, 1.25)
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main())
