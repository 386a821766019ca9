"""A bench of cases, at one size and at ten times that: `python -m benchmarks.cases`."""

import json
import sys
from itertools import cycle, islice
from pathlib import Path

from benchmarks.measure import JAMROOM, Cost, Verdicts, cost_of, scratch
from jamroom.rooms.roomfile.catalogue import FOLDER

CASES = 300
MOST_GROWTH = 10


def bench_of(folder: Path, count: int) -> Cost:
    """Every question is different, so that no cache can make the larger file cheap."""
    rows = map(json.loads, islice(cycle((FOLDER / "debate.jsonl").read_text("utf-8").splitlines()), count))
    with (folder / "cases.jsonl").open("w") as file:
        for number, row in enumerate(rows):
            row["facts"][0]["text"] += f" That is report {number}."
            print(json.dumps(row | {"question": f"{number}. {row['question']}"}), file=file)
    return cost_of([*JAMROOM, "bench", "debate", "--cases", folder / "cases.jsonl", "--jobs", "1", "--json"])


def main() -> int:
    verdicts = Verdicts()
    with scratch() as folder:
        small, large = bench_of(folder, CASES), bench_of(folder, 10 * CASES)
    verdicts.note(f"{10 * CASES:,} cases of debate, with its controls", large.cpu, f"s, {large.megabytes:.0f} MB")
    verdicts.at_most("  time, against a tenth of that", large.cpu / small.cpu, MOST_GROWTH)
    verdicts.at_most("  memory", large.megabytes / small.megabytes, MOST_GROWTH)
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main())
