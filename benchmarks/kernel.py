"""The hive's batch kernel against the tick engine, on one core, and the memory of a million rooms."""

import json
import sys

from benchmarks.measure import JAMROOM, Verdicts, cost_of

RUST_ORIGINAL = 56_641  # rooms a second, as tinyhivemind reports on its own hardware
MILLION = "1000000"


def rooms_per_second(*options: str) -> float:
    printed = cost_of((*JAMROOM, "bench", "hive", "--arm", "hive+", "--json", *options)).output
    return float(json.loads(printed)["arms"]["hive+"]["rooms_per_s"])


def main() -> bool:
    verdicts = Verdicts()
    tick, batch = rooms_per_second("--engine", "tick", "--rooms", "2000"), rooms_per_second("--rooms", MILLION)
    verdicts.note("the tick engine", tick, "rooms a second")
    verdicts.at_least("the batch kernel", batch, RUST_ORIGINAL, "/s")
    verdicts.at_least("  against the tick engine", batch / tick, 30)
    every_arm = cost_of((*JAMROOM, "bench", "hive", "--rooms", MILLION, "--json"))
    verdicts.note("a million rooms under all six arms, the whole process", every_arm.cpu, "CPU seconds")
    verdicts.at_most("  at its largest", every_arm.megabytes, 300, "MB")
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main())
