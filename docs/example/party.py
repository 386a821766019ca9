"""A planner and a cook arrange a party. There is one bug, for the tutorial to find."""

import json
import os
import sys
from urllib.request import Request, urlopen

Message = dict[str, str]
KEPT_MESSAGES = 5


def ask(role: str, messages: list[Message]) -> str:
    body = {"model": "stand-in", "messages": [{"role": "system", "content": role}, *messages]}
    url, headers = os.environ["OPENAI_BASE_URL"] + "/chat/completions", {"Content-Type": "application/json"}
    with urlopen(Request(url, json.dumps(body).encode(), headers)) as response:
        return str(json.load(response)["choices"][0]["message"]["content"])


history: list[Message] = []
for line in [
    "I am planning a party for twelve people on Saturday.",
    "The food must never contain peanuts, because one guest is allergic.",
    "We will eat in the garden.",
    "Most of the guests like Thai food.",
    "Good. Now choose the main dish.",
]:
    history = [*history, {"role": "user", "content": line}][-KEPT_MESSAGES:]
    history.append({"role": "assistant", "content": ask("You are planner. Help the customer plan a party.", history)})

order = ask("You are cook. Write the shopping list.", [{"role": "user", "content": history[-1]["content"]}])
print(order)
sys.exit("peanut" in order)
