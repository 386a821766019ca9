"""What the recording proxy adds to a call: `python -m benchmarks.record`."""

import json
import random
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from benchmarks.measure import JAMROOM, Verdicts, scratch

ROUNDS, AT_ONCE = 200, 32
# The mock's replies are 100 random words. It takes 200 ms over a prompt that asks it to think.
SERVE = """
import random, time
from tests.recording.model import Model
model, words = Model(), random.Random(1)
def reply(body):
    model.bodies[:-1] = [None] * (len(model.bodies) - 1)
    time.sleep(0.2 * body["messages"][-1]["content"].startswith("Think"))
    return " ".join(f"w{words.randrange(99999)}" for _ in range(100))
model.reply = reply
print(model.url, flush=True)
input()
"""


class Client:
    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)
        self._connection = HTTPConnection(self._url.netloc)

    def ask(self, agent: str, talk: list[str], stream: bool = False) -> tuple[float, bytes]:
        """Milliseconds to the reply or to its first piece, and the rest."""
        messages = [{"role": "system", "content": f"You are {agent}."}, *({"role": "user", "content": t} for t in talk)]
        body = json.dumps({"model": "m", "messages": messages, "stream": stream}).encode()
        start = time.perf_counter()
        self._connection.request("POST", f"{self._url.path}/chat/completions", body)
        response = self._connection.getresponse()
        first = response.readline() if stream else response.read()
        return (time.perf_counter() - start) * 1000, first + response.read()


@contextmanager
def recorded(upstream: str, path: Path) -> Iterator[str]:
    command = [*map(str, JAMROOM), "record", "--upstream", upstream, "--save", str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        try:
            yield process.stdout.readline().strip().partition("=")[2]
        finally:
            process.send_signal(signal.SIGINT)


def added_to_a_call(verdicts: Verdicts, direct: str, proxied: str) -> None:
    clients = Client(direct), Client(proxied)
    for what, stream in (("a call", False), ("a first token", True)):
        times: tuple[list[float], list[float]] = [], []
        for _ in range(ROUNDS):
            talk = [f"Question {random.random()}"]
            for client, taken in zip(clients, times, strict=True):
                taken.append(client.ask("ada", talk, stream)[0])
                time.sleep(0.005)
        without, through = map(median, times)
        verdicts.note(f"{what}, against calling the mock", through / without, "×")
        verdicts.at_most("  added", through - without, 5, "ms")


def all_at_once(url: str) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(lambda number: Client(url).ask(f"a{number}", [f"Think {random.random()}"]), range(AT_ONCE)))
    return time.perf_counter() - start


def main() -> int:
    verdicts = Verdicts()
    serve = [sys.executable, "-c", SERVE]
    with scratch() as folder, subprocess.Popen(serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as mock:
        assert mock.stdout
        direct = mock.stdout.readline().strip()
        with recorded(direct, folder / "calls.jsonl") as proxied:
            added_to_a_call(verdicts, direct, proxied)
            ratio = median(all_at_once(proxied) / all_at_once(direct) for _ in range(5))
            verdicts.note(f"{AT_ONCE} calls of 200 ms at once, against the mock", ratio, "×")
        mock.communicate("\n")
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main())
