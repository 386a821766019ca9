"""Messages per CPU second against AG2's GroupChat, and the cost of a tick as a room grows.

AG2 is no dependency. Install it apart, and name its Python:

    python -m venv /tmp/ag2 && /tmp/ag2/bin/pip install 'ag2<1'
    python -m benchmarks.messages /tmp/ag2/bin/python
"""

import json
import random
import sys
from pathlib import Path

from benchmarks.measure import JAMROOM, Verdicts, cost_of, scratch

AGENTS = ("ada", "bo", "cy", "dee", "eli")
PEER_MESSAGES = 2000  # AG2 slows as a chat grows, so it runs where it is quick
LINES = 20  # in a script, for both
UNCACHED_LINES = 2000  # enough to outrun every cache of mentions and words
TRIES = 7

_WORDS = (
    "build cache deploy docs error flag index latency merge metric patch queue release review rollback schema "
    "service shard signal staging suite ticket timeout token traffic upgrade user version worker budget"
)


def scripts(lines: int) -> dict[str, list[str]]:
    dice, words = random.Random(1), _WORDS.split()
    return {
        agent: [f"@{following} the {' '.join(dice.sample(words, 7))} is next." for _ in range(lines)]
        for agent, following in zip(AGENTS, (*AGENTS[1:], AGENTS[0]), strict=True)
    }


def write_room(path: Path, lines: int) -> Path:
    agents = [
        f'[[agents]]\nid = "{agent}"\nrepeat = true\nscript = {json.dumps(script)}\n'
        for agent, script in scripts(lines).items()
    ]
    path.write_text('task = "Begin."\n[policy]\nspeaker = "round_robin"\n' + "".join(agents))
    return path


def cpu_seconds(room: Path, ticks: int) -> float:
    command = (*JAMROOM, "run", room, "--ticks", str(ticks), "--save", room.with_suffix(".jsonl"), "--force", "--json")
    cost = cost_of(command)
    assert json.loads(cost.output)["messages"] == ticks + 1
    return cost.cpu


def peer_seconds(python: str, folder: Path) -> float:
    """For one message."""
    (folder / "scripts.json").write_text(json.dumps(scripts(LINES)))
    command = (python, Path(__file__).with_name("ag2_peer.py"), folder / "scripts.json", str(PEER_MESSAGES))
    return 1 / float(cost_of(command).output.splitlines()[-1])


def main(peer: str) -> bool:
    verdicts = Verdicts()
    with scratch() as folder:
        room, uncached = write_room(folder / "room.toml", LINES), write_room(folder / "long.toml", UNCACHED_LINES)
        runs = [(room, 0), (room, 10_000), (room, 100_000), (uncached, 100_000)]
        # They take turns, so that a busy spell on the machine slows all alike.
        tries = [[peer_seconds(peer, folder), *(cpu_seconds(*run) for run in runs)] for _ in range(TRIES)]
    theirs, start, short, long, long_uncached = map(min, zip(*tries, strict=True))
    verdicts.note("AG2, the chat alone", 1 / theirs, "messages a CPU second")
    verdicts.note("jamroom, the whole process, on lines that do not repeat", 1e5 / long_uncached, "a CPU second")
    verdicts.at_least("  against AG2", 1e5 / long_uncached * theirs, 1.5)
    verdicts.note(f"with {LINES} lines a script, against AG2", 1e5 / long * theirs, "×")
    verdicts.at_most("  a tick at 100,000 against one at 10,000", (long - start) / (short - start) / 10, 1.25)
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
