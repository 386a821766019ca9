"""A large room with a question as it grows, and a trace over a million messages: `python -m benchmarks.questions`."""

import json
import sys
import time
from pathlib import Path

import jamroom
from benchmarks.long_logs import MARK, write_ours, write_theirs
from benchmarks.measure import Verdicts, scratch

AGENTS, FACTS, MESSAGES = 256, 1000, 1_000_000
FEW_TICKS = 400


def write_room(path: Path) -> Path:
    """Nobody gives way, so that the room plays for as long as it is let."""
    options = ["east", "west"]
    tables = [f'task = "Which way?"\n[policy]\nconformity = -1\n[question]\noptions = {json.dumps(options)}']
    tables += [f'[[agents]]\nid = "a{number}"' for number in range(AGENTS)]
    tables += [
        f'[[facts]]\nid = "f{number}"\ntext = "Stone {number} is loose."\nknown_by = ["a{number % AGENTS}"]\n'
        f"weighs = {{ {options[number % 2]} = 1 }}"
        for number in range(FACTS)
    ]
    path.write_text("\n".join(tables))
    return path


def seconds_a_tick(room: Path, ticks: int) -> float:
    playing, start = jamroom.load(room, ticks=ticks), time.process_time()
    assert playing.run().summary.ticks == ticks
    return (time.process_time() - start) / ticks


def main() -> bool:
    verdicts = Verdicts()
    with scratch() as folder:
        room = write_room(folder / "room.toml")
        # The cost of a tick rises until everyone has taken a side, so the shorter run is past that.
        short, long = (seconds_a_tick(room, ticks) for ticks in (FEW_TICKS, 10 * FEW_TICKS))
        verdicts.note(f"a tick with {AGENTS} agents and {FACTS:,} facts", long * 1000, "ms")
        verdicts.at_most("  against one in a run a tenth as long", long / short, 1.25)
        for name, write in (("our format", write_ours), ("an OpenAI-style list", write_theirs)):
            write(folder / "long.jsonl", MESSAGES)
            with jamroom.open_transcript(folder / "long.jsonl") as log:
                for what, phrase in (("one message", f"{MARK} {MESSAGES // 2}:"), ("a seventh", "sounds good")):
                    start = time.perf_counter()
                    assert jamroom.trace(log, phrase).origin
                    verdicts.at_most(f"a trace in {name}, held by {what}", time.perf_counter() - start, 2, "s")
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main())
