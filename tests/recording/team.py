"""A program to record: the scout's warning never reaches the driver.

Usage: team.py chat|responses|messages|plain [stream]

`plain` uses no client library, and so starts much sooner.
"""

import json
import os
import sys
from urllib.request import Request, urlopen


def ask(client, api, stream, system, *lines):
    talk = [{"role": "user", "content": text} for text in lines]
    if api == "plain":
        body = json.dumps({"model": "m", "messages": [{"role": "system", "content": system}, *talk]}).encode()
        with urlopen(Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)) as response:
            return json.load(response)["choices"][0]["message"]["content"]
    if api == "messages":
        request = {"model": "m", "max_tokens": 50, "system": system, "messages": talk}
        if not stream:
            return client.messages.create(**request).content[0].text
        with client.messages.stream(**request) as events:
            return events.get_final_text()
    if api == "responses":
        got = client.responses.create(model="m", instructions=system, input=talk, stream=stream)
        return (
            "".join(each.delta for each in got if each.type == "response.output_text.delta")
            if stream
            else got.output_text
        )
    got = client.chat.completions.create(
        model="m", messages=[{"role": "system", "content": system}, *talk], stream=stream
    )
    return "".join(each.choices[0].delta.content or "" for each in got) if stream else got.choices[0].message.content


def replies(body):
    """The model's part."""
    if "You are scout" in str(body):
        return "The old bridge is out, so go round by the ford."
    if "You are planner" in str(body):
        return "Leave at dawn with both carts."
    return "We took the ford." if "bridge is out" in str(body) else "We fell in the river."


def client_for(api):
    if api == "plain":
        return None
    if api == "messages":
        from anthropic import Anthropic as Client
    else:
        from openai import OpenAI as Client
    return Client(api_key="sk-team-0123456789")


def main(api, stream=False):
    client, task = client_for(api), os.environ.get("TASK", "Get the grain to the mill.")
    report = ask(client, api, bool(stream), "You are scout. Look ahead.", task)
    plan = ask(client, api, bool(stream), "You are planner. Make a plan.", task, f"[scout] said: {report}")
    print(ask(client, api, bool(stream), "You are driver. Follow the plan.", f"planner: {plan}"))


if __name__ == "__main__":
    main(*sys.argv[1:])
