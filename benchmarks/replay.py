"""Replaying a million messages in a real terminal, ours and another framework's. It needs Linux, for its memory figure.

python -m venv /tmp/toolong && /tmp/toolong/bin/pip install toolong
python -m benchmarks.replay --toolong /tmp/toolong/bin/tl
"""

import argparse
import random
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.long_logs import MARK, write_ours, write_theirs
from benchmarks.measure import JAMROOM, Command, Terminal, Verdicts, scratch

A_MESSAGE = rf"{MARK} \d+"
TRIES = 5
SEEKS = 10
SETTLE_SECONDS = 0.25
PATIENCE_SECONDS = 900


@dataclass(frozen=True)
class ReplayCosts:
    reading_seconds: float
    megabytes: float
    seeks: list[float]
    views: list[float]


def first_screens(*commands: Command) -> list[float]:
    """The median wait until a message is on the screen. The commands take turns, so that all meet the same load."""
    waits: list[list[float]] = [[] for _ in commands]
    for _ in range(TRIES):
        for command, its_waits in zip(commands, waits, strict=True):
            with Terminal(command) as terminal:
                its_waits.append(terminal.seconds_until(A_MESSAGE))
    return [median(its_waits) for its_waits in waits]


@contextmanager
def anonymous_megabytes(pid: int) -> Iterator[list[float]]:
    """Sampled fifty times a second. Pages of the file that the kernel caches are not the program's own."""
    samples: list[float] = []
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.02):
            samples.extend(int(kb) / 1024 for kb in re.findall(r"RssAnon:\s+(\d+)", status.read_text()))

    status, sampler = Path(f"/proc/{pid}/status"), threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def key_delay(terminal: Terminal, typed: str, key: str, shown: str) -> float:
    """From the last key until the screen shows its result."""
    terminal.press(typed[:1])
    terminal.idle(SETTLE_SECONDS)
    terminal.press(typed[1:])
    terminal.idle(SETTLE_SECONDS if typed else 0)
    terminal.press(key)
    return terminal.seconds_until(shown)


def replay_costs(path: Path, messages: int) -> ReplayCosts:
    dice = random.Random(1)
    with Terminal((*JAMROOM, "replay", path)) as terminal, anonymous_megabytes(terminal.process.pid) as memory:
        reading = terminal.seconds_until("paused", PATIENCE_SECONDS)

        def seek() -> float:
            tick = dice.randrange(messages) // 2 * 2 + 1  # an odd tick is at #general, so every view has it
            return key_delay(terminal, f"g{tick}", "\r", f"{MARK} {tick}:")

        seeks = [seek() for _ in range(SEEKS)]
        seeks += [
            key_delay(terminal, "", "\x1b[H", f"{MARK} 0:"),
            key_delay(terminal, "", "\x1b[F", f"{messages - 1}:"),
        ]
        views = [key_delay(terminal, "", seat, "sees it") for seat in "12345"]
        views += [key_delay(terminal, "oada", "\r", "only ada"), key_delay(terminal, "o@bo", "\r", "only @bo")]
        views += [key_delay(terminal, "o", "\r", A_MESSAGE), key_delay(terminal, "", "w", "pinged")]
        views += [key_delay(terminal, "", "s", "▸ Everything")]
        seeks += [seek() for _ in range(SEEKS)]  # now with two views and the why to work out
    return ReplayCosts(reading, max(memory), seeks, views)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--toolong", type=Path, help="Toolong's tl command; without it nothing is compared")
    parser.add_argument("--first-screen", action="store_true", help="measure only the wait for the first screen")
    parser.add_argument("--messages", type=int, default=1_000_000)
    arguments = parser.parse_args()
    verdicts, many = Verdicts(), arguments.messages
    with scratch() as folder:
        for name, write in (("our format", write_ours), ("an OpenAI-style list", write_theirs)):
            short, long = folder / "short.jsonl", folder / "long.jsonl"
            write(long, many)
            print(f"{name}: {many:,} messages, {long.stat().st_size / 1e6:,.0f} MB")

            peer = [(arguments.toolong, long)] if arguments.toolong else []
            ours, *theirs = first_screens((*JAMROOM, "replay", long), *peer)
            verdicts.note("  the first screen comes in", ours * 1000, "ms")
            for wait in theirs:
                verdicts.note("  and Toolong's in", wait * 1000, "ms")
                verdicts.at_most("  ours against Toolong's", ours / wait, 1)
            if arguments.first_screen:
                continue

            write(short, many // 10)
            tenth, whole = replay_costs(short, many // 10), replay_costs(long, many)
            verdicts.note("  gauges, views and findings are complete in", whole.reading_seconds, "s")
            verdicts.at_most("  anonymous memory at its peak", whole.megabytes, 400, "MB")
            for what, waits in (("seek", whole.seeks), ("change of view", whole.views)):
                verdicts.note(f"  the median {what}", median(waits) * 1000, "ms")
                verdicts.at_most(f"  the slowest {what}", max(waits) * 1000, 100, "ms")
            growth = round(long.stat().st_size / short.stat().st_size, 2)
            verdicts.at_most(
                "  time against a tenth of the file", whole.reading_seconds / tenth.reading_seconds, growth
            )
            verdicts.at_most("  memory against a tenth of the file", whole.megabytes / tenth.megabytes, growth)
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main())
