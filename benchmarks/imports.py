"""How the time and memory of opening another framework's file grow with it."""

import gzip
import json
import sqlite3
import sys
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.measure import JAMROOM, Verdicts, cost_of, scratch

USUAL = 2000  # turns
RUN = 10  # turns in each run, where a file holds many


def words(number: int) -> str:
    return f"Berth {number} takes cargo {number * 7919 % 10007} after tide {number * 31 % 977}, says pilot p{number}."


def lines(records: Iterator[object]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def span(number: int, trace: int, first: int) -> object:
    sent = [{"role": "user", "content": words(earlier)} for earlier in range(first, number + 1)]
    attributes = {
        "gen_ai.operation.name": "chat", "gen_ai.agent.name": f"agent{number % 3}", "gen_ai.input.messages": sent,
        "gen_ai.output.messages": [{"role": "assistant", "content": words(number + 1)}],
    }  # fmt: skip
    times = {"startTimeUnixNano": 1_790_000_000 + 2 * number, "endTimeUnixNano": 1_790_000_001 + 2 * number}
    return {"traceId": trace, "spanId": number, "attributes": attributes, **times}


def long_trace(path: Path, turns: int) -> None:
    path.write_text(lines(span(number, 1, max(0, number - RUN)) for number in range(turns)))


def many_traces(path: Path, turns: int) -> None:
    path.write_text(lines(span(n, n // RUN, n - n % RUN) for n in range(turns) if n % RUN < RUN - 1))


def claude(path: Path, turns: int) -> None:
    said = ({"role": ("user", "assistant")[n % 2], "content": words(n)} for n in range(turns))
    path.write_text(lines({"sessionId": "s", "uuid": n, "message": message} for n, message in enumerate(said)))


def crew_console(path: Path, turns: int) -> None:
    path.write_text("".join(f"# Agent: agent{n % 3}\n## Final Answer:\n{words(n)}\n\n" for n in range(turns)))


def adk_database(path: Path, turns: int) -> None:
    events = ({"author": f"agent{n % 3}", "content": {"parts": [{"text": words(n)}]}} for n in range(turns))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE events(app_name, user_id, session_id, invocation_id, timestamp, event_data)")
        rows = ((n // RUN, n, json.dumps(event)) for n, event in enumerate(events))
        database.executemany("INSERT INTO events VALUES ('app', 'me', ?, 'e', ?, ?)", rows)


def chat(first: int) -> list[dict[str, str]]:
    return [{"from": ("human", "gpt")[n % 2], "value": words(n)} for n in range(first, first + RUN)]


def gzipped_chats(path: Path, turns: int) -> None:
    chats = [{"id": first, "conversations": chat(first)} for first in range(0, turns, RUN)]
    path.write_bytes(gzip.compress(json.dumps(chats).encode()))


def zip_of_runs(path: Path, turns: int) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for first in range(0, turns, RUN):
            archive.writestr(f"{first}.json", json.dumps(chat(first)))


WRITERS: dict[str, Callable[[Path, int], None]] = {
    "one long trace": long_trace, "a trace for each run": many_traces, "a Claude Code session": claude,
    "CrewAI's console": crew_console, "an ADK database": adk_database, "gzipped ShareGPT": gzipped_chats,
    "a zip of runs": zip_of_runs,
}  # fmt: skip


def main() -> bool:
    verdicts = Verdicts()
    # A child's peak memory starts from its parent's, so the files are written in another process.
    with scratch() as folder, ProcessPoolExecutor(1) as writer:
        for name, write in WRITERS.items():
            costs = []
            for turns in (10, USUAL, 10 * USUAL):
                writer.submit(write, path := folder / f"{write.__name__}{turns}", turns).result()
                costs.append(
                    min((cost_of([*JAMROOM, "report", path, "--json"]) for _ in range(3)), key=lambda c: c.cpu)
                )
            start, usual, large = costs
            verdicts.note(f"{name}, {10 * USUAL:,} turns", large.cpu, "s")
            verdicts.at_most(
                "  time beyond start-up, against a tenth", (large.cpu - start.cpu) / (usual.cpu - start.cpu), 10
            )
            verdicts.at_most("  memory against a tenth", large.megabytes / usual.megabytes, 10)
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main())
