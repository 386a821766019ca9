"""A coding agent with a growing history, and a mock model for it. Neither needs anything installed.

`coder.py serve` prints the mock's URL and serves until its input closes.
`coder.py CALLS [MOST_BYTES]` calls the model at OPENAI_BASE_URL, and drops old turns to keep within MOST_BYTES.
"""

import json
import os
import random
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

VOCABULARY = ["".join(random.Random(n).choices("ghijklmnopqrstuvwxyz", k=3 + n % 7)) for n in range(3000)]
LINES_IN_A_FILE = 46


def words(chance: random.Random, count: int) -> list[str]:
    return chance.choices(VOCABULARY, k=count)


class Model(BaseHTTPRequestHandler):
    """It asks to read another file. Its reply depends only on the request's last message."""

    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        chance = random.Random(body["messages"][-1]["content"])
        function = {"name": "read", "arguments": json.dumps({"path": f"src/{chance.choice(VOCABULARY)}.py"})}
        call = {"id": f"call_{chance.getrandbits(48):012x}", "type": "function", "function": function}
        message = {"role": "assistant", "content": " ".join(words(chance, 25)), "tool_calls": [call]}
        reply = {
            "id": f"chatcmpl-{chance.getrandbits(48):012x}", "object": "chat.completion", "created": 1, "model": "m",
            "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}],
        }  # fmt: skip
        data = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: Any) -> None:
        pass


def serve(port: int) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", port), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    sys.stdin.read()


def work(calls: int, most_bytes: int = sys.maxsize) -> None:
    """Writes this process's CPU seconds to coder.cpu, so that they can be told from a recorder's."""
    chance, opener = random.Random(1), build_opener(ProxyHandler({}))
    opening = [
        {"role": "system", "content": "You are coder. " + " ".join(words(chance, 800))},
        {"role": "user", "content": "Fix the failing test in parser.py."},
    ]
    history: list[Any] = []
    size = 0
    for _ in range(calls):
        body = json.dumps({"model": "m", "messages": opening + history}).encode()
        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        with opener.open(Request(url, body, {"Content-Type": "application/json"})) as response:
            message = json.load(response)["choices"][0]["message"]
        code = "\n".join('    {} = {}({}, "{}")'.format(*words(chance, 4)) for _ in range(LINES_IN_A_FILE))
        history += [message, {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": code}]
        size += len(json.dumps(history[-2:]))
        while size > most_bytes:
            size -= len(json.dumps(history[:2]))
            del history[:2]
    Path("coder.cpu").write_text(str(time.process_time()))


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve(int(os.environ.get("MOCK_PORT", 0)))
    else:
        work(*map(int, sys.argv[1:]))
