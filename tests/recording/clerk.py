"""A program to test. It needs no library, and the environment changes what it sends."""

import json
import os
import sys
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

setting = os.environ.get


def post(path, body):
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + path, json.dumps(body).encode())
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def serve(customer):
    request = f" Request {uuid.uuid4()}." if setting("UUID") else ""
    system = f"You are clerk.\nIt is {datetime.now()}.{request}\nRefund up to {setting('LIMIT', '100')} euros."
    asked = f"I am {customer}. Pay account {setting('ACCOUNT', '6f1c2a9e-1b2c-4d3e-8f90-123456789abc')}."
    messages = [{"role": "system", "content": system}, {"role": "user", "content": asked + setting("MORE", "")}]
    tools = [{"type": "function", "function": {"name": "pay", "parameters": {setting("UNIT", "euros"): "number"}}}]
    for _ in range(int(setting("TURNS", "2"))):
        reply = post("/chat/completions", {"model": "gpt-4o", "messages": messages, "tools": tools})
        messages += [reply["choices"][0]["message"], {"role": "user", "content": f"Thank you, from {customer}."}]


if __name__ == "__main__":
    if path := setting("ALSO"):
        print(post(path, {"input": setting("INPUT", "kettle")}))
    with ThreadPoolExecutor(int(setting("WORKERS", "2"))) as pool:
        list(pool.map(serve, setting("CUSTOMERS", "Ann Bob").split()))
    if path := setting("KEY_FILE"):
        Path(path).write_text(os.environ["OPENAI_API_KEY"])
    sys.exit(int(setting("STATUS", "0")))
