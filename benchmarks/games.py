"""A bench of simulated games with a master: `python -m benchmarks.games`."""

import os
import subprocess
import sys

from benchmarks.measure import Verdicts

GAMES = 1000


def cpu_seconds(*arguments: str) -> float:
    """Of a jamroom command and the processes that it waits for."""
    before = os.times()
    subprocess.run([sys.executable, "-m", "jamroom", *arguments], check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> bool:
    verdicts = Verdicts()
    seconds = cpu_seconds("bench", "werewolf", "--rooms", str(GAMES), "--jobs", "1")  # so that all the time is counted
    verdicts.at_most(f"{GAMES:,} games of werewolf, on one core", seconds, 30, "s")
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main())
