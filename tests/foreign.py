"""Logs as another framework would write them: OpenAI-style messages, one a line."""

import json


def lines(*said):
    """Each of `said` is a speaker and a text."""
    return "".join(json.dumps({"role": "assistant", "name": who, "content": text}) + "\n" for who, text in said)


def talk(count, speakers=("ada", "bo"), first=0):
    return [(speakers[number % len(speakers)], f"Line {number}.") for number in range(first, first + count)]


def append(path, text, encoding="utf-8"):
    with path.open("ab") as file:
        file.write(text.encode(encoding))
