"""Recording and replaying a coding agent, against Timefork: `python -m benchmarks.timefork_peer PATH_TO_TIMEFORK`."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.measure import JAMROOM, Command, Verdicts, cost_of, scratch

CODER = (sys.executable, Path(__file__).with_name("coder.py"))
CALLS, ROUNDS = 200, 5


class Costs(NamedTuple):
    record: float
    replay: float
    kept: float


@contextmanager
def mock_model() -> Iterator[None]:
    """Both recorders send their calls to it."""
    with subprocess.Popen([*CODER, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as mock:
        assert mock.stdout
        url = mock.stdout.readline().strip()
        os.environ.update(TIMEFORK_UPSTREAM_OPENAI=url, OPENAI_BASE_URL=f"{url}/v1", no_proxy="127.0.0.1")
        yield


def cpu_beyond_the_coder(command: Command) -> float:
    cost = cost_of(command)
    own = re.search(r"the coder took (\S+) s", cost.output)
    assert own, cost.output
    return cost.cpu - float(own[1])


def costs(record: Command, replay: Command, folder: Path) -> Costs:
    folder.mkdir()
    with chdir(folder):
        recording = cpu_beyond_the_coder(record)
        kept = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        return Costs(recording, cpu_beyond_the_coder(replay), kept)


def main(timefork: str, *size: str) -> bool:
    verdicts, program = Verdicts(), ("--", *CODER, *(size or [str(CALLS)]))
    calls, timefork = size[0] if size else str(CALLS), os.path.abspath(timefork)
    theirs = (timefork, "record", *program), (timefork, "replay", "last", "--on-diverge", "block", *program)
    ours = (
        (*JAMROOM, "record", "--save", "coder.jsonl", *program),
        (*JAMROOM, "fork", "coder.jsonl", "--at", calls, "--save", "again.jsonl", *program),
    )
    with scratch() as folder, mock_model():
        rounds = [(costs(*theirs, folder / f"theirs{n}"), costs(*ours, folder / f"ours{n}")) for n in range(ROUNDS)]
    for what in ("record", "replay"):
        pairs = [(getattr(peer, what), getattr(own, what)) for peer, own in rounds]
        verdicts.note(f"Timefork's CPU to {what}", median(peer for peer, _ in pairs), "s")
        verdicts.note("  jamroom's", median(own for _, own in pairs), "s")
        verdicts.at_most("  jamroom's against Timefork's", median(own / peer for peer, own in pairs), 0.5)
    peer, own = rounds[0]
    verdicts.note("Timefork keeps", peer.kept, "bytes")
    verdicts.note("  jamroom keeps", own.kept, "bytes")
    verdicts.at_least("  Timefork's against jamroom's", peer.kept / own.kept, 1.5)
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
