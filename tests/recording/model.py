"""A model server for Chat Completions, Responses, Anthropic Messages and Gemini. A reply "!name {…}" is a tool call."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Model(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.bodies, self.headers, self.paths = [], [], []
        self.reply = lambda body: f"This is reply number {len(self.bodies)} of the model."
        self.faults = []  # for the next calls: a status, or "cut"
        self.after_first_piece = lambda: None
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        pass  # tests hang up on it


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self._whole(200, {"object": "list", "data": [{"id": "m"}]})

    def do_POST(self):
        model, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.bodies.append(body)
        model.headers.append(self.headers)
        model.paths.append(self.path)
        if self.path.endswith("/embeddings"):
            self._whole(200, {"data": [{"embedding": [0.125, 0.5]}]})
            return
        fault = model.faults.pop(0) if model.faults else None
        if type(fault) is int:
            self._whole(fault, {"error": {"message": f"No more for {self.headers['Authorization']}"}})
            return
        if "enerateContent" in self.path:
            self._gemini(model.reply(body))
            return
        api = {"completions": _chat, "responses": _responses, "messages": _messages}[
            self.path.split("?")[0].split("/")[-1]
        ]
        whole, events = api(model.reply(body), f"{len(model.bodies):08}")
        if body.get("stream"):
            self._stream(events[:2] if fault else events, cut=bool(fault))
        else:
            self._whole(200, whole)

    def _gemini(self, reply):
        """A reply that is a list gives the chunks as they are."""
        chunks = reply if type(reply) is list else [gemini_chunk({"text": reply}, finishReason="STOP")]
        if "alt=sse" in self.path:
            self._stream(chunks, cut=False)
        else:
            self._whole(200, chunks if ":stream" in self.path else chunks[-1])

    def _whole(self, status, value):
        data = json.dumps(value).encode()
        self.send_response(status)
        for name, text in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            "Retry-After-Ms": 1,
        }.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(data)

    def _stream(self, events, cut):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for number, event in enumerate(events):
            named = f"event: {event['type']}\n" if "type" in event else ""
            data = f"{named}data: {event if type(event) is str else json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            if number == 0:
                self.server.after_first_piece()
        self.close_connection = cut
        self.wfile.write(b"" if cut else b"0\r\n\r\n")


def gemini_chunk(*parts, **candidate):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, **candidate}]}


def _pieces(text):
    return [text[start : start + 8] for start in range(0, len(text), 8)]


def _chat(text, id):
    name, _, arguments = text[1:].partition(" ")
    message, deltas = {"role": "assistant", "content": text}, [{"content": piece} for piece in _pieces(text)]
    if text.startswith("!"):
        call = {"id": f"call_{id}", "type": "function", "function": {"name": name, "arguments": arguments}}
        message, deltas = {"role": "assistant", "tool_calls": [call]}, [{"tool_calls": [{"index": 0, **call}]}]
    head, end = {"id": id, "model": "m", "created": 1}, {"index": 0, "finish_reason": "stop"}
    chunks = [*({"index": 0, "delta": delta} for delta in deltas), end | {"delta": {}}]
    usage = {"prompt_tokens": 5, "completion_tokens": 3, "total_tokens": 8}
    whole = head | {"object": "chat.completion", "choices": [end | {"message": message}], "usage": usage}
    return whole, [*(head | {"object": "chat.completion.chunk", "choices": [chunk]} for chunk in chunks), "[DONE]"]


def _responses(text, id):
    name, _, arguments = text[1:].partition(" ")
    content = [{"type": "output_text", "text": text, "annotations": []}]
    item = {"type": "message", "id": f"msg_{id}", "role": "assistant", "status": "completed", "content": content}
    if text.startswith("!"):
        item = {
            "type": "function_call",
            "id": f"fc_{id}",
            "call_id": f"call_{id}",
            "name": name,
            "arguments": arguments,
        }
    whole = {"id": f"resp_{id}", "object": "response", "model": "m", "status": "completed", "output": [item]}
    deltas = [{"type": "response.output_text.delta", "output_index": 0, "delta": piece} for piece in _pieces(text)]
    return whole, [*deltas, {"type": "response.completed", "response": whole}]


def _messages(text, id):
    name, _, arguments = text[1:].partition(" ")
    block, empty = {"type": "text", "text": text}, {"text": ""}
    deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(text)]
    if text.startswith("!"):
        block, empty = (
            {"type": "tool_use", "id": f"toolu_{id}", "name": name, "input": json.loads(arguments)},
            {"input": {}},
        )
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in _pieces(arguments)]
    usage = {"input_tokens": 5, "output_tokens": 3}
    head = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    return head | {"content": [block], "stop_reason": "end_turn"}, [
        {"type": "message_start", "message": head | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 3}},
        {"type": "message_stop"},
    ]
