"""A scripted stand-in for a model, so that the tutorial needs no key. Run it as `python model.py PORT`."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLIES = {  # by a word of the last message
    "Saturday": "Twelve people on Saturday. Tell me about the food.",
    "allergic": "Understood, I have made a note of that.",
    "garden": "Then we need dishes that are easy to carry outside.",
    "Thai": "Thai food suits a garden party.",
    "satay": "Buy chicken, skewers and a jar of peanut butter.",
    "curry": "Buy chicken, coconut milk and green curry paste.",
}


def reply_to(texts: list[str]) -> str:
    if "choose the main dish" in texts[-1]:
        knows = any("allergic" in text for text in texts)
        return "The main dish is green curry." if knows else "The main dish is chicken satay with peanut sauce."
    return next((reply for word, reply in REPLIES.items() if word in texts[-1]), "Go on.")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        texts = [str(message["content"]) for message in request["messages"]]
        message = {"role": "assistant", "content": reply_to(texts)}
        usage = {"prompt_tokens": len(" ".join(texts).split()), "completion_tokens": len(message["content"].split())}
        body = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    print(f"export OPENAI_BASE_URL=http://127.0.0.1:{server.server_port}/v1", flush=True)
    server.serve_forever()
