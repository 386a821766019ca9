"""A small OpenAI-compatible server on loopback, whose every answer a test can script."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 30


def says(*pieces, usage=(11, 7), finish="stop", done=True):
    """A streamed reply. A piece that is an Event holds the stream until it is set."""

    def answer(call):
        call.start(200, {"Content-Type": "text/event-stream"})
        for piece in pieces:
            if isinstance(piece, threading.Event):
                piece.wait(PATIENCE)
            else:
                call.event({"choices": [{"delta": {"content": piece}}]} if isinstance(piece, str) else piece)
        if finish:
            call.event({"choices": [{"delta": {}, "finish_reason": finish}]})
        if usage and call.body.get("stream_options", {}).get("include_usage"):
            call.event({"choices": [], "usage": {"prompt_tokens": usage[0], "completion_tokens": usage[1]}})
        if done:
            call.wfile.write(b"data: [DONE]\n\n")

    return answer


def cut(*pieces):
    return says(*pieces, usage=None, finish=None, done=False)


def sends(status, body, **headers):
    def answer(call):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        call.start(status, {"Content-Type": "application/json", "Content-Length": len(data), **named})
        call.wfile.write(data)

    return answer


def refuses(status, message="no", **headers):
    return sends(status, {"error": {"message": message}}, **headers)


def hangs(call):
    """Says nothing until the client hangs up."""
    call.connection.settimeout(PATIENCE)
    if not call.connection.recv(1):
        call.server.hung_up.set()


class Call(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.text = "\n".join(message["content"] for message in self.body["messages"])
        server = self.server
        with server.lock:
            server.calls.append(self)
            answer = server.answers.pop(0) if len(server.answers) > 1 else server.answers[0]
        with suppress(OSError):
            if words := answer(self):
                says(words)(self)

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def event(self, chunk):
        self.wfile.write(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode())

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Call)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls, self.answers = [], [says("Fine.")]
        self.lock, self.hung_up = threading.Lock(), threading.Event()

    def will(self, *answers):
        """Give these answers in order, and the last from then on. Each writes to its call, or returns words."""
        self.answers = list(answers)

    def seat(self, id="bo", **keys):
        return {"id": id, "model": "tiny", "base_url": self.url, **keys}

    @property
    def flags(self):
        return "--model", "tiny", "--base-url", self.url


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
