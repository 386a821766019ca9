"""Rooms a second: the batch kernel, and the tick engine that plays every room that the kernel cannot."""

import json
import sys
import time

from benchmarks.measure import JAMROOM, Verdicts, cost_of

RUST_ORIGINAL = 56_641  # rooms a second, as tinyhivemind reports on its own hardware
MILLION = "1000000"
TRIES = 5
HIVES = ("bench", "hive", "--arm", "hive+", "--jobs", "1", "--json")
BY_TICK = ("--engine", "tick", "--rooms")
SWEEP = ("sweep", "incident", "--vary", "conformity=0,0.5,1,2", "--vary", "candour=0,0.5,1", "--rooms", "200", "--json")


def rooms_per_second(*options: str) -> float:
    return float(json.loads(cost_of((*JAMROOM, *HIVES, *options)).output)["arms"]["hive+"]["rooms_per_s"])


def seconds_for(*options: str) -> float:
    start = time.perf_counter()
    cost_of((*JAMROOM, *options))
    return time.perf_counter() - start


def main() -> bool:
    verdicts = Verdicts()
    tick = max(rooms_per_second(*BY_TICK, "2000") for _ in range(TRIES))
    verdicts.note("the tick engine, on one core", tick, "rooms a second")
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
    sys.exit(main())
