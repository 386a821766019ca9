"""How soon a long coding run is reported and shown, and how that grows at ten times the calls."""

import json
import random
import sys
from pathlib import Path

import psutil  # type: ignore[import-untyped]

from benchmarks.measure import JAMROOM, Terminal, Verdicts, cost_of, scratch
from jamroom.engine.llm.request import Request
from jamroom.engine.log.header import RECORDING, Header, RecordedProgram, Source
from jamroom.engine.log.log import Log
from jamroom.engine.provenance.transcriber import CallOutcome, CallTranscriber, OpenCall
from jamroom.rooms.export.registry import export

CALLS = 1000
HISTORY_BYTES = 400_000
SHORT_HISTORY_BYTES = 40_000  # for growth: the same distinct text, and ten times as quick to record
TRIES = 3


def write_coding_run(path: Path, calls: int, history_bytes: int) -> Path:
    """One agent reads a file on each call, and drops its oldest messages to keep its history in bounds."""
    dice = random.Random(1)
    vocabulary = ["".join(dice.choices("ghijklmnopqrstuvwxyz", k=dice.randint(3, 9))) for _ in range(3000)]

    def words(count: int) -> list[str]:
        return dice.choices(vocabulary, k=count)

    opening = [
        {"role": "system", "content": f"You are coder. {' '.join(words(800))}"},
        {"role": "user", "content": "Fix the failing test in parser.py."},
    ]
    transcriber, history, size = CallTranscriber("coder"), list[object](), 0
    for number in range(calls):
        function = {"name": "read", "arguments": json.dumps({"path": f"src/{words(1)[0]}.py"})}
        tool_call = {"id": f"call_{number}", "type": "function", "function": function}
        reply = {"role": "assistant", "content": " ".join(words(25)), "tool_calls": [tool_call]}
        usage = {"prompt_tokens": 1500 + size // 4, "completion_tokens": 60}
        call = OpenCall(Request("chat", {"model": "gpt-4o", "messages": [*opening, *history]}))
        transcriber.begin(call)
        transcriber.end(call, CallOutcome({"choices": [{"message": reply}], "usage": usage}, 200))
        code = "\n".join('    {} = {}({}, "{}")'.format(*words(4)) for _ in range(46))
        history += [reply, {"role": "tool", "tool_call_id": tool_call["id"], "content": code}]
        size += len(json.dumps(history[-2:]))
        while size > history_bytes:
            size -= len(json.dumps(history[:2]))
            del history[:2]
    header = Header(transcriber.room, source=Source(RECORDING, True), program=RecordedProgram(()))
    export(Log.of(header, transcriber.events), path)
    return path


def seconds_for(path: Path, calls: int) -> dict[str, float]:
    """CPU time, start-up included. The screen at the last call needs the whole file, and its findings."""

    def screen(text: str, *flags: str) -> float:
        with Terminal((*JAMROOM, "replay", path, *flags)) as terminal:
            terminal.seconds_until(text)
            return float(sum(psutil.Process(terminal.process.pid).cpu_times()[:2]))

    return {
        "report": min(cost_of((*JAMROOM, "report", path)).cpu for _ in range(TRIES)),
        "the first screen": min(screen("failing test") for _ in range(TRIES)),
        "the screen at the last call": min(screen("Context · coder", "--at", str(calls)) for _ in range(TRIES)),
    }


def main() -> bool:
    verdicts = Verdicts()
    with scratch() as folder:
        for what, seconds in seconds_for(write_coding_run(folder / "run.jsonl", CALLS, HISTORY_BYTES), CALLS).items():
            verdicts.at_most(f"{what}, {CALLS:,} calls", seconds, 2, "s")
        short, long = (
            seconds_for(write_coding_run(folder / f"{calls}.jsonl", calls, SHORT_HISTORY_BYTES), calls)
            for calls in (CALLS, 10 * CALLS)
        )
        for what, seconds in long.items():
            verdicts.at_most(f"{what}, at ten times the calls", seconds / short[what], 10)
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main())
