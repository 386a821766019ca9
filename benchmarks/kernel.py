"""Rooms a second: the batch kernel, and the tick engine that plays every room that the kernel cannot.

Name the `jamroom` of the first release to compare with it: python -m benchmarks.kernel [FIRST]
"""

import json
import sys
import time
from statistics import median

from benchmarks.measure import JAMROOM, Command, Verdicts, cost_of, cpu_side_by_side

RUST_ORIGINAL = 56_641  # rooms a second, as tinyhivemind reports on its own hardware
MILLION = "1000000"
TRIES = 5
HIVES = ("bench", "hive", "--arm", "hive+", "--jobs", "1", "--json")
BY_TICK = ("--engine", "tick", "--rooms")
OUR_ROOMS, FIRST_ROOMS = 6000, 2000  # so that both take about as long
SWEEP = ("sweep", "incident", "--vary", "conformity=0,0.5,1,2", "--vary", "candour=0,0.5,1", "--rooms", "200", "--json")


def rooms_per_second(*options: str) -> float:
    return float(json.loads(cost_of((*JAMROOM, *HIVES, *options)).output)["arms"]["hive+"]["rooms_per_s"])


def times_as_fast_as(first: Command) -> float:
    """By the CPU time of a room, less start-up."""

    def seconds(ours: int, theirs: int) -> list[float]:
        return cpu_side_by_side((*JAMROOM, *HIVES, *BY_TICK, str(ours)), (*first, *HIVES, *BY_TICK, str(theirs)))

    (our_start, their_start), (ours, theirs) = seconds(2, 2), seconds(2 + OUR_ROOMS, 2 + FIRST_ROOMS)
    return (theirs - their_start) / FIRST_ROOMS / ((ours - our_start) / OUR_ROOMS)


def seconds_for(*options: str) -> float:
    start = time.perf_counter()
    cost_of((*JAMROOM, *options))
    return time.perf_counter() - start


def main(first: list[str]) -> bool:
    verdicts = Verdicts()
    tick = max(rooms_per_second(*BY_TICK, "2000") for _ in range(TRIES))
    verdicts.note("the tick engine, on one core", tick, "rooms a second")
    if first:
        verdicts.at_least("  against the first release", median(times_as_fast_as(first) for _ in range(TRIES)), 3)
    batch = rooms_per_second("--rooms", MILLION)
    verdicts.at_least("the batch kernel", batch, RUST_ORIGINAL, "/s")
    verdicts.at_least("  against the tick engine", batch / tick, 30)
    every_arm = cost_of((*JAMROOM, "bench", "hive", "--rooms", MILLION, "--json"))
    verdicts.note("a million rooms under all six arms, the whole process", every_arm.cpu, "CPU seconds")
    verdicts.at_most("  at its largest", every_arm.megabytes, 300, "MB")
    sweeps = [(seconds_for(*SWEEP), seconds_for(*SWEEP, "--jobs", "1")) for _ in range(TRIES)]
    unasked, alone = map(min, zip(*sweeps, strict=True))
    verdicts.at_most("a 12-point sweep of incident, 200 rooms a point", unasked, 10, "s")
    verdicts.note("  against one core", alone / unasked, "× as fast")
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
