"""Recording and replaying a coding agent, against Timefork: `python -m benchmarks.timefork_peer PATH_TO_TIMEFORK`."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import median

from benchmarks.measure import JAMROOM, Command, Verdicts, cost_of, scratch

CODER = (sys.executable, Path(__file__).with_name("coder.py"))
ROUNDS = 15


@contextmanager
def mock_model() -> Iterator[None]:
    """Both recorders send their calls to it."""
    with subprocess.Popen([*CODER, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as mock:
        assert mock.stdout
        url = mock.stdout.readline().strip()
        os.environ.update(TIMEFORK_UPSTREAM_OPENAI=url, OPENAI_BASE_URL=f"{url}/v1", no_proxy="127.0.0.1")
        yield


def cpu_beyond_the_coder(command: Command) -> float:
    own = Path("coder.cpu")
    own.unlink(missing_ok=True)
    return cost_of(command).cpu - float(own.read_text())


def bytes_in(path: Path) -> int:
    return sum(each.stat().st_size for each in (path, *path.rglob("*")) if each.is_file())


def one_round(timefork: Path, calls: str, program: Command) -> dict[str, float]:
    """In the current folder. The two take turns, so that both meet the same load."""
    return {
        "Timefork record": cpu_beyond_the_coder((timefork, "record", *program)),
        "jamroom record": cpu_beyond_the_coder((*JAMROOM, "record", "--save", "coder.jsonl", *program)),
        "Timefork bytes": bytes_in(Path(".timefork")),
        "jamroom bytes": bytes_in(Path("coder.jsonl")),
        "jamroom test": cpu_beyond_the_coder((*JAMROOM, "test", "coder.jsonl", *program)),
        "Timefork replay": cpu_beyond_the_coder((timefork, "replay", "last", "--on-diverge", "block", *program)),
        "jamroom fork": cpu_beyond_the_coder(
            (*JAMROOM, "fork", "coder.jsonl", "--at", calls, "--save", "again.jsonl", *program)
        ),
    }


def main(timefork: str, calls: str = "200", *most_bytes: str) -> bool:
    verdicts, peer, rounds = Verdicts(), Path(timefork).absolute(), []
    with mock_model():
        for _ in range(ROUNDS):
            with scratch() as folder, chdir(folder):
                rounds.append(one_round(peer, calls, ("--", *CODER, calls, *most_bytes)))

    def ratio(one: str, other: str) -> float:
        return median(each[one] / each[other] for each in rounds)

    for name in sorted(rounds[0]):
        verdicts.note(name, median(each[name] for each in rounds), "" if name.endswith("bytes") else "s of CPU")
    for ours, theirs in (("record", "record"), ("test", "replay"), ("fork", "replay")):
        verdicts.at_most(f"{ours}, against Timefork's {theirs}", ratio(f"jamroom {ours}", f"Timefork {theirs}"), 0.5)
    verdicts.at_least("Timefork's bytes, against ours", ratio("Timefork bytes", "jamroom bytes"), 1.5)
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
